#include "core/view/view.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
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
        pm_view_apply_statistics(view, map);
    return g_steal_pointer(&view);
}

void pm_view_free(PmView *view)
{
    g_clear_pointer(&view->merged, pm_values_free);
    g_clear_pointer(&view->derivation, pm_derivation_free);
    g_free(view->events);
    g_free(view->thread_times);
    g_free(view->column_of);
    g_free(view);
}

void pm_view_explain_order(const PmView *view)
{
    if (!pm_metric_adds_up(view->metric))
        pm_note("%s does not add up, so the largest events and their percent are those by %s",
                view->metric->name, pm_trial_metric(view->trial, view->derivation->formula->main)->name);
}

bool pm_view_limit(PmView *view, size_t default_top)
{
    size_t before = view->n_events;
    size_t top = pm_selection_limits_events(view->selection) ? view->selection->top : default_top;
    if (top)
        view->n_events = MIN(view->n_events, top);
    while (view->n_events && view->events[view->n_events - 1].percent < view->selection->min_percent)
        view->n_events--;
    if (view->n_events < before)
        pm_view_explain_order(view);
    return isnan(view->largest_unstored) ||
           (top && view->n_events == top && view->events[top - 1].cost > view->largest_unstored) ||
           (view->mean_cost > 0 &&
            100 * view->largest_unstored / view->mean_cost < view->selection->min_percent);
}

void pm_view_keep(PmView *view, const size_t *events, size_t count)
{
    g_autofree PmEventSummary *all = view->events;
    for (size_t i = 0; i < view->n_events; i++)
        view->column_of[all[i].source] = PM_NO_EVENT;
    view->events = g_new(PmEventSummary, count + 1);
    view->n_events = count;
    for (uint32_t i = 0; i < count; i++) {
        view->events[i] = all[events[i]];
        view->column_of[view->events[i].source] = i;
    }
}

double pm_view_absent_value(const PmView *view)
{
    return view->derivation ? view->derivation->if_absent : 0;
}

const char *pm_quantity_label(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    g_autofree char *label = g_strdup_printf("%s %s%s", field == PM_INCLUSIVE ? "inclusive" : "exclusive",
                                             metric->kind == PM_METRIC_WALL_TIME ? "time" : metric->name,
                                             metric->kind == PM_METRIC_COUNTER ? "" : " (s)");
    return pm_intern(label);
}

const char *pm_quantity_unit(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    return metric->kind == PM_METRIC_COUNTER ? metric->name : "s";
}
