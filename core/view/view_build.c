#include "core/view/view_build.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/view/derived.h"
#include "core/view/view_steps.h"

static bool choose_formula(PmView *view, GError **error)
{
    PmFormula *formula = pm_formula_new(view->trial, view->selection->metric, error);
    if (!formula)
        return false;
    view->derivation = pm_derivation_new(formula);
    view->metric = &formula->metric;
    for (size_t i = 0; i < formula->n_operands; i++)
        formula->inputs[i] = 0;
    view->if_absent = pm_formula_evaluate(formula);
    view->ranked_by = pm_trial_metric(view->trial, formula->main);
    if (formula->uses_calls && !(view->trial->fields & PM_FIELD(PM_CALLS)))
        return pm_fail(error, "%s: has no call counts; leave calls out of --metric", view->trial->origin);
    if (view->selection->value == PM_CALLS && !pm_metric_adds_up(view->metric))
        return pm_fail_usage(error, "--value calls would show calls in place of %s; leave out one of the two",
                             view->metric->name);
    for (size_t i = 0; i < formula->text->remarks->len; i++)
        pm_note("%s", (char *)formula->text->remarks->pdata[i]);
    return true;
}

static bool choose_metric(PmView *view, GError **error)
{
    const PmTrial *trial = view->trial;
    const PmSelection *selection = view->selection;
    if (trial->detail == PM_DETAIL_RUN_TIME)
        return pm_fail(error,
                       "%s: %s has only run times, no events or threads; it serves "
                       "speedup, efficiency, model, diff and regress, without options that choose events",
                       trial->origin, pm_timing_only_source(trial->metadata));
    view->metric = pm_trial_find_metric(trial, selection->metric, selection->metric ? NULL : error);
    if (!view->metric && (!selection->metric || !choose_formula(view, error)))
        return false;
    view->values = view->metric->values;
    if (!pm_trial_check_threads(trial, error))
        return false;
    if (PM_FIELD(selection->value) & ~trial->fields)
        return pm_fail(error, "%s: has no %s; leave out --value", trial->origin,
                       selection->value == PM_CALLS ? "call counts" : "inclusive values");
    bool named = selection->metric && g_ascii_strcasecmp(selection->metric, view->metric->name) == 0;
    if (!named && trial->side == PM_SIDE_DEVICE && view->metric == pm_trial_gpu_time(trial))
        pm_note("the GPU's time is the metric %s, under the routines that launched the work",
                view->metric->name);
    else if (!named && view->metric->kind != PM_METRIC_WALL_TIME)
        pm_note("no wall-clock time was measured; using %s", view->metric->name);
    return true;
}

/* Only of the entries in the view, so that the user can leave the others out. */
static bool check_inclusive(const PmView *view, const PmEventMap *map, GError **error)
{
    const PmEvents *events = view->trial->events;
    const char *unknown = NULL;
    for (size_t i = 0; pm_level_has_inclusive(view->selection->level) && i < pm_events_count(events); i++) {
        const PmEvent *event = pm_events_at(events, i);
        if (event->inclusive_unknown && map->targets[i].entry != PM_NO_EVENT &&
            !map->targets[i].exclusive_only && (!unknown || strcmp(event->name, unknown) < 0))
            unknown = event->name;
    }
    return !unknown || view->selection->value != PM_INCLUSIVE ||
           pm_fail_unknown_inclusive(view->trial->origin, unknown, error);
}

/* Puts what the input tells in place of the spread of one row. */
static void apply_statistics(PmView *view, const PmEventMap *map)
{
    /* The extremes of a sum or a formula do not follow from those of its parts. */
    const PmValues *measured = view->derivation ? NULL : view->metric->values;
    for (PmEventSummary *event = view->events; event < view->events + view->n_events; event++) {
        PmExtremes extremes = pm_extremes_of(map->merges ? NULL : measured, event->source);
        event->min = extremes.min;
        event->max = extremes.max;
    }
    if (view->selection->mean_time || !pm_metric_adds_up(view->metric))
        return;
    double slowest =
        measured && measured->extremes && !view->selection->excluded->len ? measured->slowest : NAN;
    view->lacks_slowest = isnan(slowest);
    /* Rounded means may add up to a little more than the slowest rank's time. */
    view->run_time = slowest >= 0.99 * view->mean_time ? slowest : view->mean_time;
}

PmView *pm_view_new(PmTrial *trial, PmSelection *selection, GError **error)
{
    g_autoptr(PmView) view = g_new0(PmView, 1);
    view->trial = trial;
    view->largest_unstored = NAN;
    view->selection = selection;
    if (!choose_metric(view, error))
        return NULL;
    g_autoptr(PmEventMap) map = pm_event_map_new(trial, selection, error);
    if (!map || !check_inclusive(view, map, error))
        return NULL;
    if (view->derivation)
        pm_derive_view(view, map);
    else
        pm_view_measure(view, map);
    if (trial->detail == PM_DETAIL_STATISTICS)
        apply_statistics(view, map);
    return g_steal_pointer(&view);
}

void pm_view_free(PmView *view)
{
    g_clear_pointer(&view->derivation, pm_derivation_free);
    pm_view_free_measured(view);
}
