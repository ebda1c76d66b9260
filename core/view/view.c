#include "core/view/view.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/rank_summary.h"

static bool has_only_means(const PmView *view)
{
    for (uint32_t i = 0; i < pm_events_count(view->trial->events); i++)
        if (!isnan(pm_extremes_of(view->metric->values, i).inclusive_max))
            return false;
    return true;
}

void pm_view_explain_time(const PmView *view)
{
    if (!view->lacks_slowest)
        return;
    const char *cause = view->selection->excluded->len ? "--exclude" : view->derivation ? "a formula" : NULL;
    if (cause)
        pm_note("with %s, statistics over ranks do not tell the slowest one, so a run's time is the mean",
                cause);
    else if (has_only_means(view))
        pm_note("only means over ranks were recorded, so a run's time is the mean");
    else
        pm_note("%s does not tell the slowest rank, so a run's time is the mean", view->trial->origin);
}

bool pm_summary_overlaps(const PmView *view, const PmEventSummary *event)
{
    return view->trial->detail == PM_DETAIL_STATISTICS && event->mean[PM_EXCLUSIVE] == 0 && event->groups &&
           strstr(event->groups, PM_OVERLAPPING_GROUP);
}

void pm_view_explain_order(const PmView *view)
{
    if (!pm_metric_adds_up(view->metric))
        pm_note("%s does not add up, so the largest events and their percent are those by %s",
                view->metric->name, view->ranked_by->name);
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

const char *pm_quantity_label(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    g_autofree char *label = g_strdup_printf("%s %s%s", field == PM_INCLUSIVE ? "inclusive" : "exclusive",
                                             metric->kind == PM_METRIC_WALL_TIME ? "time" : metric->name,
                                             !pm_metric_in_seconds(metric) ? "" : " (s)");
    return pm_intern(label);
}

const char *pm_amount(const PmMetric *metric, double amount)
{
    return pm_phrase("%s %s", pm_figure(amount), pm_quantity_unit(metric, PM_EXCLUSIVE));
}

const char *pm_quantity_unit(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    return *metric->unit ? metric->unit : metric->name;
}
