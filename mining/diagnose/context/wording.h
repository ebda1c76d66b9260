/* Options for the command that a finding offers, which select just its event or its run. All results are
 * interned. */
#pragma once

#include "core/base/phrases.h"
#include "mining/diagnose/context/time_budget.h"

/* "--events NAME", which selects the event. */
const char *pm_events_option(const PmTimeBudget *budget, const char *event);

/* For --where and its like: one word that keeps just this one of the runs. */
const char *pm_run_condition(const GPtrArray *runs, const PmRunSummary *run);
