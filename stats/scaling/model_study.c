#include "stats/scaling/model_study.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/run_events.h"
#include "stats/study/study_build.h"

static void clear_modelled(void *data)
{
    PmModelled *modelled = data;
    g_array_unref(modelled->x);
    g_array_unref(modelled->y);
    g_clear_pointer(&modelled->model, pm_model_free);
}

static PmSample event_at(const PmMetric *measure, const PmPoint *point, const char *event)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)event);
    g_autofree double *costs = pm_event_values(point->runs, names, false);
    for (size_t r = 0; r < point->runs->len; r++) {
        const PmRunSummary *run = point->runs->pdata[r];
        costs[r] =
            run->metric.name == measure->name ? pm_metric_cost(measure, costs[r]) : costs[r] / run->work;
    }
    return pm_sample_of(costs, point->runs->len);
}

/* A law that is asked for says how the problem scales. */
static PmAxis axis_of(const PmModelPlan *plan, const PmSeries *series)
{
    if (plan->of_size)
        return PM_AXIS_SIZE;
    bool is_level = pm_series_stays_level(series) && !pm_is_law_of_workers(plan->family);
    return is_level ? PM_AXIS_WEAK : PM_AXIS_STRONG;
}

/* Leaves out the points before an event sets in, as waiting does on the second rank: it is absent at every
 * point up to some value of a parameter. Returns whether there were any. */
static bool drop_before_onset(PmModelled *modelled)
{
    PmPlace onset = {{INFINITY, INFINITY, INFINITY}};
    const PmPlace *x = (void *)modelled->x->data;
    const PmSample *y = (void *)modelled->y->data;
    unsigned n = modelled->x->len;
    for (size_t i = 0; i < n; i++)
        for (size_t p = 0; y[i].mean > 0 && p < PM_MOST_PARAMETERS; p++)
            onset.of[p] = fmin(onset.of[p], x[i].of[p]);
    for (unsigned i = n; i-- > 0;) {
        if (x[i].of[0] < onset.of[0] || x[i].of[1] < onset.of[1] || x[i].of[2] < onset.of[2]) {
            g_array_remove_index(modelled->x, i);
            g_array_remove_index(modelled->y, i);
        }
    }
    return modelled->x->len < n;
}

/* An event that is all but absent at the first count rises from there faster than 4 x^4, and then does not
 * keep that up as a steep law would. */
static bool starts_with_leap(const PmPlace *x, const PmSample *y, size_t n)
{
    if (n < 2 || y[1].mean <= 4 * pow(x[1].of[0] / x[0].of[0], 4) * y[0].mean)
        return false;
    return n < 3 || y[2].mean < pow(x[2].of[0] / x[1].of[0], 4) * y[1].mean;
}

static void drop_first_count_of_leap(PmModelled *modelled)
{
    const PmPlace *x = (void *)modelled->x->data;
    size_t last = modelled->x->len;
    /* Of several series the last has the largest values, and so the clearest leap. */
    while (last > 1 && x[last - 2].of[0] < x[last - 1].of[0] && x[last - 2].of[1] == x[last - 1].of[1] &&
           x[last - 2].of[2] == x[last - 1].of[2])
        last--;
    if (!last-- ||
        !starts_with_leap(x + last, &g_array_index(modelled->y, PmSample, last), modelled->x->len - last))
        return;
    for (size_t i = 0; i < modelled->x->len; i++)
        if (x[i].of[0] <= x[last].of[0])
            g_array_index(modelled->y, PmSample, i).mean = 0;
    modelled->is_late = drop_before_onset(modelled);
}

static bool all_positive(const GArray *samples)
{
    for (size_t i = 0; i < samples->len; i++)
        if (!(g_array_index(samples, PmSample, i).mean > 0))
            return false;
    return true;
}

