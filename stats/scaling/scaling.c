#include "stats/scaling/scaling.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/scaling/cost.h"
#include "stats/study/run_events.h"

typedef struct {
    double ideal, speedup, efficiency;
} Gain;

static const PmMetric *metric_at(const PmPoint *point)
{
    return &((const PmRunSummary *)point->runs->pdata[0])->metric;
}

/* How a value at a point compares with that at the baseline. Undefined where either is 0. */
static Gain gain_of(const PmMetric *metric, const PmSeries *series, const PmPoint *point,
                    double baseline_value, double value)
{
    double r = point->count / series->baseline->count;
    double ratio = baseline_value > 0 && value > 0 && pm_metric_has_direction(metric)
                       ? pm_metric_cost(metric, baseline_value) / pm_metric_cost(metric, value)
                       : NAN;
    double efficiency = ratio * pm_series_ideal_cost(series, point);
    return pm_series_stays_level(series) ? (Gain){r, r * efficiency, efficiency}
                                         : (Gain){r, ratio, ratio / r};
}

/* The interval is that of a ratio of means. */
static double margin_of(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    if (study->options.repeats != PM_REPEATS_MEAN)
        return NAN;
    if (point == series->baseline)
        return point->cost.size > 1 ? 1 : NAN;
    if (point->cost.size > 1 && series->baseline->cost.size == 1)
        pm_note("an interval needs repeats at the baseline too; low and high are left empty without them");
    return pm_ratio_margin(series->baseline->cost, point->cost);
}

PmTable *pm_scaling_table_new(const PmStudy *study, const char *name)
{
    PmTable *table = pm_table_new(name);
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_NUMBER, "cores");
    table->count_label = study->count_label;
    table->series_label = study->series_label;
    return table;
}

void pm_scaling_value_columns(PmTable *table, const PmStudy *study)
{
    bool is_time = pm_study_has_time(study) && !study->measured_by;
    /* A heading can tell the unit, unless the rows are of events. */
    const char *unit = pm_table_has(table, "event") || !*study->measure.unit ? NULL : study->measure.unit;
    pm_table_add_column(table, (PmColumn){"value", PM_NUMBER, .is_spare = is_time, .unit = unit});
    pm_table_add_column(table, (PmColumn){"unit", PM_TEXT, .is_spare = is_time || unit});
    pm_table_add_column(
        table,
        (PmColumn){"scaling", PM_TEXT, .is_spare = pm_study_is_weak(study) || !pm_study_curves(study, true)});
    pm_table_add_column(table,
                        (PmColumn){"core_hours", PM_NUMBER,
                                   .is_spare = isnan(pm_core_hours(study, pm_study_series(study, 0),
                                                                   pm_study_series(study, 0)->baseline, 1))});
    pm_table_set_unit(table, "time,stddev", pm_quantity_unit(pm_study_run_metric(study), PM_EXCLUSIVE));
}

void pm_scaling_add_ideal(PmTable *table)
{
    table->plot_data = pm_table_new("ideal");
    pm_table_columns(table->plot_data, PM_NUMBER, "ideal");
}

void pm_scaling_put_value(PmTable *table, const PmSeries *series, double value, const char *unit,
                          double core_hours)
{
    pm_table_put(table, value);
    pm_table_text(table, *unit ? unit : NULL);
    pm_table_text(table, pm_series_scaling(series));
    pm_table_put(table, core_hours);
}

static PmTable *start_table(const PmStudy *study, const char *name, const PmMetric *metric,
                            bool of_efficiency)
{
    PmTable *table = pm_scaling_table_new(study, name);
    bool weak = pm_study_is_weak(study);
    table->pivot.value = of_efficiency ? "efficiency" : "speedup";
    if (of_efficiency)
        table->value_label = weak ? "weak-scaling efficiency" : "parallel efficiency";
    else
        table->value_label = weak ? "scaled speedup" : "speedup";
    if (!pm_metric_has_direction(metric)) {
        table->of_ratios = true;
        table->pivot.value = "time";
        table->value_label = metric->name;
    } else if (pm_measures_speed(metric->quantity) || metric->direction == PM_HIGHER_IS_BETTER) {
        table->value_label =
            pm_phrase("%s by %s", table->value_label, *metric->unit ? metric->unit : metric->name);
    }
    return table;
}

