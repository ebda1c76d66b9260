#include "stats/scaling/scaling.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/study/run_events.h"

typedef struct {
    double ideal, speedup, efficiency;
} Gain;

static const PmMetric *metric_at(const PmPoint *point)
{
    return &((const PmRunSummary *)point->runs->pdata[0])->metric;
}

/* How `time` at a point compares with `baseline_time`. Undefined where either is 0. */
static Gain gain_of(const PmScaling *scaling, const PmSeries *series, const PmPoint *point,
                    double baseline_time, double time)
{
    double r = point->count / series->baseline->count;
    double ratio =
        baseline_time > 0 && time > 0 && pm_metric_is_cost(metric_at(point)) ? baseline_time / time : NAN;
    return scaling->weak ? (Gain){r, r * ratio, ratio} : (Gain){r, ratio, ratio / r};
}

static double margin_of(const PmSeries *series, const PmPoint *point)
{
    if (point == series->baseline)
        return point->time.size > 1 ? 1 : NAN;
    if (point->time.size > 1 && series->baseline->time.size == 1)
        pm_note("an interval needs repeats at the baseline too; low and high are left empty without them");
    return pm_ratio_margin(series->baseline->time, point->time);
}

PmTable *pm_scaling_table_new(const PmScaling *scaling, const char *name)
{
    PmTable *table = pm_table_new(name);
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_NUMBER, "cores");
    table->count_label = scaling->count_label;
    table->series_label = scaling->series_label;
    return table;
}

static PmTable *start_table(const PmScaling *scaling, const char *name)
{
    PmTable *table = pm_scaling_table_new(scaling, name);
    table->pivot.value = scaling->of_efficiency ? "efficiency" : "speedup";
    if (scaling->of_efficiency)
        table->value_label = scaling->weak ? "weak-scaling efficiency" : "parallel efficiency";
    else
        table->value_label = scaling->weak ? "scaled speedup" : "speedup";
    const PmMetric *metric = &pm_scaling_first_run(scaling)->metric;
    if (!pm_metric_is_cost(metric)) {
        table->of_ratios = true;
        table->pivot.value = "time";
        table->value_label = metric->name;
    }
    return table;
}

PmTable *pm_scaling_total_table(const PmScaling *scaling)
{
    bool with_speedup = !scaling->of_efficiency;
    PmTable *table = start_table(scaling, "total");
    pm_table_columns(table, PM_NUMBER,
                     with_speedup ? "runs,time,stddev,speedup,low,high,ideal,efficiency,serial_fraction"
                                  : "runs,time,efficiency,low,high");
    table->pivot.keys = "cores";
    table->pivot.across = "series";
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        const PmSeries *series = scaling->all_series->pdata[s];
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            Gain gain = gain_of(scaling, series, point, series->baseline->time.mean, point->time.mean);
            double margin = margin_of(series, point);
            double karp_flatt =
                gain.ideal == 1 ? NAN : (1 / gain.speedup - 1 / gain.ideal) / (1 - 1 / gain.ideal);
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, (double)point->time.size, point->time.mean);
            if (with_speedup)
                pm_table_put(table, point->time.deviation, gain.speedup, gain.speedup / margin,
                             gain.speedup * margin, gain.ideal, gain.efficiency, karp_flatt);
            else
                pm_table_put(table, gain.efficiency, gain.efficiency / margin, gain.efficiency * margin);
        }
    }
    return table;
}

GPtrArray *pm_scaling_large_events(const PmScaling *scaling)
{
    size_t count = scaling->all_series->len;
    g_autofree const GPtrArray **run_lists = g_new(const GPtrArray *, count);
    const PmSeries *first = scaling->all_series->pdata[0];
    for (size_t s = 0; s < count; s++)
        run_lists[s] = ((const PmSeries *)scaling->all_series->pdata[s])->runs;
    g_autoptr(GPtrArray) with_baseline = pm_runs_borrow(first->runs); /* it may come from another input */
    for (size_t r = 0; r < first->baseline->runs->len; r++)
        g_ptr_array_add(with_baseline, first->baseline->runs->pdata[r]);
    run_lists[0] = with_baseline;
    return pm_large_events(run_lists, count, scaling->selection, 0);
}

