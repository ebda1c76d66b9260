/* Finds the lasting changes in a history of runs, and judges whether it ends in a regression. */
#pragma once

#include "core/table/table.h"
#include "stats/compare/tracks.h"
#include "stats/numeric/steps.h"
#include "stats/study/differences.h"

typedef struct {
    const char *order;            /* a metadata key; NULL to go by name */
    const GPtrArray *series_keys; /* may be NULL */
    double threshold;             /* in percent */
    bool gate_events;
    size_t confirm; /* how many runs the latest level needs */
    const PmSelection *selection;
} PmHistoryOptions;

#define PM_HISTORY_DEFAULTS .threshold = 5, .confirm = 1

/* Runs that can be compared with one another, the oldest first. */
typedef struct {
    char *name; /* empty if it is the only one */
    GPtrArray *runs, *tracks;
} PmTimeline;

/* The levels of the run time or of one event. */
typedef struct {
    const PmTimeline *timeline;
    const PmTrack *track;
    bool is_total;
    GArray *steps; /* of PmStep */
    bool *isolated;
    bool regressed; /* its latest change fails the gate */
} PmCourse;

typedef struct {
    PmHistoryOptions options;
    GPtrArray *timelines;
    GPtrArray *courses; /* for each timeline the run time, then the events, the largest change first */
    bool regressed;
} PmHistory;

/* Sorts the runs, which have their events, and borrows them. */
PmHistory *pm_history_new(GPtrArray *runs, PmHistoryOptions options, GError **error);
void pm_history_free(PmHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmHistory, pm_history_free)

static inline const PmStep *pm_course_step(const PmCourse *course, size_t level)
{
    return &g_array_index(course->steps, PmStep, level);
}

static inline const PmRun *pm_course_run(const PmCourse *course, size_t position)
{
    return course->timeline->runs->pdata[position];
}

/* From the level before. Infinite for an event that came. */
double pm_course_percent(const PmCourse *course, size_t level);

/* The metadata that changed as this level began, as PmDifference. */
GArray *pm_course_differences(const PmCourse *course, size_t level);