size_t pm_last_above_floor(const PmSeries *series, double floor)
{
    size_t p = series->points->len;
    while (p-- > 0 && !pm_holds_floor(series, p, floor))
        continue;
    return p;
}

static PmTable *total_table(const PmStudy *study, bool of_efficiency, double floor)
{
    PmTable *table = start_table(study, "total", &study->measure, of_efficiency);
    pm_table_columns(table, PM_NUMBER,
                     of_efficiency ? "runs,time,efficiency,low,high"
                                   : "runs,time,stddev,speedup,low,high,ideal,efficiency,serial_fraction");
    if (!isnan(floor))
        pm_table_columns(table, PM_NUMBER, "floor,largest_above_floor");
    pm_scaling_value_columns(table, study);
    pm_table_set_unit(table, "low,high", "95%");
    table->pivot.keys = "cores";
    table->pivot.across = "series";
    bool has_time = pm_study_has_time(study);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        for (size_t p = 0, last = pm_last_above_floor(series, floor); p < series->points->len; p++) {
            const PmPoint *point = pm_series_point(series, p);
            Gain gain =
                gain_of(&study->measure, series, point, series->baseline->value.mean, point->value.mean);
            double margin = margin_of(study, series, point);
            double karp_flatt =
                gain.ideal == 1 ? NAN : (1 / gain.speedup - 1 / gain.ideal) / (1 - 1 / gain.ideal);
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, (double)point->time.size, has_time ? point->time.mean : NAN);
            if (of_efficiency)
                pm_table_put(table, gain.efficiency, gain.efficiency / margin, gain.efficiency * margin);
            else
                pm_table_put(table, point->time.deviation, gain.speedup, gain.speedup / margin,
                             gain.speedup * margin, gain.ideal, gain.efficiency, karp_flatt);
            if (!isnan(floor))
                pm_table_put(table, floor, p == last);
            pm_scaling_put_value(table, series, point->value.mean, study->measure.unit,
                                 pm_core_hours(study, series, point, point->time.mean));
        }
    }
    return table;
}

PmTable *pm_speedup_table(const PmStudy *study)
{
    return total_table(study, false, NAN);
}

PmTable *pm_efficiency_table(const PmStudy *study, double floor)
{
    return total_table(study, true, floor);
}

PmTable *pm_time_table(const PmStudy *study)
{
    const PmMetric *measure = &study->measure;
    PmTable *table = pm_scaling_table_new(study, "time");
    pm_table_columns(table, PM_NUMBER, "runs,time,low,high,ideal");
    pm_scaling_value_columns(table, study);
    pm_table_set_unit(table, "low,high,ideal", measure->unit);
    bool is_time = pm_study_has_time(study) && !study->measured_by;
    table->pivot = (PmPivot){"cores", "series", is_time ? "time" : "value"};
    table->value_label = pm_metric_label(measure);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = pm_series_point(series, p);
            PmSample value = point->value;
            double margin = value.size > 1 && study->options.repeats == PM_REPEATS_MEAN
                                ? gsl_cdf_tdist_Pinv(0.975, (double)value.size - 1) * value.deviation /
                                      sqrt((double)value.size)
                                : NAN;
            double ideal =
                pm_metric_cost(measure, series->baseline->value.mean) * pm_series_ideal_cost(series, point);
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, (double)value.size,
                         pm_study_has_time(study) ? point->time.mean : NAN,
                         value.mean > 0 && margin > value.mean ? 0 : value.mean - margin, value.mean + margin,
                         pm_metric_has_direction(measure) ? pm_metric_cost(measure, ideal) : NAN);
            pm_scaling_put_value(table, series, value.mean, measure->unit,
                                 pm_core_hours(study, series, point, point->time.mean));
        }
    }
    return table;
}

