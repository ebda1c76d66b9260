#include "stats/counters/overhead.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/event_map.h"
#include "stats/counters/tables.h"

/* What is folded for each event: sums, and then one maximum. */
enum {
    CALLS,
    INCLUSIVE,
    THREADS_OVER,
    SUMS,
    MOST_CALLS = SUMS,
};

typedef struct {
    const PmValues *values;
    size_t first, events;
    PmOverheadLimits limits;
    bool timed;
} Job;

static void fold_threads(const void *data, size_t begin, size_t end, double *partial)
{
    const Job *job = data;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_values_row(job->values, job->first + t);
        if (!row->count)
            continue;
        const double *calls = pm_row_field(job->values, row, PM_CALLS);
        const double *inclusive = pm_row_field(job->values, row, PM_INCLUSIVE);
        for (size_t i = 0; i < row->count; i++) {
            double *of = partial + row->events[i];
            of[CALLS * job->events] += calls[i];
            of[INCLUSIVE * job->events] += job->timed ? inclusive[i] : NAN;
            of[THREADS_OVER * job->events] += job->timed && calls[i] > job->limits.calls &&
                                              inclusive[i] < job->limits.microseconds * calls[i] / 1e6;
            of[MOST_CALLS * job->events] = MAX(of[MOST_CALLS * job->events], calls[i]);
        }
    }
}

static const PmMetric *choose_metric(const PmTrial *trial, GError **error)
{
    if (trial->detail < PM_DETAIL_THREADS || (trial->fields & PM_OVERHEAD_FIELDS) != PM_OVERHEAD_FIELDS) {
        pm_fail(error,
                "%s: has no call counts and inclusive times by thread; use an instrumented profile, such as "
                "TAU's",
                trial->origin);
        return NULL;
    }
    const PmMetric *metric = pm_trial_find_metric(trial, NULL, NULL);
    metric = metric ? metric : pm_trial_metric(trial, 0);
    if (!pm_trial_check_threads(trial, error))
        return NULL;
    if (!pm_metric_in_seconds(metric))
        pm_warn("%s: no time was measured, so only throttled routines are found; add TIME to TAU_METRICS",
                trial->origin);
    else if (metric->kind != PM_METRIC_WALL_TIME)
        pm_note("no wall-clock time was measured; using %s", metric->name);
    return metric;
}

static void put_routines(PmTable *table, const PmTrial *trial, const PmEventTarget *targets,
                         const double *folded)
{
    size_t events = pm_events_count(trial->events);
    g_autofree uint32_t *order = pm_events_by_name(trial->events);
    g_autoptr(GPtrArray) mpi = g_ptr_array_new();
    double all_calls = 0;
    for (size_t i = 0; i < events; i++)
        if (pm_events_at(trial->events, order[i])->kind == PM_KIND_FLAT)
            all_calls += folded[CALLS * events + order[i]];
    for (size_t i = 0; i < events; i++) {
        const PmEvent *event = pm_events_at(trial->events, order[i]);
        const double *of = folded + order[i];
        double calls = of[CALLS * events], over = of[THREADS_OVER * events];
        if (targets[order[i]].entry == PM_NO_EVENT || calls == 0 || (!event->throttled && over == 0))
            continue;
        if (event->meaning.in_mpi) {
            g_ptr_array_add(mpi, (void *)event->name);
            continue;
        }
        pm_table_text(table, event->name);
        pm_table_text(table, event->throttled ? "throttled" : "short calls");
        pm_table_put(table, calls, of[MOST_CALLS * events], of[INCLUSIVE * events] / calls,
                     100 * calls / all_calls, isnan(of[INCLUSIVE * events]) ? NAN : over);
    }
    if (mpi->len) {
        g_autofree char *names = pm_join_some(mpi, 3);
        pm_note("MPI calls are never listed; these would be: %s", names);
    }
}

PmTable *pm_overhead_table(const PmTrial *trial, PmSelection *selection, PmOverheadLimits limits,
                           GError **error)
{
    const PmMetric *metric = choose_metric(trial, error);
    g_autoptr(PmEventMap) map = metric ? pm_event_map_new(trial, selection, error) : NULL;
    if (!map)
        return NULL;
    size_t events = pm_events_count(trial->events);
    g_autofree double *folded = g_new(double, (SUMS + 1) * events + 1);
    pm_reduce(trial->share, SUMS * events, events, fold_threads,
              &(Job){metric->values, trial->share.first, events, limits, pm_metric_in_seconds(metric)},
              folded);

    PmTable *table = pm_table_new("routines");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "reason");
    pm_table_columns(table, PM_NUMBER, "calls,max_calls,time_per_call,percent_of_calls,threads");
    pm_table_set_unit(table, "time_per_call", metric->unit);
    put_routines(table, trial, map->targets, folded);
    pm_table_keep_largest(table, "calls", SIZE_MAX);
    return table;
}
