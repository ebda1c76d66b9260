#include "stats/scaling/model_tables.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/rounding.h"

enum {
    LINE_STEPS = 60,
    MOST_EVENT_CURVES = 4,
    MOST_CURVES = 10,
};

static const PmModelled *modelled_at(const GArray *all_modelled, size_t index)
{
    return &g_array_index(all_modelled, PmModelled, index);
}

static double last_measured(const PmModelled *modelled)
{
    return g_array_index(modelled->y, PmSample, modelled->y->len - 1).mean;
}

static PmTable *start_table(const PmModelPlan *plan, const char *name)
{
    PmTable *table = pm_table_new(name);
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_EVENT, "event");
    table->count_label = plan->study->count_label;
    table->series_label = plan->study->series_label;
    return table;
}

static void start_row(PmTable *table, const PmModelled *modelled)
{
    pm_table_text(table, modelled->series->name);
    pm_table_text(table, modelled->event);
}

/* The laws are those of a cost, so a rate has the inverse of one. */
static char *formula_of(const PmModelPlan *plan, const PmModelled *modelled, const PmFit *fit)
{
    g_autofree char *law = pm_law_formula(&fit->law, plan->of_size ? "n" : "p", modelled->model->smallest);
    return g_strdup_printf(plan->study->measure.direction == PM_HIGHER_IS_BETTER ? "1 / (%s)" : "%s", law);
}

static PmTable *start_fits(const PmModelPlan *plan, const char *name)
{
    PmTable *table = start_table(plan, name);
    pm_table_columns(table, PM_TEXT, "model");
    pm_table_columns(table, PM_PROSE, "formula");
    pm_table_columns(table, PM_NUMBER, "error,serial_fraction,peak,weight,from");
    return table;
}

static void add_fit(PmTable *table, const PmModelPlan *plan, const PmModelled *modelled, const PmFit *fit)
{
    g_autofree char *formula = fit ? formula_of(plan, modelled, fit) : NULL;
    start_row(table, modelled);
    pm_table_text(table, fit ? pm_law_name(fit->law.family) : NULL);
    pm_table_text(table, formula);
    if (!fit) {
        pm_table_put(table, NAN, NAN, NAN, NAN, NAN);
        return;
    }
    double from = modelled->model->smallest;
    pm_table_put(table, fit->error < PM_LEAST_ERROR ? 0 : fit->error,
                 pm_law_serial_fraction(&fit->law, modelled->axis),
                 pm_law_peak(&fit->law, modelled->axis, from, modelled->model->largest),
                 round(1000 * fit->weight) / 1000, from);
}

PmTable *pm_models_table(const PmModelPlan *plan, const GArray *all_modelled)
{
    PmTable *table = start_fits(plan, "models");
    for (size_t i = 0; i < all_modelled->len; i++)
        add_fit(table, plan, modelled_at(all_modelled, i), modelled_at(all_modelled, i)->fit);
    return table;
}

PmTable *pm_candidates_table(const PmModelPlan *plan, const GArray *all_modelled)
{
    PmTable *table = start_fits(plan, "candidates");
    for (size_t i = 0; i < all_modelled->len; i++) {
        const PmModel *model = modelled_at(all_modelled, i)->model;
        for (size_t f = 0; model && f < model->fits->len; f++) {
            const PmFit *fit = &g_array_index(model->fits, PmFit, f);
            if (fit->weight >= 0.05 || fit == pm_model_best_of(model, fit->law.family))
                add_fit(table, plan, modelled_at(all_modelled, i), fit);
        }
    }
    return table;
}

static GArray *counts_to_predict(const PmModelPlan *plan, const PmModelled *modelled)
{
    if (plan->counts)
        return g_array_ref(plan->counts);
    const GPtrArray *points = modelled->series->points;
    double largest = ((PmPoint *)points->pdata[points->len - 1])->count;
    return g_array_append_vals(g_array_new(false, false, sizeof(double)),
                               (double[]){2 * largest, 4 * largest}, 2);
}

