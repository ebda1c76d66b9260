#include "stats/scaling/rate.h"

#include <math.h>

#include "core/base/text.h"
#include "stats/scaling/cost.h"

double pm_steps_at(const PmPoint *point, const char *steps, GError **error)
{
    double number, sum = 0;
    if (pm_text_to_number(steps, &number))
        return number;
    for (size_t r = 0; r < point->runs->len; r++) {
        const PmRunSummary *run = point->runs->pdata[r];
        const char *value = pm_run_lookup(run, steps, "--steps", error);
        if (!value)
            return NAN;
        if (!pm_text_to_number(value, &number) || number <= 0) {
            pm_fail(error,
                    "%s: --steps '%s' is '%s', which is no number above 0; give another key, or the number",
                    run->origin, steps, value);
            return NAN;
        }
        sum += number;
    }
    return sum / point->runs->len;
}

PmTable *pm_rate_table(const PmStudy *study, const char *steps, GError **error)
{
    const PmRunSummary *first = study->runs->pdata[0];
    if (!pm_metric_in_seconds(&first->metric)) {
        pm_fail(error, "%s: steps per second need a time, and %s is none; choose one with --metric",
                first->origin, first->metric.name);
        return NULL;
    }
    g_autoptr(PmTable) table = pm_scaling_table_new(study, "rate");
    pm_table_columns(table, PM_NUMBER, "runs,time,steps,steps_per_second,core_hours");
    pm_table_set_unit(table, "time", "s");
    table->pivot = (PmPivot){"cores", "series", "steps_per_second"};
    table->value_label = "steps per second";
    pm_scaling_add_ideal(table);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = study->all_series->pdata[s];
        /* A baseline from another input may lack the key, which costs only the ideal line. */
        double base_rate = pm_steps_at(series->baseline, steps, NULL) / series->baseline->time.mean;
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            double count = pm_steps_at(point, steps, error);
            if (isnan(count))
                return NULL;
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, (double)point->time.size, point->time.mean, count,
                         count / point->time.mean, pm_core_hours(study, series, point, point->time.mean));
            pm_table_put(table->plot_data,
                         base_rate * (series->weak ? 1 : point->count / series->baseline->count));
        }
    }
    return g_steal_pointer(&table);
}
