/* Finds the lasting changes in a history of runs, and judges whether it ends in a regression. */
#pragma once

#include <math.h>

#include "core/table/table.h"
#include "stats/compare/event_history.h"
#include "stats/numeric/change_points.h"
#include "stats/study/differences.h"

typedef struct {
    const char *order; /* a metadata key; NULL to go by name */
    double threshold;  /* in percent */
    bool gate_events;
    size_t confirm;               /* how many runs the latest level needs */
    const PmSelection *selection; /* of the events to test */
} PmHistoryOptions;

#define PM_HISTORY_DEFAULTS .threshold = 5, .confirm = 1

/* Runs that can be compared with one another, the oldest first. */
typedef struct {
    char *name; /* empty if it is the only one */
    GPtrArray *runs, *event_histories;
} PmRunSequence;

/* The levels of the run time or of one event. */
typedef struct {
    const PmRunSequence *sequence;
    const PmEventHistory *event_history;
    const PmMetric *metric;
    bool is_total;
    GArray *segments; /* of PmSegment */
    bool *isolated;
    bool regressed; /* its latest change fails the gate */
} PmSegmentation;

typedef struct {
    const PmStudy *study;
    PmHistoryOptions options;
    GPtrArray *sequences;
    GPtrArray *segmentations; /* for each sequence the run time, then the events, the largest change first */
    bool regressed;
} PmHistory;

/* A sequence for each point of the study, or just for the runs `only`. The runs have their events, and are in
 * order. All is borrowed. */
PmHistory *pm_history_new(const PmStudy *study, const GPtrArray *only, PmHistoryOptions options,
                          GError **error);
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

/* From the level before. Infinite for an event that came. */
double pm_segmentation_percent(const PmSegmentation *segmentation, size_t level);

/* By how many percent `after` is worse than `before`, as costs. */
static inline double pm_segmentation_slowdown(const PmSegmentation *segmentation, double before, double after)
{
    before = pm_metric_cost(segmentation->metric, before);
    return before > 0 ? 100 * (pm_metric_cost(segmentation->metric, after) - before) / before : INFINITY;
}

/* The same for its latest change. */
double pm_segmentation_latest_slowdown(const PmSegmentation *segmentation);

/* The metadata that changed as this level began, as PmDifference. */
GArray *pm_segmentation_differences(const PmSegmentation *segmentation, size_t level);