static size_t distinct_values(const GArray *places, size_t parameter)
{
    g_autoptr(GHashTable) met = g_hash_table_new(g_double_hash, g_double_equal);
    for (size_t i = 0; i < places->len; i++)
        g_hash_table_add(met, &g_array_index(places, PmPlace, i).of[parameter]);
    return g_hash_table_size(met);
}

/* True if one parameter is nearly a product of powers of the others, as the size is in a weak study. */
static bool move_together(const GArray *places, size_t parameters)
{
    double products[PM_MOST_PARAMETERS * PM_MOST_PARAMETERS] = {0}, scale = 1;
    const PmPlace *x = (void *)places->data;
    for (size_t i = 0; i < places->len; i++)
        for (size_t a = 0; a < parameters; a++)
            for (size_t b = 0; b < parameters; b++)
                products[a * parameters + b] += log(x[i].of[a] / x[0].of[a]) * log(x[i].of[b] / x[0].of[b]);
    for (size_t a = 0; a < parameters; a++)
        scale *= products[a * parameters + a];
    gsl_matrix_view matrix = gsl_matrix_view_array(products, parameters, parameters);
    size_t order[PM_MOST_PARAMETERS];
    int sign;
    gsl_linalg_LU_decomp(&matrix.matrix, &(gsl_permutation){parameters, order}, &sign);
    return gsl_linalg_LU_det(&matrix.matrix, sign) < 1e-3 * scale;
}

static const char *subject_of(const PmModelled *modelled)
{
    return *modelled->name ? pm_phrase("the series '%s'", modelled->name) : "the input";
}

/* What the points lack for a model, or NULL. Interned. */
static const char *lack_of(const PmModelPlan *plan, const PmModelled *modelled)
{
    size_t parameters = pm_plan_parameters(plan), n = modelled->x->len;
    if (parameters == 1 && n < PM_FEWEST_POINTS)
        return pm_phrase("%s has runs at %zu count%s; a model needs %d, and %d to be trusted",
                         subject_of(modelled), n, pm_plural(n), PM_FEWEST_POINTS, PM_ENOUGH_POINTS);
    for (size_t p = 0; p < parameters; p++) {
        size_t values = distinct_values(modelled->x, p);
        if (values < PM_FEWEST_POINTS)
            return pm_phrase(
                "%s has %zu value%s of '%s', and a model needs %d; measure more, or name it with "
                "--series instead of --by",
                subject_of(modelled), values, pm_plural(values), pm_plan_key(plan, p), PM_FEWEST_POINTS);
    }
    if (parameters > 1 && (n <= 2 * parameters || move_together(modelled->x, parameters)))
        return pm_phrase("%s does not show what each parameter does by itself; vary one at a time, or give "
                         "--by once",
                         subject_of(modelled));
    return NULL;
}

/* A law that was asked for may fit poorly, but not more poorly than a constant does. */
static const PmFit *choose(const PmModel *model, PmLawFamily family)
{
    if (family == PM_LAW_FAMILIES)
        return pm_model_best(model);
    const PmFit *fit = pm_model_best_of(model, family), *constant = pm_model_best_of(model, PM_LAW_CONSTANT);
    /* Without their last term these two are Amdahl's law. */
    const PmFit *amdahl = pm_model_best_of(model, PM_LAW_AMDAHL);
    if ((family == PM_LAW_USL || family == PM_LAW_AMDAHL_COMM) && amdahl &&
        (!fit || amdahl->error < fit->error))
        fit = amdahl;
    return fit && constant && fit->error > fmax(PM_POOR_ERROR, constant->error) ? NULL : fit;
}

/* Series that differ only in the further parameters, which are their first labels. */
static bool belong_together(const PmSeries *a, const PmSeries *b, size_t further)
{
    for (size_t i = further; i < a->labels->len; i++)
        if (a->labels->pdata[i] != b->labels->pdata[i])
            return false;
    return true;
}

static const char *shared_name(const PmSeries *series, size_t further)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = further; i < series->labels->len; i++)
        if (*(const char *)series->labels->pdata[i])
            g_string_append_printf(name, "%s%s", name->len ? ";" : "",
                                   (const char *)series->labels->pdata[i]);
    return pm_intern(name->str);
}

