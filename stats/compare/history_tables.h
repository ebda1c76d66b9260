/* The tables and the verdict of regress. */
#pragma once

#include "stats/compare/history.h"

PmTable *pm_history_changes_table(const PmHistory *history);
PmTable *pm_history_metadata_table(const PmHistory *history);

/* Each run's value and level, for the run time and every event that was tested. */
PmTable *pm_history_levels_table(const PmHistory *history);

/* Gives the verdict, and any reason to doubt a pass, as notes and warnings. */
void pm_history_remark(const PmHistory *history);
