/* Computes the statistics of each event that a store keeps for SQL queries, and for commands that need no
 * single thread. */
#pragma once

#include "core/trial/trial.h"

/* Over the threads that commands show by default, with 0 where the event did not run. */
typedef struct {
    double sums[PM_FIELD_COUNT];
    double min, max, stddev; /* of the exclusive value */
    size_t present, threads;
} PmPackedSummary;

/* Fills a zeroed summary for each event, of whatever kind. Without flat events, the totals are NAN. */
PmTotals pm_summarise_metric(PmTrial *trial, size_t metric, PmPackedSummary *summaries);
