/* A history of runs: its series, their levels, and the verdict on each. */
#pragma once

#include "core/table/table.h"
#include "stats/compare/event_history.h"
#include "stats/compare/slowdown.h"
#include "stats/numeric/change_points.h"
#include "stats/study/differences.h"

/* All is borrowed. */
typedef struct {
    const char *order; /* the key that the user ordered the runs by; may be NULL */
    double threshold;  /* in percent */
    double limit;      /* the worst value of the measure that passes; 0 for none */
    bool gate_events;
    size_t confirm;               /* how many observations the latest level needs */
    const char *baseline;         /* names a run; may be NULL */
    const GPtrArray *accepted;    /* texts of the form RUN or "RUN SERIES"; may be NULL */
    const PmSelection *selection; /* of the events to test */
} PmHistoryOptions;

#define PM_HISTORY_DEFAULTS .threshold = 5, .confirm = 1

/* Observations that can be compared with one another, the oldest first. */
typedef struct {
    char *name;                 /* empty if it is the only one */
    GPtrArray *observations;    /* each an array of runs */
    GPtrArray *runs;            /* the first of each */
    GPtrArray *event_histories; /* with a value for each */
    size_t baseline;            /* the observation from which on the gate looks */
    bool is_accepted;           /* that is one whose slowdown was accepted */
    bool has_failed;            /* a later run gave no result */
} PmRunSequence;

/* The last run of a series, which gave no result. */
typedef struct {
    const PmRunSummary *run;
    const char *series; /* interned; empty if it is the only one */
} PmFailure;

typedef struct {
    size_t best_level; /* since the baseline */
    double best;
    double slowdown; /* of the present level against that, in percent */
    bool regressed;
    size_t first_culprit, last_culprit; /* where it has regressed, of the levels that are blamed */
    bool beyond_limit;
} PmVerdict;

/* The levels of the run time or of one event. */
typedef struct {
    const PmRunSequence *sequence;
    const PmEventHistory *event_history;
    const PmMetric *metric;
    bool is_total;
    GArray *segments; /* of PmSegment */
    bool *isolated;   /* by observation */
    bool *blamed;     /* by level: the change to it fails the gate */
    PmVerdict verdict;
} PmSegmentation;

typedef struct {
    const PmStudy *study;
    PmHistoryOptions options;
    GPtrArray *revision_keys;
    GPtrArray *naming_keys; /* those, and then the dates */
    const char *label_key;  /* by which a run is known better than by its name; may be NULL */
    GPtrArray *sequences;
    GPtrArray *segmentations; /* for each sequence the run time, then the events, the largest change first */
    GArray *failures;         /* of PmFailure */
    bool fails;
} PmHistory;

void pm_history_free(PmHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmHistory, pm_history_free)

static inline const PmSegment *pm_segmentation_segment(const PmSegmentation *segmentation, size_t level)
{
    return &g_array_index(segmentation->segments, PmSegment, level);
}

static inline const PmRunSummary *pm_segmentation_run(const PmSegmentation *segmentation, size_t position)
{
    return segmentation->sequence->runs->pdata[position];
}

static inline const PmSegment *pm_segmentation_latest(const PmSegmentation *segmentation)
{
    return pm_segmentation_segment(segmentation, segmentation->segments->len - 1);
}

static inline bool pm_segmentation_fails(const PmSegmentation *segmentation)
{
    return segmentation->verdict.regressed || segmentation->verdict.beyond_limit;
}

/* The run's value of `label_key`, or NULL. */
static inline const char *pm_history_run_label(const PmHistory *history, const PmRunSummary *run)
{
    return history->label_key ? pm_metadata_get(run->metadata, history->label_key) : NULL;
}

static inline const char *pm_history_run_name(const PmHistory *history, const PmRunSummary *run)
{
    return pm_history_run_label(history, run) ? pm_history_run_label(history, run) : run->name;
}

/* From the level before. Infinite for an event that came. */
double pm_segmentation_percent(const PmSegmentation *segmentation, size_t level);

/* The metadata that changed as this level began, as PmDifference. */
GArray *pm_segmentation_differences(const PmSegmentation *segmentation, size_t level);
