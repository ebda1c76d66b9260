/* The metadata that sets two groups of runs apart, without the keys that differ between any two runs. */
#pragma once

#include "stats/study/runs.h"

typedef struct {
    PmRunSummary *const *runs;
    size_t count;
} PmRunSpan;

typedef struct {
    const char *key, *before, *after; /* interned; a value is NULL where the key is missing */
} PmDifference;

/* Between two sets of repeats, as PmDifference. A set with several values gives them as a list. */
GArray *pm_differences_of_sets(PmRunSpan before, PmRunSpan after);

/* Between the last run of one stretch of a history and the first of the next. */
GArray *pm_differences_at_step(PmRunSpan before, PmRunSpan after);

/* "Version: 1.0 -> 1.1, ..." for the first few, or NULL if there are none. */
char *pm_differences_text(const GArray *differences);
