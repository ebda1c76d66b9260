#include "core/view/view_build.h"

#include <math.h>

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
    PmFields needed = PM_FIELD(selection->value) | (selection->region ? PM_FIELD(PM_INCLUSIVE) : 0);
    if (needed & ~trial->fields)
        return pm_fail(error, "%s: has no %s; leave out --value and --region", trial->origin,
                       needed & ~trial->fields & PM_FIELD(PM_CALLS) ? "call counts" : "inclusive values");
    bool named = selection->metric && g_ascii_strcasecmp(selection->metric, view->metric->name) == 0;
    if (!named && view->metric->kind != PM_METRIC_WALL_TIME)
        pm_note("no wall-clock time was measured; using %s", view->metric->name);
    return true;
}

/* Makes the region the only event in a thread's time. */
static bool narrow_to_region(const PmView *view, PmPattern *region, PmEventTarget *targets, GError **error)
{
    const PmEvents *events = view->trial->events;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < pm_events_count(events); i++)
        if (pm_events_at(events, i)->kind == PM_KIND_FLAT)
            g_ptr_array_add(names, (void *)pm_events_at(events, i)->name);
    size_t picked;
    if (!pm_pattern_pick(region, names, view->trial->origin, &picked, error))
        return false;
    for (size_t i = 0; i < pm_events_count(events); i++)
        targets[i].in_thread_time = pm_events_at(events, i)->name == names->pdata[picked];
    if (view->selection->excluded->len)
        pm_warn("--exclude drops events from tables, but cannot take them out of a region's inclusive time");
    return true;
}

static double slowest_time(const PmView *view, const PmValues *measured, const PmEventMap *map)
{
    for (uint32_t i = 0; view->selection->region && i < pm_events_count(view->trial->events); i++)
        if (map->targets[i].in_thread_time)
            return pm_extremes_of(measured, i).inclusive_max;
    return measured && measured->extremes && !view->selection->excluded->len ? measured->slowest : NAN;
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
    double slowest = slowest_time(view, measured, map);
    view->lacks_slowest = isnan(slowest);
    view->run_time = view->lacks_slowest ? view->mean_time : MAX(slowest, view->mean_time);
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
    if (!map || (selection->region && !narrow_to_region(view, selection->region, map->targets, error)))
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