static PmPrediction predict(const PmModelPlan *plan, const PmModelled *modelled, double count)
{
    /* Before an event sets in, its law says nothing. */
    bool late = modelled->x->len < modelled->series->points->len;
    if (!modelled->fit || (late && count < modelled->model->smallest))
        return (PmPrediction){NAN, NAN, NAN};
    PmPrediction cost = pm_model_predict(modelled->model, modelled->fit, count);
    return plan->study->measure.direction == PM_HIGHER_IS_BETTER
               ? (PmPrediction){1 / cost.value, 1 / cost.high, 1 / cost.low}
               : cost;
}

PmTable *pm_predictions_table(const PmModelPlan *plan, const GArray *all_modelled)
{
    PmTable *table = start_table(plan, "predictions");
    pm_table_columns(table, PM_NUMBER, "cores,time,low,high");
    pm_scaling_value_columns(table, plan->study);
    table->pivot = plan->with_events ? (PmPivot){"series,cores", "event", "value"}
                                     : (PmPivot){"cores", "series", "value"};
    bool is_time = pm_study_has_time(plan->study) && !plan->study->measured_by;
    for (size_t i = 0; i < all_modelled->len; i++) {
        const PmModelled *modelled = modelled_at(all_modelled, i);
        g_autoptr(GArray) counts = counts_to_predict(plan, modelled);
        for (size_t c = 0; c < counts->len; c++) {
            double count = g_array_index(counts, double, c);
            PmPrediction prediction = predict(plan, modelled, count);
            start_row(table, modelled);
            pm_table_put(table, count, is_time ? prediction.value : NAN, prediction.low, prediction.high);
            pm_scaling_put_value(table, modelled->series, prediction.value,
                                 modelled->is_total || plan->study->selection->value != PM_CALLS
                                     ? plan->study->measure.unit
                                     : "calls");
            if (modelled->fit && isnan(prediction.value))
                pm_note("some laws do not hold at %.15g, outside their measurements; those cells are empty",
                        count);
        }
    }
    return table;
}

static const PmMetric *metric_of(const PmModelPlan *plan)
{
    return &plan->study->measure;
}

/* `total` is an index. Only the events that fit well are added up. */
static void check_total(const PmModelPlan *plan, const GArray *all_modelled, size_t total)
{
    const char *series = modelled_at(all_modelled, total)->series->name;
    g_autoptr(GArray) counts = counts_to_predict(plan, modelled_at(all_modelled, total));
    for (size_t c = 0; c < counts->len; c++) {
        double count = g_array_index(counts, double, c), sum = 0, most_growth = 0;
        const char *growing = NULL;
        for (size_t i = total + 1; i < all_modelled->len && !modelled_at(all_modelled, i)->is_total; i++) {
            const PmModelled *event = modelled_at(all_modelled, i);
            if (!event->fit || event->fit->error > PM_POOR_ERROR || count <= event->model->largest)
                continue;
            double time = pm_law_at(&event->fit->law, count);
            sum += time;
            if (time - last_measured(event) > most_growth) {
                most_growth = time - last_measured(event);
                growing = event->event;
            }
        }
        if (growing && sum > 1.05 * predict(plan, modelled_at(all_modelled, total), count).high) {
            g_auto(GStrv) brief = pm_names_shorten(&growing, 1, 30);
            pm_warn(
                "at %.15g the events%s%s add up to %.4g, above the interval of total, whose law does not yet "
                "show their growth; %s grows most",
                count, *series ? " of " : "", series, sum, brief[0]);
            return;
        }
    }
}

void pm_warn_of_hidden_growth(const PmModelPlan *plan, const GArray *all_modelled)
{
    const PmSelection *selection = plan->study->selection;
    bool add_up = selection->value == PM_EXCLUSIVE && selection->level == PM_LEVEL_FLAT &&
                  metric_of(plan)->kind == PM_METRIC_WALL_TIME;
    for (size_t i = 0; add_up && i < all_modelled->len; i++)
        if (modelled_at(all_modelled, i)->is_total)
            check_total(plan, all_modelled, i);
}

