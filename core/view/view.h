/* A view is a trial under the user's selection: the chosen events with their statistics, and each thread's
 * time. view_build.h makes one. */
#pragma once

#include "core/trial/trial.h"
#include "core/view/selection.h"

#define PM_NO_EVENT_LEFT "no event is left; loosen --events, --exclude, --group or --min-percent"

/* Over all selected threads, an absent event counting as 0. What was not loaded, or is undefined, is NAN.
 * A formula's mean is its value for the means of its operands. */
typedef struct {
    const char *name, *groups;
    PmMeaning meaning;
    double mean[PM_FIELD_COUNT];
    double min, max; /* of the exclusive value */
    size_t present;  /* means nothing with PM_DETAIL_STATISTICS */
    double size;     /* the mean of the selected value */
    double cost;     /* `size`; where values do not add up, the size by time or what stands in for it */
    double percent;  /* `cost` against the view's `mean_cost`, or against all calls */
    uint32_t source;
} PmEventSummary;

typedef struct PmDerivation PmDerivation;

/* Before adding, subtracting or averaging values, or taking one as a part of another, ask
 * pm_metric_adds_up(view->metric). If not, any value may be NAN, and mean_time and run_time are both the
 * formula over the mean thread. */
typedef struct PmView {
    PmTrial *trial;
    const PmSelection *selection;
    const PmMetric *metric;
    PmEventSummary *events; /* by falling cost, ties by name */
    size_t n_events;
    double *thread_times; /* of this process's share */
    double mean_time, run_time, mean_cost;
    bool lacks_slowest;      /* so run_time is the mean, unasked; see core/trial/rank_summary.h */
    double largest_unstored; /* the cost of the largest chosen event that has only sums, or NAN */

    PmValues *values;         /* the metric's, `merged`, or the derivation's */
    PmValues *merged;         /* at a level that adds events together */
    uint32_t *column_of;      /* from an event of `values` to `events`; n_events or more if it is not there */
    PmDerivation *derivation; /* NULL unless the metric is a formula */

    const PmMetric *ranked_by; /* of a formula: the measured metric that gives the events their cost */
    double if_absent; /* what an event counts as on a thread where it did not run: 0, but NAN for a ratio */
    struct PmView *next; /* of a further metric, whose columns follow in a matrix for mining; not owned */
    bool shares_rows;    /* another view reads them too, so making a matrix must not release them */
} PmView;

/* `index` counts from the start of this process's share. */
static inline const PmRow *pm_view_row(const PmView *view, size_t index)
{
    return pm_values_row(view->values, view->trial->share.first + index);
}

/* For whoever uses run_time: leaves a note if the mean stands in for the slowest thread. */
void pm_view_explain_time(const PmView *view);

/* Leaves a note if the events are not ranked by their own values. */
void pm_view_explain_order(const PmView *view);

/* Applies --top and --min-percent. `default_top` holds if the user set no limit; 0 keeps all.
 * Returns false if an event belongs in the view whose cells were not stored. */
bool pm_view_limit(PmView *view, size_t default_top);

/* Keeps only these events, in this order. */
void pm_view_keep(PmView *view, const size_t *events, size_t count);

/* The standard deviation of each event's exclusive value, with the threads that have one as a whole
 * population. */
double *pm_view_deviations(const PmView *view);

/* An axis label such as "exclusive time (s)". Interned. */
const char *pm_quantity_label(const PmMetric *metric, PmField field);

/* What follows a number of that quantity in a sentence: "s", "calls", "PAPI_FP_INS". */
const char *pm_quantity_unit(const PmMetric *metric, PmField field);

/* A number with that unit: "0.294 s". Interned. */
const char *pm_amount(const PmMetric *metric, double amount);

/* True for a timer of PM_OVERLAPPING_GROUP, whose exclusive value is not known. */
bool pm_summary_overlaps(const PmView *view, const PmEventSummary *event);
