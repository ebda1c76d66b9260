/* The tables of regress. */
#pragma once

#include "stats/compare/history.h"

PmTable *pm_history_changes_table(const PmHistory *history);
PmTable *pm_history_metadata_table(const PmHistory *history);

/* Each observation's value and level, for the run time and every event that was tested. */
PmTable *pm_history_levels_table(const PmHistory *history);

/* The verdict on each series, and on each event that fails. */
PmTable *pm_history_gate_table(const PmHistory *history);