/* The large events and then `other`. */
static GPtrArray *list_events(const PmScaling *scaling)
{
    GPtrArray *names = pm_scaling_large_events(scaling);
    void *other = (void *)pm_intern("other");
    if (g_ptr_array_remove(names, other))
        pm_note("the event named 'other' shares its row with the events that are not listed");
    g_ptr_array_add(names, other);
    return names;
}

/* For each of those, as means over a point's repeats. */
typedef struct {
    double *exclusive, *size;
    double thread_time; /* NAN where values do not add up, so that there are no losses and no rest */
} Costs;

static double *means_at(const PmPoint *point, const GPtrArray *names, bool exclusive)
{
    size_t repeats = point->runs->len;
    double *values = pm_event_values(point->runs, names, exclusive);
    for (size_t i = 0; i < names->len; i++)
        values[i] = pm_sample_of(values + i * repeats, repeats).mean;
    return values;
}

static Costs costs_at(const PmScaling *scaling, const PmPoint *point, const GPtrArray *names)
{
    Costs costs = {means_at(point, names, true), means_at(point, names, false),
                   pm_metric_adds_up(metric_at(point)) ? 0 : NAN};
    for (size_t r = 0; r < point->runs->len; r++)
        costs.thread_time += ((const PmRunSummary *)point->runs->pdata[r])->mean_time / point->runs->len;
    size_t other = names->len - 1;
    double rest = costs.thread_time;
    for (size_t i = 0; i < other; i++)
        rest -= costs.exclusive[i];
    costs.exclusive[other] = fabs(rest) < 1e-12 * costs.thread_time ? 0 : rest; /* rounding is not an event */
    costs.size[other] = scaling->selection->value == PM_EXCLUSIVE ? costs.exclusive[other] : NAN;
    return costs;
}

static void clear_costs(Costs *costs)
{
    g_free(costs->exclusive);
    g_free(costs->size);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Costs, clear_costs)

PmTable *pm_scaling_events_table(const PmScaling *scaling)
{
    PmTable *table = start_table(scaling, "events");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "time,speedup,efficiency,loss");
    table->pivot.keys = "series,cores";
    table->pivot.across = "event";

    g_autoptr(GPtrArray) names = list_events(scaling);
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        const PmSeries *series = scaling->all_series->pdata[s];
        g_auto(Costs) base = costs_at(scaling, series->baseline, names);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            g_auto(Costs) costs = costs_at(scaling, point, names);
            for (size_t i = 0; i < names->len; i++) {
                Gain gain = gain_of(scaling, series, point, base.size[i], costs.size[i]);
                double if_ideal = base.exclusive[i] / (scaling->weak ? 1 : gain.ideal);
                pm_table_text(table, series->name);
                pm_table_put(table, point->count);
                pm_table_text(table, names->pdata[i]);
                pm_table_put(table, costs.size[i], gain.speedup, gain.efficiency,
                             (costs.exclusive[i] - if_ideal) / costs.thread_time);
            }
        }
    }
    return table;
}

PmTable *pm_scaling_breakdown_table(const PmScaling *scaling)
{
    PmTable *table = pm_scaling_table_new(scaling, "events");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "time,fraction");
    table->pivot = (PmPivot){"series,cores", "event", "fraction"};
    const PmMetric *metric = &pm_scaling_first_run(scaling)->metric;
    g_autofree char *label =
        g_strdup_printf("fraction of %s", metric->kind == PM_METRIC_WALL_TIME ? "the time" : metric->name);
    table->value_label = pm_intern(label);

    g_autoptr(GPtrArray) names = list_events(scaling);
    for (size_t s = 0; s < scaling->all_series->len; s++) {
        const PmSeries *series = scaling->all_series->pdata[s];
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            g_auto(Costs) costs = costs_at(scaling, point, names);
            for (size_t i = 0; i < names->len; i++) {
                pm_table_text(table, series->name);
                pm_table_put(table, point->count);
                pm_table_text(table, names->pdata[i]);
                pm_table_put(table, costs.exclusive[i], costs.exclusive[i] / costs.thread_time);
            }
        }
    }
    return table;
}
