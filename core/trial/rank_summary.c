#include "core/trial/rank_summary.h"

#include <math.h>

#include "core/base/notes.h"

void pm_trial_mark_statistics(PmTrial *trial, size_t cores, size_t ranks)
{
    trial->detail = PM_DETAIL_STATISTICS;
    trial->cores = (double)cores;
    trial->all_threads = cores;
    trial->ranks = ranks;
    if (cores)
        pm_metadata_set_number(trial->metadata, "cores", (double)cores);
    if (ranks)
        pm_metadata_set_number(trial->metadata, "ranks", (double)ranks);
}

bool pm_trial_require_threads(const PmTrial *trial, const char *who, GError **error)
{
    return trial->detail != PM_DETAIL_STATISTICS ||
           pm_fail(error, "%s: has only statistics over ranks, and %s needs each rank; %s", trial->origin,
                   who, trial->remedy);
}

void pm_values_open_extremes(PmValues *values, size_t n_events)
{
    values->slowest = NAN;
    values->extremes = g_new(PmExtremes, n_events + 1);
    for (size_t i = 0; i < n_events; i++)
        values->extremes[i] = (PmExtremes){NAN, NAN, NAN};
}

PmExtremes pm_extremes_of(const PmValues *values, uint32_t event)
{
    return values && values->extremes ? values->extremes[event] : (PmExtremes){NAN, NAN, NAN};
}

static double slowest_time(const PmView *view, const PmValues *measured, const PmEventMap *map)
{
    for (uint32_t i = 0; view->selection->region && i < pm_events_count(view->trial->events); i++)
        if (map->targets[i].in_thread_time)
            return pm_extremes_of(measured, i).inclusive_max;
    return measured && measured->extremes && !view->selection->excluded->len ? measured->slowest : NAN;
}

void pm_view_apply_statistics(PmView *view, const PmEventMap *map)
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
