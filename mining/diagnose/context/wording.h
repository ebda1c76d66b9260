/* The pieces of a finding's sentences and of its command. All results are interned. */
#pragma once

#include "mining/diagnose/context/time_budget.h"

#define PM_MOST_LISTED 3

const char *pm_phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* "0.294", "1336", "143 million". */
const char *pm_figure(double number);

/* With the unit of the run's metric: "0.294 s". */
const char *pm_amount(const PmTimeBudget *budget, double amount);

/* "12%" for 0.123, and "1.2%" for 0.0123. */
const char *pm_percent(double fraction);

/* "32.8 kB". */
const char *pm_bytes(double bytes);

/* An event as a terminal shows it. */
const char *pm_short(const char *event);

/* "a", "a and b", "a, b and c", "a, b, c and 4 more". */
const char *pm_listed(const GPtrArray *texts);

/* One word for a shell. */
const char *pm_quoted(const char *text);

/* "--events NAME", which selects the event. */
const char *pm_events_option(const PmTimeBudget *budget, const char *event);

/* For --where and its like: one word that keeps just this one of the runs. */
const char *pm_run_condition(const GPtrArray *runs, const PmRunSummary *run);
