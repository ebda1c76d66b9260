/* Two sets of runs, compared series by series, count by count, and event by event. */
#pragma once

#include "stats/compare/event_history.h"
#include "stats/compare/pairs.h"
#include "stats/compare/slowdown.h"

#define PM_SIGNIFICANT 0.05

/* The share of the repeats that is left out at either end, unless the user chooses what stands for them. */
#define PM_TRIMMED 0.2

typedef struct {
    PmStudyOptions study;
    double trim;
    double threshold; /* in percent; NAN if there is no gate */
} PmDiffOptions;

typedef struct {
    const PmEventHistory *event_history;
    double before, after; /* NAN for a side that has no runs */
    PmChange test;
    double p_adjusted;
} PmDiffRow;

typedef struct {
    const PmRunPair *runs;
    PmStudy *study; /* of the runs before, then those after; NULL if there are none */
    GPtrArray *event_histories;
    GArray *rows;    /* of PmDiffRow: the study's measure, then the events, the largest change first */
    double slowdown; /* in percent; NAN if the measure has no direction, or a side is missing */
    bool fails;
} PmComparedPair;

typedef struct {
    PmDiffOptions options;
    const char *count_label;
    GArray *run_pairs;
    GArray *pairs;         /* of PmComparedPair */
    const PmStudy *first;  /* of the first pair that has both sides */
    size_t compared;       /* the pairs that have */
    double geometric_mean; /* of their ratios */
    bool has_counts;       /* the pairs differ in theirs */
    bool fails;
} PmDiff;

/* Fails if the sides cannot be compared. It borrows the runs, which have their events. */
PmDiff *pm_diff_new(GPtrArray *before, GPtrArray *after, PmDiffOptions options, GError **error);
void pm_diff_free(PmDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDiff, pm_diff_free)

static inline PmComparedPair *pm_diff_pair(const PmDiff *diff, size_t index)
{
    return &g_array_index(diff->pairs, PmComparedPair, index);
}

static inline PmDiffRow *pm_pair_row(const PmComparedPair *pair, size_t index)
{
    return &g_array_index(pair->rows, PmDiffRow, index);
}

static inline bool pm_pair_is_whole(const PmComparedPair *pair)
{
    return pair->runs->runs[PM_BEFORE]->len && pair->runs->runs[PM_AFTER]->len;
}

/* False too where nothing tells the noise. */
static inline bool pm_row_is_within_noise(const PmDiffRow *row)
{
    return row->p_adjusted > PM_SIGNIFICANT;
}
