/* Tells from a column's name whether it holds a count of workers or a run time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In order of preference as the count. */
typedef enum {
    PM_COUNT_CORES,
    PM_COUNT_RANKS,
    PM_COUNT_THREADS,
    PM_COUNT_NODES,
    PM_NOT_A_COUNT,
} PmCountKind;

PmCountKind pm_count_kind(const char *name);

/* "cpu" or "node" may count them, or say which one. */
bool pm_count_name_is_singular(const char *name);

/* How surely a column is the run time. */
typedef enum {
    PM_NO_TIME,
    PM_PART_OF_TIME,  /* "time_io", "min_s", "fast_ms" */
    PM_LIMIT_OR_TIME, /* "Walltime" is the job's limit where "Elapsed" stands beside it */
    PM_RUN_TIME,
} PmTimeRank;

PmTimeRank pm_time_rank(const char *name);

/* True if the header has names for a count and a time. */
bool pm_timing_header_is_evident(const GPtrArray *names);
