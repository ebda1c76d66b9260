/* The verdict of regress in words. */
#pragma once

#include "stats/compare/history.h"

/* Gives the verdict, and any reason to doubt a pass, as notes and warnings. */
void pm_history_remark(const PmHistory *history);
