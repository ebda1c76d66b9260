/* The tables of a trial's counters. Each has no rows if the trial has none of the counters it needs. */
#pragma once

#include "core/base/pattern.h"
#include "core/table/table.h"
#include "stats/counters/sums.h"

/* tables.c. `patterns` holds PmPattern for counters' names. If it is empty, the first table leaves
 * out the shares of single peers and files. */
PmTable *pm_counters_table(const PmCounterSums *sums, const GPtrArray *patterns);
PmTable *pm_contexts_table(const PmCounterSums *sums, const GPtrArray *patterns);

/* volumes.c: the largest first. */
PmTable *pm_io_table(const PmCounterSums *sums);
PmTable *pm_leaks_table(const PmCounterSums *sums);

/* ranks.c. A row for each pair of ranks that exchanged messages; `weight` is the column to plot. */
PmTable *pm_messages_table(const PmCounterSums *sums, const char *weight);

/* That column of such a table, with a row for each sender and a column for each rank. */
PmTable *pm_messages_matrix(const PmTable *messages, GError **error);

PmTable *pm_memory_table(const PmCounterSums *sums);
