#include "stats/scaling/model_tables.h"
#include "stats/scaling/cost.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "stats/scaling/model_parts.h"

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

static void start_row(PmTable *table, const char *series, const PmModelled *modelled)
{
    pm_table_text(table, series);
    pm_table_text(table, modelled->event);
}

/* One parameter is p or n. Several go by their keys, with _ for whatever could be read as arithmetic. */
static const char *variable_of(const PmModelPlan *plan, size_t parameter)
{
    if (pm_plan_parameters(plan) == 1)
        return plan->of_size ? "n" : "p";
    g_autofree char *name = g_strdup(pm_plan_key(plan, parameter));
    for (char *at = name; *at; at++)
        if (!g_ascii_isalnum(*at) && (unsigned char)*at < 0x80)
            *at = '_';
    return pm_phrase("%s%s", g_ascii_isdigit(*name) ? "_" : "", name);
}

/* The laws are those of a cost, so a rate has the inverse of one. */
static char *formula_of(const PmModelPlan *plan, const PmModelled *modelled, const PmFit *fit)
{
    const char *variables[PM_MOST_PARAMETERS] = {0};
    for (size_t p = 0; p < pm_plan_parameters(plan); p++)
        variables[p] = variable_of(plan, p);
    g_autofree char *law = pm_law_formula(&fit->law, variables, modelled->model->domain.smallest);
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
    start_row(table, modelled->name, modelled);
    pm_table_text(table, fit ? pm_law_name(fit->law.family) : NULL);
    pm_table_text(table, formula);
    if (!fit) {
        pm_table_put(table, NAN, NAN, NAN, NAN, NAN);
        return;
    }
    const PmDomain *domain = &modelled->model->domain;
    double from = domain->smallest.of[0];
    bool single = domain->n_parameters == 1;
    pm_table_put(table, fit->error < PM_LEAST_ERROR ? 0 : fit->error,
                 single ? pm_law_serial_fraction(&fit->law, domain->axes[0]) : NAN,
                 single ? pm_law_peak(&fit->law, domain->axes[0], from, domain->largest.of[0]) : NAN,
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

static int by_series_and_count(const void *a, const void *b)
{
    for (size_t i = 1; i <= PM_MOST_PARAMETERS; i++) {
        size_t p = i % PM_MOST_PARAMETERS;
        double left = ((const PmPlace *)a)->of[p], right = ((const PmPlace *)b)->of[p];
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

static void sort_distinct(GArray *places)
{
    g_array_sort(places, by_series_and_count);
    for (unsigned i = places->len; i-- > 1;)
        if (!by_series_and_count(&g_array_index(places, PmPlace, i), &g_array_index(places, PmPlace, i - 1)))
            g_array_remove_index(places, i);
}

/* A further parameter that is left open has its largest value. A count that is left open is each of those
 * to predict, which also go with every other place. */
static GArray *places_to_predict(const PmModelPlan *plan, const PmModelled *modelled)
{
    GArray *places = g_array_new(false, false, sizeof(PmPlace));
    const double usual[] = {2 * modelled->largest.of[0], 4 * modelled->largest.of[0]};
    for (size_t i = 0; i < (plan->places ? plan->places->len : 1); i++) {
        PmPlace place = plan->places ? g_array_index(plan->places, PmPlace, i) : (PmPlace){{0}};
        for (size_t p = 1; p < PM_MOST_PARAMETERS; p++)
            place.of[p] = place.of[p] > 0 ? place.of[p] : modelled->largest.of[p];
        if (place.of[0] > 0)
            g_array_append_val(places, place);
        size_t counts = plan->counts ? plan->counts->len : place.of[0] > 0 ? 0 : G_N_ELEMENTS(usual);
        for (size_t c = 0; c < counts; c++) {
            place.of[0] = plan->counts ? g_array_index(plan->counts, double, c) : usual[c];
            g_array_append_val(places, place);
        }
    }
    sort_distinct(places);
    return places;
}

/* The series that a run there would be in, such as "size=64000;gcc". Interned. */
static const char *series_at(const PmModelPlan *plan, const PmModelled *modelled, PmPlace place)
{
    const char *name = modelled->name;
    for (size_t p = pm_plan_parameters(plan); p-- > 1;)
        name = pm_phrase("%s=%.15g%s%s", pm_plan_key(plan, p), place.of[p], *name ? ";" : "", name);
    return name;
}

static const PmMetric *metric_of(const PmModelPlan *plan)
{
    return &plan->study->measure;
}

/* In the unit of the measure. */
static PmPrediction predict(const PmModelPlan *plan, const PmModelled *modelled, PmPlace place, PmWhole whole)
{
    PmPrediction cost = modelled->is_total ? whole.cost : pm_predict_part(plan, modelled, place, whole);
    return metric_of(plan)->direction == PM_HIGHER_IS_BETTER
               ? (PmPrediction){1 / cost.value, 1 / cost.high, 1 / cost.low}
               : cost;
}

static void add_predictions(PmTable *table, const PmModelPlan *plan, const PmModelled *total)
{
    bool is_time = pm_study_has_time(plan->study) && !plan->study->measured_by;
    g_autoptr(GArray) places = places_to_predict(plan, total);
    g_autofree PmWhole *wholes = g_new(PmWhole, places->len);
    for (size_t i = 0; i < places->len; i++)
        wholes[i] = pm_predict_whole(plan, total, g_array_index(places, PmPlace, i));
    for (const PmModelled *modelled = total; modelled <= total + total->n_events; modelled++) {
        for (size_t i = 0; i < places->len; i++) {
            PmPlace place = g_array_index(places, PmPlace, i);
            PmPrediction prediction = predict(plan, modelled, place, wholes[i]);
            start_row(table, series_at(plan, modelled, place), modelled);
            pm_table_put(table, place.of[0], is_time ? prediction.value : NAN, prediction.low,
                         prediction.high);
            pm_scaling_put_value(
                table, modelled->series, prediction.value,
                modelled->is_total || plan->study->selection->value != PM_CALLS ? metric_of(plan)->unit
                                                                                : "calls",
                is_time && (modelled->is_total || plan->study->selection->value != PM_CALLS)
                    ? pm_core_hours_at(plan->study, modelled->series, place.of[0], prediction.value)
                    : NAN);
            if (modelled->fit && isnan(prediction.value))
                pm_note("some laws do not hold at %.15g, outside their measurements; those cells are empty",
                        place.of[0]);
        }
    }
}

PmTable *pm_predictions_table(const PmModelPlan *plan, const GArray *all_modelled)
{
    PmTable *table = start_table(plan, "predictions");
    pm_table_columns(table, PM_NUMBER, "cores,time,low,high");
    pm_scaling_value_columns(table, plan->study);
    pm_table_set_unit(table, "low,high", metric_of(plan)->unit);
    table->count_label = plan->study->count_label;
    table->pivot = plan->with_events ? (PmPivot){"series,cores", "event", "value"}
                                     : (PmPivot){"cores", "series", "value"};
    for (size_t i = 0; i < all_modelled->len; i += 1 + modelled_at(all_modelled, i)->n_events)
        add_predictions(table, plan, modelled_at(all_modelled, i));
    return table;
}

/* "total of gcc at 128". Interned. */
static const char *total_at(const PmModelPlan *plan, const PmModelled *total, PmPlace place)
{
    const char *series = series_at(plan, total, place);
    return pm_phrase("total%s%s at %.15g", *series ? " of " : "", series, place.of[0]);
}

void pm_note_hidden_growth(const PmModelPlan *plan, const GArray *all_modelled)
{
    for (size_t i = 0; i < all_modelled->len; i += 1 + modelled_at(all_modelled, i)->n_events) {
        const PmModelled *total = modelled_at(all_modelled, i);
        g_autoptr(GArray) places = places_to_predict(plan, total);
        for (size_t p = places->len; total->n_events && p-- > 0;) {
            PmWhole whole = pm_predict_whole(plan, total, g_array_index(places, PmPlace, p));
            if (!whole.growing || whole.cost.value < 1.001 * whole.by_own_law)
                continue;
            pm_note("%s is what its events come to, not the %.4g of its own law; %s grows most",
                    total_at(plan, total, g_array_index(places, PmPlace, p)), whole.by_own_law,
                    pm_short(whole.growing->event));
            break;
        }
    }
}

void pm_note_predictions(const PmModelPlan *plan, const GArray *all_modelled)
{
    for (size_t i = 0; i < all_modelled->len; i += 1 + modelled_at(all_modelled, i)->n_events) {
        const PmModelled *total = modelled_at(all_modelled, i);
        g_autoptr(GArray) places = places_to_predict(plan, total);
        for (size_t p = 0; p < places->len; p++) {
            PmPlace place = g_array_index(places, PmPlace, p);
            PmPrediction prediction = predict(plan, total, place, pm_predict_whole(plan, total, place));
            if (!isnan(prediction.low + prediction.high))
                pm_note("%s: %.4g, from %.4g to %.4g", total_at(plan, total, place), prediction.value,
                        prediction.low, prediction.high);
        }
    }
    pm_note("--show predictions has the predictions as a table");
}

/* A law along the count, with the further parameters held at their values in `slice`. */
typedef struct {
    const PmModelled *modelled, *total;
    PmPlace slice;
    const char *caption;
} Curve;

static bool lies_on(Curve curve, PmPlace place)
{
    return place.of[1] == curve.slice.of[1] && place.of[2] == curve.slice.of[2];
}

static void add_curve_row(PmTable *table, const PmModelPlan *plan, Curve curve, const char *part,
                          double count, double measured)
{
    const PmModelled *modelled = curve.modelled;
    PmPlace place = curve.slice;
    place.of[0] = count;
    PmPrediction at = isnan(measured)
                          ? predict(plan, modelled, place, pm_predict_whole(plan, curve.total, place))
                          : (PmPrediction){pm_metric_cost(metric_of(plan), measured), NAN, NAN};
    start_row(table, series_at(plan, modelled, place), modelled);
    pm_table_text(table, curve.caption);
    pm_table_text(table, part);
    pm_table_put(table, !modelled->is_total && modelled->fit->error > PM_POOR_ERROR, count, at.value, at.low,
                 at.high);
}

/* One law of several parameters is too long to stand beside each of its curves. */
static const char *caption_of(const PmModelPlan *plan, const PmModelled *modelled, PmPlace farthest)
{
    if (pm_plan_parameters(plan) > 1)
        return NULL;
    g_autofree char *formula = formula_of(plan, modelled, modelled->fit);
    bool raised = modelled->is_total && pm_predict_whole(plan, modelled, farthest).growing;
    return pm_phrase("%s%s", formula, raised ? ", or the sum of its events" : "");
}

static void add_curve(PmTable *table, const PmModelPlan *plan, Curve curve)
{
    const PmModelled *modelled = curve.modelled;
    double first = modelled->model->domain.smallest.of[0], last = modelled->model->domain.largest.of[0];
    g_autoptr(GArray) places = places_to_predict(plan, modelled);
    curve.caption = caption_of(plan, modelled, g_array_index(places, PmPlace, places->len - 1));
    for (size_t i = 0; i < modelled->x->len; i++)
        if (lies_on(curve, g_array_index(modelled->x, PmPlace, i)))
            add_curve_row(table, plan, curve, "measured", g_array_index(modelled->x, PmPlace, i).of[0],
                          g_array_index(modelled->y, PmSample, i).mean);
    for (size_t i = 0; i < places->len; i++) {
        PmPlace place = g_array_index(places, PmPlace, i);
        first = fmin(first, place.of[0]);
        last = fmax(last, place.of[0]);
        if (lies_on(curve, place))
            add_curve_row(table, plan, curve, "predicted", place.of[0], NAN);
    }
    for (size_t i = 0; i <= LINE_STEPS; i++)
        add_curve_row(table, plan, curve, "line", first * pow(last / first, (double)i / LINE_STEPS), NAN);
}

/* A curve for each slice in which there is a prediction, and then for those with measurements, the largest
 * first. */
static void list_slices(GArray *curves, const PmModelPlan *plan, const PmModelled *total)
{
    g_autoptr(GArray) places = places_to_predict(plan, total);
    for (size_t i = total->x->len; i-- > 0;)
        g_array_append_val(places, g_array_index(total->x, PmPlace, i));
    for (size_t i = 0, first = curves->len; i < places->len; i++) {
        bool known = false;
        for (size_t c = first; c < curves->len; c++)
            known |= lies_on(g_array_index(curves, Curve, c), g_array_index(places, PmPlace, i));
        if (!known)
            g_array_append_vals(curves, &(Curve){total, total, g_array_index(places, PmPlace, i), NULL}, 1);
    }
}

static int total_then_largest(const void *a, const void *b)
{
    const PmModelled *left = ((const Curve *)a)->modelled, *right = ((const Curve *)b)->modelled;
    if (left->is_total || right->is_total)
        return right->is_total - left->is_total;
    return pm_compare_falling(last_measured(left), last_measured(right));
}

PmTable *pm_model_curves(const PmModelPlan *plan, const GArray *all_modelled)
{
    bool with_events = plan->study->all_series->len == 1 && plan->study->selection->value != PM_CALLS &&
                       metric_of(plan)->direction != PM_HIGHER_IS_BETTER;
    g_autoptr(GArray) curves = g_array_new(false, false, sizeof(Curve));
    for (size_t i = 0; i < all_modelled->len; i++) {
        const PmModelled *modelled = modelled_at(all_modelled, i);
        if (modelled->fit && modelled->is_total)
            list_slices(curves, plan, modelled);
        else if (modelled->fit && with_events)
            g_array_append_vals(curves, &(Curve){.modelled = modelled, .total = modelled_at(all_modelled, 0)},
                                1);
    }
    g_array_sort(curves, total_then_largest);

    PmTable *table = start_table(plan, "curves");
    pm_table_columns(table, PM_TEXT, "formula,part");
    pm_table_columns(table, PM_NUMBER, "poor,cores,time,low,high");
    table->value_label = pm_metric_in_seconds(metric_of(plan)) ? "seconds" : pm_metric_label(metric_of(plan));
    if (pm_plan_parameters(plan) > 1)
        table->series_label = NULL;
    for (size_t i = 0; i < MIN(curves->len, with_events ? 1 + MOST_EVENT_CURVES : MOST_CURVES); i++)
        add_curve(table, plan, g_array_index(curves, Curve, i));
    if (!with_events && curves->len > MOST_CURVES)
        pm_note("the plot has the first %d of %u series; choose others with --where", MOST_CURVES,
                curves->len);
    return table;
}
