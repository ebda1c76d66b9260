#include "stats/scaling/proposal.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/vocabulary/key_kinds.h"
#include "stats/scaling/cost.h"
#include "stats/scaling/rate.h"
#include "stats/scaling/scaling.h"

/* Of the counts that hold the floor: the fastest, or where each has a problem of its own size, the largest.
 * The layouts that share the baseline of the series at `first` compete with it. */
static const PmPoint *recommend(const PmStudy *study, size_t first, double floor)
{
    const PmPoint *best = NULL, *baseline = pm_study_series(study, first)->baseline;
    for (size_t s = first; s < study->all_series->len && pm_study_series(study, s)->baseline == baseline;
         s++) {
        const PmSeries *series = pm_study_series(study, s);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = pm_series_point(series, p);
            if (pm_holds_floor(series, p, floor) &&
                (!best || (pm_series_stays_level(series) && point->count != best->count
                               ? point->count > best->count
                               : point->cost.mean < best->cost.mean)))
                best = point;
        }
    }
    if (!best)
        pm_note("%s has no count with an efficiency of %g or more",
                pm_series_subject(pm_study_series(study, first)), floor);
    return best;
}

/* Runs that did different work are priced for the work of the baseline. */
static double priced_time(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    return study->measured_by
               ? series->baseline->time.mean * (series->weak ? 1 : series->baseline->count / point->count) /
                     pm_series_efficiency(series, point)
               : point->time.mean;
}

static bool is_time_of_step(const PmMetric *metric)
{
    return metric->quantity == PM_QUANTITY_UNIT_COST && metric->basis == PM_OF_PROBLEM &&
           g_str_has_prefix(metric->unit, "s/");
}

static bool find_steps_key(const PmStudy *study, PmPlan *plan, GError **error)
{
    const PmMetadata *metadata = ((const PmRunSummary *)study->runs->pdata[0])->metadata;
    size_t found = 0;
    for (size_t i = 0; i < metadata->len; i++) {
        if (pm_key_kind(pm_metadata_at(metadata, i).key) == PM_KEY_STEPS) {
            plan->measured = pm_metadata_at(metadata, i).key;
            found++;
        }
    }
    if (found == 1)
        pm_note("a measured run has the steps that '%s' gives", plan->measured);
    return found == 1 ||
           pm_fail_usage(error,
                         "--planned-steps needs the steps of a measured run; give --steps N, or --steps KEY");
}

static bool check_study(const PmStudy *study, PmPlan *plan, GError **error)
{
    const PmMetric *metric = pm_study_run_metric(study);
    if (is_time_of_step(metric)) {
        if (isnan(plan->steps))
            return pm_fail(error,
                           "'%s' is the time of one step; give the steps of a run with --planned-steps",
                           metric->name);
        pm_note("'%s' is the time of one step, so the time and the cost are those of one step", metric->name);
        plan->measured = "1";
    } else if (study->measured_by && pm_is_elapsed_time(metric))
        pm_note("the runs did different work, so each time is the one that the baseline's work would take");
    else if (!pm_is_elapsed_time(metric))
        return pm_fail(error, "a cost needs the wall-clock time, and %s is none; choose one with --metric",
                       metric->name);
    return !isnan(pm_hourly_cost(study, pm_study_series(study, 0)->baseline)) ||
           pm_fail(error,
                   "a cost needs a number of cores, nodes or GPUs, and '%s' is none; choose one with --by",
                   study->count_label);
}

static PmTable *new_table(const PmStudy *study, const char *unit, bool has_plan)
{
    PmTable *table = pm_scaling_table_new(study, "cost");
    pm_table_columns(table, PM_NUMBER, "time,speedup,efficiency,cost");
    pm_table_columns(table, PM_TEXT, "recommended");
    pm_table_add_column(table, (PmColumn){"planned_time", PM_NUMBER, .is_spare = !has_plan, .unit = "h"});
    pm_table_add_column(table, (PmColumn){"planned_cost", PM_NUMBER, .is_spare = !has_plan});
    pm_table_add_column(table, (PmColumn){"unit", PM_TEXT, .is_spare = true});
    pm_table_add_column(table, (PmColumn){"core_hours", PM_NUMBER, .is_spare = true});
    pm_table_set_unit(table, "time", "s");
    pm_table_set_unit(table, "cost,planned_cost", unit);
    table->pivot = (PmPivot){"cores", "series", has_plan ? "planned_cost" : "cost"};
    table->value_label = pm_phrase("%s (%s)", has_plan ? "planned cost" : "cost of a run", unit);
    pm_scaling_add_ideal(table);
    return table;
}

static void note_choice(const PmTable *table, const PmSeries *series, double floor)
{
    size_t row = pm_table_height(table) - 1;
    bool has_plan = g_str_equal(table->pivot.value, "planned_cost");
    pm_note(
        "%s%s%s is recommended, as the %s count with an efficiency of %g or more; %s %s %s", series->name,
        *series->name ? ": " : "", pm_counted(pm_table_number_at(table, row, "cores"), table->count_label),
        pm_series_stays_level(series) ? "largest" : "fastest", floor,
        has_plan ? "the plan then costs" : "a run then costs",
        pm_figure(pm_table_number_at(table, row, table->pivot.value)), pm_table_text_at(table, row, "unit"));
}

PmTable *pm_proposal_table(const PmStudy *study, PmPlan plan, GError **error)
{
    if (!check_study(study, &plan, error) ||
        (!isnan(plan.steps) && !plan.measured && !find_steps_key(study, &plan, error)))
        return NULL;
    const char *unit = pm_unit_of_count(study) ? pm_unit_of_count(study) : "core hours";
    bool has_plan = !isnan(plan.runs) || !isnan(plan.steps);
    double runs = isnan(plan.runs) ? 1 : plan.runs;
    g_autoptr(PmTable) table = new_table(study, unit, has_plan), total = pm_speedup_table(study);
    const PmPoint *best = NULL;
    for (size_t s = 0, row = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        if (!s || series->baseline != pm_study_series(study, s - 1)->baseline)
            best = recommend(study, s, plan.floor);
        for (size_t p = 0; p < series->points->len; p++, row++) {
            const PmPoint *point = pm_series_point(series, p);
            double length = isnan(plan.steps)
                                ? 1
                                : plan.steps / pm_steps_at(study->measured_by ? series->baseline : point,
                                                           plan.measured, error);
            if (isnan(length))
                return NULL;
            double time = priced_time(study, series, point),
                   cost = pm_hourly_cost(study, point) * time / PM_SECONDS_AN_HOUR,
                   efficiency = pm_table_number_at(total, row, "efficiency");
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, time, pm_table_number_at(total, row, "speedup"), efficiency,
                         cost);
            pm_table_text(table, point == best ? "yes" : NULL);
            pm_table_put(table, has_plan ? length * time / PM_SECONDS_AN_HOUR : NAN,
                         has_plan ? runs * length * cost : NAN);
            pm_table_text(table, unit);
            pm_table_put(table, pm_core_hours(study, point, time));
            pm_table_put(table->plot_data, runs * length * cost * efficiency);
            if (point == best)
                note_choice(table, series, plan.floor);
        }
    }
    return g_steal_pointer(&table);
}
