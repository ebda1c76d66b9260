/* From a study's runs to the points that are modelled. */
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/scaling/model_tables.h"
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

/* How many points come before an event sets in, as waiting does on the second rank: it is absent there, or
 * rises from there faster than any law. */
static unsigned points_before_onset(const double *x, const PmSample *y, unsigned n)
{
    unsigned first = 0;
    while (first < n && !(y[first].mean > 0))
        first++;
    return first + (first + 1 < n && y[first + 1].mean > 4 * pow(x[first + 1] / x[first], 4) * y[first].mean);
}

static bool all_positive(const GArray *samples)
{
    for (size_t i = 0; i < samples->len; i++)
        if (!(g_array_index(samples, PmSample, i).mean > 0))
            return false;
    return true;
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

/* A NULL event is the run time. */
static PmModelled model_of(const PmModelPlan *plan, const PmSeries *series, const char *event)
{
    PmModelled modelled = {.series = series,
                           .event = event ? event : "total",
                           .is_total = !event,
                           .axis = axis_of(plan, series),
                           .x = g_array_new(false, false, sizeof(double)),
                           .y = g_array_new(false, false, sizeof(PmSample))};
    if (event && strcmp(event, "total") == 0)
        modelled.event = "total (event)";
    GArray *x = modelled.x, *y = modelled.y;
    for (size_t p = 0; p < series->points->len; p++) {
        const PmPoint *point = series->points->pdata[p];
        PmSample sample = event ? event_at(&plan->study->measure, point, event) : point->cost;
        g_array_append_val(x, point->count);
        g_array_append_val(y, sample);
    }
    unsigned early = event ? points_before_onset((void *)x->data, (void *)y->data, x->len) : 0;
    g_array_remove_range(x, 0, early);
    g_array_remove_range(y, 0, early);
    if (x->len >= PM_FEWEST_POINTS && all_positive(y))
        modelled.model = pm_model_fit((void *)x->data, (void *)y->data, x->len, modelled.axis);
    if (modelled.model)
        modelled.fit = choose(modelled.model, plan->family);
    return modelled;
}

/* Why a run time has no model. */
static char *obstacle(const PmModelPlan *plan, const PmModelled *total)
{
    const char *subject = pm_series_subject(total->series);
    unsigned n = total->x->len;
    if (n < PM_FEWEST_POINTS)
        return g_strdup_printf("%s has runs at %u count%s; a model needs %d, and %d to be trusted", subject,
                               n, pm_plural(n), PM_FEWEST_POINTS, PM_ENOUGH_POINTS);
    if (!total->model)
        return g_strdup_printf("%s has numbers too extreme to fit; give them in other units", subject);
    return g_strdup_printf("%s does not follow --law %s; leave --law out", subject,
                           pm_law_name(plan->family));
}

static void remark_on_total(const PmModelPlan *plan, const PmModelled *total)
{
    const char *subject = pm_series_subject(total->series);
    if (!total->fit) {
        g_autofree char *why = obstacle(plan, total);
        pm_warn("%s", why);
        return;
    }
    if (total->x->len < PM_ENOUGH_POINTS)
        pm_warn("%s has only %u counts, too few to tell the laws apart; measure %d or more", subject,
                total->x->len, PM_ENOUGH_POINTS);
    if (total->fit->error > PM_POOR_ERROR)
        pm_warn("the model of %s misses its run times by %.0f%%; trust low and high rather than the formula",
                subject, 100 * total->fit->error);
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
        else if (modelled->x->len < modelled->series->points->len)
            g_ptr_array_add(late, (void *)modelled->event);
        if (!modelled->is_total && modelled->fit && modelled->fit->error > PM_POOR_ERROR)
            g_ptr_array_add(poor, (void *)modelled->event);
    }
    note_events(late, "fitted only from the count where they set in (the column from)");
    note_events(poor, "errors over 20%, so trust low and high rather than the formula");
    note_events(scarce, "no model for events that vanish, or occur at fewer than 3 counts");
    note_events(lawless, "no model for events that do not follow --law");
}

GArray *pm_model_study(const PmModelPlan *plan, GError **error)
{
    if (!pm_study_check_sizes(plan->study, error))
        return NULL;
    g_autoptr(GArray) all_modelled = g_array_new(false, false, sizeof(PmModelled));
    g_array_set_clear_func(all_modelled, clear_modelled);
    g_autoptr(GPtrArray) events =
        plan->with_events ? pm_scaling_large_events(plan->study) : g_ptr_array_new();
    bool any = false;
    for (size_t s = 0; s < plan->study->all_series->len; s++) {
        const PmSeries *series = plan->study->all_series->pdata[s];
        PmModelled total = model_of(plan, series, NULL);
        g_array_append_val(all_modelled, total);
        any |= total.fit != NULL;
        for (size_t e = 0; total.fit && e < events->len; e++) {
            PmModelled event = model_of(plan, series, events->pdata[e]);
            g_array_append_val(all_modelled, event);
        }
    }
    if (!any) {
        g_autofree char *why = obstacle(plan, &g_array_index(all_modelled, PmModelled, 0));
        pm_fail(error, "%s", why);
        return NULL;
    }
    remark(plan, all_modelled);
    return g_steal_pointer(&all_modelled);
}