void pm_note_predictions(const PmModelPlan *plan, const GArray *all_modelled)
{
    for (size_t i = 0; i < all_modelled->len; i++) {
        const PmModelled *modelled = modelled_at(all_modelled, i);
        const char *series = modelled->series->name;
        g_autoptr(GArray) counts = counts_to_predict(plan, modelled);
        for (size_t c = 0; modelled->is_total && c < counts->len; c++) {
            double count = g_array_index(counts, double, c);
            PmPrediction prediction = predict(plan, modelled, count);
            if (!isnan(prediction.low + prediction.high))
                pm_note("total%s%s at %.15g: %.4g, from %.4g to %.4g", *series ? " of " : "", series, count,
                        prediction.value, prediction.low, prediction.high);
        }
    }
    pm_note("--show predictions has the predictions as a table");
}

static void add_curve(PmTable *table, const PmModelPlan *plan, const PmModelled *modelled)
{
    g_autofree char *formula = formula_of(plan, modelled, modelled->fit);
    g_autoptr(GArray) counts = counts_to_predict(plan, modelled);
    double first = fmin(modelled->model->smallest, g_array_index(counts, double, 0));
    double last = fmax(modelled->model->largest, g_array_index(counts, double, counts->len - 1));
    bool poor = !modelled->is_total && modelled->fit->error > PM_POOR_ERROR;
    size_t measured = modelled->x->len, marked = measured + counts->len;
    for (size_t i = 0; i <= marked + LINE_STEPS; i++) {
        double x = i < measured ? g_array_index(modelled->x, double, i)
                   : i < marked ? g_array_index(counts, double, i - measured)
                                : first * pow(last / first, (double)(i - marked) / LINE_STEPS);
        PmPrediction at = i < measured
                              ? (PmPrediction){pm_metric_cost(metric_of(plan),
                                                              g_array_index(modelled->y, PmSample, i).mean),
                                               NAN, NAN}
                              : predict(plan, modelled, x);
        start_row(table, modelled);
        pm_table_text(table, formula);
        pm_table_text(table, i < measured ? "measured" : i < marked ? "predicted" : "line");
        pm_table_put(table, poor, x, at.value, at.low, at.high);
    }
}

static int total_then_largest(const void *a, const void *b)
{
    const PmModelled *left = *(const PmModelled *const *)a, *right = *(const PmModelled *const *)b;
    if (left->is_total || right->is_total)
        return right->is_total - left->is_total;
    return pm_compare_falling(last_measured(left), last_measured(right));
}

PmTable *pm_model_curves(const PmModelPlan *plan, const GArray *all_modelled)
{
    bool with_events = plan->study->all_series->len == 1 && plan->study->selection->value != PM_CALLS &&
                       metric_of(plan)->direction != PM_HIGHER_IS_BETTER;
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    for (size_t i = 0; i < all_modelled->len; i++)
        if (modelled_at(all_modelled, i)->fit && (with_events || modelled_at(all_modelled, i)->is_total))
            g_ptr_array_add(drawn, (void *)modelled_at(all_modelled, i));
    g_ptr_array_sort(drawn, total_then_largest);

    PmTable *table = start_table(plan, "curves");
    pm_table_columns(table, PM_TEXT, "formula,part");
    pm_table_columns(table, PM_NUMBER, "poor,cores,time,low,high");
    table->value_label = pm_metric_in_seconds(metric_of(plan)) ? "seconds" : pm_metric_label(metric_of(plan));
    for (size_t i = 0; i < MIN(drawn->len, with_events ? 1 + MOST_EVENT_CURVES : MOST_CURVES); i++)
        add_curve(table, plan, drawn->pdata[i]);
    if (!with_events && drawn->len > MOST_CURVES)
        pm_note("the plot has the first %d of %u series; choose others with --where", MOST_CURVES,
                drawn->len);
    return table;
}
