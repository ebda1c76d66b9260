#include "stats/scaling/proposal.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/time_unit.h"
#include "stats/scaling/cost.h"
#include "stats/scaling/rate.h"
#include "stats/scaling/scaling.h"

/* Of the counts that hold the floor: the fastest, or where each has a problem of its own size, the largest.
 * The layouts that share the baseline of the series at `first` compete with it. */
static const PmPoint *recommend(const PmStudy *study, size_t first, double floor)
{
    const PmPoint *best = NULL, *baseline = pm_study_series(study, first)->baseline;
    size_t choices = 0;
    for (size_t s = first; s < study->all_series->len && pm_study_series(study, s)->baseline == baseline;
         s++) {
        const PmSeries *series = pm_study_series(study, s);
        choices += series->points->len;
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
    /* A lone count is efficient only against itself. */
    return choices > 1 || best != baseline ? best : NULL;
}

/* Of a measure such as ms/step or ns/day. */
typedef struct {
    const char *name; /* "step" or "ns"; NULL for any other measure */
    double seconds;   /* that one takes if the measure is 1 */
} Step;

static Step step_of(const PmMetric *metric)
{
    g_auto(GStrv) sides = g_strsplit(metric->unit, "/", -1);
    bool is_rate = metric->quantity == PM_QUANTITY_RATE;
    if (!pm_measures_speed(metric->quantity) || metric->basis != PM_OF_PROBLEM || g_strv_length(sides) != 2)
        return (Step){0};
    double seconds = pm_word_index(sides[is_rate], "d") == 0 ? 86400 : pm_seconds_in_unit(sides[is_rate]);
    /* As in "time per 1000 steps". */
    char *name = sides[!is_rate];
    double steps = g_ascii_isdigit(*name) ? g_ascii_strtod(name, &name) : 1;
    name += strspn(name, " _");
    bool is_step = !*name || pm_has_word(name, "steps|timesteps");
    return seconds > 0 && steps > 0 ? (Step){is_step ? "step" : pm_intern(name), seconds / steps} : (Step){0};
}

/* Runs that did different work are priced for the work of the baseline. */
static double priced_time(const PmStudy *study, const PmSeries *series, const PmPoint *point)
{
    const PmMetric *metric = pm_study_run_metric(study);
    Step step = step_of(metric);
    if (step.name)
        return step.seconds * pm_metric_cost(metric, point->time.mean);
    return study->measured_by
               ? series->baseline->time.mean * (series->weak ? 1 : series->baseline->count / point->count) /
                     pm_series_efficiency(series, point)
               : point->time.mean;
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
    const char *step = step_of(metric).name;
    if (step) {
        if (plan->measured)
            return pm_fail_usage(error, "'%s' is for one %s already; leave out --steps", metric->name, step);
        if (isnan(plan->steps))
            return pm_fail(
                error,
                "'%s' tells the time of one %s; give the number of these in a run with --planned-steps",
                metric->name, step);
        pm_note("'%s' tells the time of one %s, so the time and the cost are those of one %s", metric->name,
                step, step);
        plan->measured = "1";
    } else if (study->measured_by && pm_is_elapsed_time(metric))
        pm_note("the runs did different work, so each time is the one that the baseline's work would take");
    else if (!pm_is_elapsed_time(metric))
        return pm_fail(error, "a cost needs the wall-clock time, and %s is none; choose one with --metric",
                       metric->name);
    return pm_study_tells_cost(study) || pm_fail(error,
                                                 "a cost needs the cores, nodes or GPUs of a run, which '%s' "
                                                 "does not settle; name them with --by, "
                                                 "which may be a product such as 'ranks*cpus'",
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
    PmKeyKind charged = pm_charged_workers(study);
    const char *unit = charged == PM_KEY_NODES  ? "node hours"
                       : charged == PM_KEY_GPUS ? "GPU hours"
                                                : "core hours";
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
                   cost = pm_hourly_cost(study, charged, series, point) * time / PM_SECONDS_AN_HOUR,
                   efficiency = pm_table_number_at(total, row, "efficiency");
            pm_table_text(table, series->name);
            pm_table_put(table, point->count, time, pm_table_number_at(total, row, "speedup"), efficiency,
                         cost);
            pm_table_text(table, point == best ? "yes" : NULL);
            pm_table_put(table, has_plan ? length * time / PM_SECONDS_AN_HOUR : NAN,
                         has_plan ? runs * length * cost : NAN);
            pm_table_text(table, unit);
            pm_table_put(table, pm_core_hours(study, series, point, time));
            pm_table_put(table->plot_data, runs * length * cost * efficiency);
            if (point == best)
                note_choice(table, series, plan.floor);
        }
    }
    return g_steal_pointer(&table);
}
