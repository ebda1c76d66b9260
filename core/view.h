/* A trial seen through a selection: the chosen events with their statistics, and each thread's time. */
#pragma once

#include "core/selection.h"
#include "core/trial.h"

#define PM_NO_EVENT_LEFT "no event is left; loosen --events, --exclude, --group or --min-percent"

/* Over all selected threads, an absent event counting as 0. What was not loaded is NAN. */
typedef struct {
    const char *name, *groups;
    double mean[PM_FIELD_COUNT];
    double min, max; /* of the exclusive value */
    size_t present;
    double size;    /* the mean of the selected value */
    double percent; /* `size` against the mean thread time, or against all calls */
    uint32_t source;
} PmEventSummary;

typedef struct {
    PmTrial *trial;
    const PmSelection *selection;
    const PmMetric *metric;
    PmEventSummary *events; /* largest first, ties by name */
    size_t n_events;
    double *thread_times; /* of this process's share */
    double mean_time, run_time;
    double largest_unstored; /* the size of the largest chosen event that has only sums, or NAN */

    PmValues *values;    /* the metric's, or `merged` */
    PmValues *merged;    /* at a level that adds events together */
    uint32_t *column_of; /* from an event of `values` to `events`; n_events or more if it is not there */
} PmView;

/* The view borrows the trial. It holds every event that the patterns keep; see pm_view_limit. */
PmView *pm_view_new(PmTrial *trial, PmSelection *selection, GError **error);
void pm_view_free(PmView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmView, pm_view_free)

/* Applies --top and --min-percent. `default_top` holds if the user set no limit; 0 keeps all.
 * Returns false if an event belongs in the view whose cells were not stored. */
bool pm_view_limit(PmView *view, size_t default_top);

/* Keeps only these events, in this order. */
void pm_view_keep(PmView *view, const size_t *events, size_t count);

/* The standard deviation of each event's exclusive value, with the threads as a whole population. */
double *pm_view_deviations(const PmView *view);

/* An axis label such as "exclusive time (s)". Interned. */
const char *pm_quantity_label(const PmMetric *metric, PmField field);

/* What follows a number of that quantity in a sentence: "s", "calls", "PAPI_FP_INS". */
const char *pm_quantity_unit(const PmMetric *metric, PmField field);