static bool check_parameters(const PmModelPlan *plan, GError **error)
{
    for (size_t s = 0; s < plan->study->all_series->len; s++) {
        for (size_t p = 1; p < pm_plan_parameters(plan); p++) {
            const char *value = pm_study_series(plan->study, s)->labels->pdata[p - 1];
            if (!(pm_size_number(value) > 0))
                return pm_fail(
                    error,
                    "--by '%s' is '%s', which is no number above 0; for a model of each value, use "
                    "--series",
                    pm_plan_key(plan, p), value);
        }
    }
    return true;
}

static void add_points(PmModelled *modelled, const PmModelPlan *plan, const PmSeries *series,
                       const char *event)
{
    PmPlace place = {{0}};
    for (size_t p = 1; p < pm_plan_parameters(plan); p++)
        place.of[p] = pm_size_number(series->labels->pdata[p - 1]);
    for (size_t i = 0; i < series->points->len; i++) {
        const PmPoint *point = pm_series_point(series, i);
        PmSample sample = event ? event_at(&plan->study->measure, point, event) : point->cost;
        place.of[0] = point->count;
        for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
            modelled->largest.of[p] = fmax(modelled->largest.of[p], place.of[p]);
        g_array_append_val(modelled->x, place);
        g_array_append_val(modelled->y, sample);
    }
}

/* A NULL event is the run time. */
static PmModelled model_of(const PmModelPlan *plan, const PmSeries *series, const char *event)
{
    size_t parameters = pm_plan_parameters(plan);
    PmModelled modelled = {.series = series,
                           .name = shared_name(series, parameters - 1),
                           .event = event ? event : "total",
                           .is_total = !event,
                           .x = g_array_new(false, false, sizeof(PmPlace)),
                           .y = g_array_new(false, false, sizeof(PmSample))};
    if (event && strcmp(event, "total") == 0)
        modelled.event = "total (event)";
    for (size_t s = 0; s < plan->study->all_series->len; s++)
        if (belong_together(series, pm_study_series(plan->study, s), parameters - 1))
            add_points(&modelled, plan, pm_study_series(plan->study, s), event);
    if (event) {
        modelled.is_late = drop_before_onset(&modelled);
        drop_first_count_of_leap(&modelled);
    }
    if (lack_of(plan, &modelled) || !all_positive(modelled.y))
        return modelled;
    PmAxis axes[PM_MOST_PARAMETERS] = {axis_of(plan, series)};
    for (size_t p = 1; p < parameters; p++)
        axes[p] = pm_key_counts_workers(pm_key_kind(pm_plan_key(plan, p))) ? PM_AXIS_STRONG : PM_AXIS_SIZE;
    PmMeasurements measured = pm_measurements((void *)modelled.x->data, (void *)modelled.y->data,
                                              modelled.x->len, axes, parameters);
    /* Whoever names a law wants its coefficients as the textbook has them. */
    modelled.model = pm_model_fit(&measured, plan->family != PM_LAW_FAMILIES);
    if (modelled.model)
        modelled.fit = choose(modelled.model, plan->family);
    return modelled;
}

/* Why a run time has no model. Interned. */
static const char *obstacle(const PmModelPlan *plan, const PmModelled *total)
{
    const char *lack = lack_of(plan, total);
    if (lack)
        return lack;
    if (!total->model)
        return pm_phrase("%s has numbers too extreme to fit; give them in other units", subject_of(total));
    return pm_phrase("%s does not follow --law %s; leave --law out", subject_of(total),
                     pm_law_name(plan->family));
}

