/* Matches the series and counts of two sets of runs. */
#pragma once

#include "stats/study/study.h"

typedef enum {
    PM_BEFORE,
    PM_AFTER,
} PmDiffSide;

/* The repeats of one series at one count, on both sides. */
typedef struct {
    const char *series; /* interned; "" if it is the only one */
    double count;       /* NAN if the runs tell none, or the sides differ in it */
    GPtrArray *runs[2]; /* by side; one may be empty. They are borrowed */
    bool has_failed;    /* AFTER was run, and gave no result */
} PmRunPair;

/* Returns PmRunPair, of which at least one has both sides. `count_label` receives what the counts count. */
GArray *pm_pair_runs(GPtrArray *before, GPtrArray *after, PmStudyOptions options, const char **count_label,
                     GError **error);