GPtrArray *pm_scaling_large_events(const PmStudy *study)
{
    size_t count = study->all_series->len;
    g_autofree const GPtrArray **run_lists = g_new(const GPtrArray *, count);
    const PmSeries *first = study->all_series->pdata[0];
    for (size_t s = 0; s < count; s++)
        run_lists[s] = ((const PmSeries *)study->all_series->pdata[s])->runs;
    g_autoptr(GPtrArray) with_baseline = pm_runs_borrow(first->runs); /* it may come from another input */
    for (size_t r = 0; r < first->baseline->runs->len; r++)
        g_ptr_array_add(with_baseline, first->baseline->runs->pdata[r]);
    run_lists[0] = with_baseline;
    return pm_large_events(run_lists, count, study->selection, 0);
}

/* The large events and then `other`. */
static GPtrArray *list_events(const PmStudy *study)
{
    GPtrArray *names = pm_scaling_large_events(study);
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

static Costs costs_at(const PmStudy *study, const PmPoint *point, const GPtrArray *names)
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
    costs.size[other] = study->selection->value == PM_EXCLUSIVE ? costs.exclusive[other] : NAN;
    return costs;
}

static void clear_costs(Costs *costs)
{
    g_free(costs->exclusive);
    g_free(costs->size);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Costs, clear_costs)

PmTable *pm_scaling_events_table(const PmStudy *study, bool of_efficiency)
{
    const PmMetric *metric = study->measured_by ? pm_study_run_metric(study) : &study->measure;
    PmTable *table = start_table(study, "events", metric, of_efficiency);
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "time,speedup,efficiency,loss");
    pm_scaling_value_columns(table, study);
    pm_table_set_unit(table, "time", pm_quantity_unit(pm_study_run_metric(study), study->selection->value));
    table->pivot.keys = "series,cores";
    table->pivot.across = "event";

    g_autoptr(GPtrArray) names = list_events(study);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = study->all_series->pdata[s];
        g_auto(Costs) base = costs_at(study, series->baseline, names);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            g_auto(Costs) costs = costs_at(study, point, names);
            double cores = study->selection->value == PM_CALLS
                               ? NAN
                               : pm_core_hours(study, series, point, PM_SECONDS_AN_HOUR);
            for (size_t i = 0; i < names->len; i++) {
                Gain gain = gain_of(metric, series, point, base.size[i] / series->baseline->work,
                                    costs.size[i] / point->work);
                double if_ideal = base.exclusive[i] * pm_series_ideal_time(series, point);
                pm_table_text(table, series->name);
                pm_table_put(table, point->count);
                pm_table_text(table, names->pdata[i]);
                pm_table_put(table, pm_study_has_time(study) ? costs.size[i] : NAN, gain.speedup,
                             gain.efficiency, (costs.exclusive[i] - if_ideal) / costs.thread_time);
                pm_scaling_put_value(table, series, costs.size[i],
                                     study->selection->value == PM_CALLS ? "calls" : metric->unit,
                                     cores * costs.size[i] / PM_SECONDS_AN_HOUR);
            }
        }
    }
    return table;
}

PmTable *pm_scaling_breakdown_table(const PmStudy *study)
{
    PmTable *table = pm_scaling_table_new(study, "events");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "time,fraction");
    table->pivot = (PmPivot){"series,cores", "event", "fraction"};
    const PmMetric *metric = pm_study_run_metric(study);
    g_autofree char *label =
        g_strdup_printf("fraction of %s", metric->kind == PM_METRIC_WALL_TIME ? "the time" : metric->name);
    table->value_label = pm_intern(label);
    pm_table_set_unit(table, "time", pm_quantity_unit(metric, PM_EXCLUSIVE));

    g_autoptr(GPtrArray) names = list_events(study);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = study->all_series->pdata[s];
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            g_auto(Costs) costs = costs_at(study, point, names);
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