static void remark_on_total(const PmModelPlan *plan, const PmModelled *total)
{
    if (!total->fit) {
        pm_warn("%s", obstacle(plan, total));
        return;
    }
    for (size_t p = 0; p < pm_plan_parameters(plan); p++) {
        size_t values = distinct_values(total->x, p);
        const char *what =
            pm_plan_parameters(plan) > 1 ? pm_phrase("values of '%s'", pm_plan_key(plan, p)) : "counts";
        if (values < PM_ENOUGH_POINTS)
            pm_warn("%s has only %zu %s, too few to tell the laws apart; measure %d or more",
                    subject_of(total), values, what, PM_ENOUGH_POINTS);
    }
    if (total->fit->error > PM_POOR_ERROR)
        pm_warn("the model of %s misses its run times by %.0f%%; trust low and high rather than the formula",
                subject_of(total), 100 * total->fit->error);
}

/* Takes the names over. */
static void note_events(GPtrArray *names, const char *remark)
{
    g_auto(GStrv) brief = pm_names_shorten((const char **)names->pdata, names->len, 30);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (char **name = brief; *name; name++)
        if (!g_ptr_array_find_with_equal_func(distinct, *name, g_str_equal, NULL))
            g_ptr_array_add(distinct, *name);
    g_autofree char *list = pm_join_some(distinct, 3);
    if (distinct->len)
        pm_note("%s: %s", remark, list);
    g_ptr_array_unref(names);
}

static void remark(const PmModelPlan *plan, const GArray *all_modelled)
{
    GPtrArray *late = g_ptr_array_new(), *scarce = g_ptr_array_new(), *lawless = g_ptr_array_new();
    GPtrArray *poor = g_ptr_array_new();
    for (size_t i = 0; i < all_modelled->len; i++) {
        const PmModelled *modelled = &g_array_index(all_modelled, PmModelled, i);
        if (modelled->is_total)
            remark_on_total(plan, modelled);
        else if (!modelled->fit)
            g_ptr_array_add(modelled->model ? lawless : scarce, (void *)modelled->event);
        else if (modelled->is_late)
            g_ptr_array_add(late, (void *)modelled->event);
        if (!modelled->is_total && modelled->fit && modelled->fit->error > PM_POOR_ERROR)
            g_ptr_array_add(poor, (void *)modelled->event);
    }
    note_events(late, "fitted only from the count where they set in (the column from)");
    note_events(poor, "errors over 20%, so trust low and high rather than the formula");
    note_events(scarce, "no model for events that vanish, or occur at fewer than 3 counts");
    note_events(lawless, "no model for events that do not follow --law");
}

static bool is_modelled(const GArray *all_modelled, const PmSeries *series, size_t further)
{
    for (size_t i = 0; further && i < all_modelled->len; i++)
        if (belong_together(g_array_index(all_modelled, PmModelled, i).series, series, further))
            return true;
    return false;
}

GArray *pm_model_study(const PmModelPlan *plan, GError **error)
{
    size_t further = pm_plan_parameters(plan) - 1;
    if (!(further ? check_parameters(plan, error) : pm_study_check_sizes(plan->study, error)))
        return NULL;
    g_autoptr(GArray) all_modelled = g_array_new(false, false, sizeof(PmModelled));
    g_array_set_clear_func(all_modelled, clear_modelled);
    g_autoptr(GPtrArray) events =
        plan->with_events ? pm_scaling_large_events(plan->study) : g_ptr_array_new();
    bool any = false;
    for (size_t s = 0; s < plan->study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(plan->study, s);
        if (is_modelled(all_modelled, series, further))
            continue;
        PmModelled total = model_of(plan, series, NULL);
        total.n_events = total.fit ? events->len : 0;
        g_array_append_val(all_modelled, total);
        any |= total.fit != NULL;
        for (size_t e = 0; e < total.n_events; e++) {
            PmModelled event = model_of(plan, series, events->pdata[e]);
            g_array_append_val(all_modelled, event);
        }
    }
    if (!any) {
        pm_fail(error, "%s", obstacle(plan, &g_array_index(all_modelled, PmModelled, 0)));
        return NULL;
    }
    remark(plan, all_modelled);
    return g_steal_pointer(&all_modelled);
}
