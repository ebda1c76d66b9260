#include "store/summaries.h"

#include <math.h>
#include <string.h>

#include "core/trial/rank_summary.h"
#include "core/view/view_build.h"

static void add_row(const PmValues *values, size_t thread, bool with_sums, PmPackedSummary *summaries)
{
    const PmRow *row = pm_values_row(values, thread);
    for (size_t i = 0; i < row->count; i++) {
        PmPackedSummary *summary = &summaries[row->events[i]];
        double exclusive = row->cells[i];
        summary->min = summary->present ? MIN(summary->min, exclusive) : exclusive;
        summary->max = summary->present++ ? MAX(summary->max, exclusive) : exclusive;
    }
    for (PmField field = 0; with_sums && row->count && field < PM_FIELD_COUNT; field++) {
        const PmValues *holder = pm_values_holding(values, field);
        const double *cells = holder ? pm_row_field(holder, pm_values_row(holder, thread), field) : NULL;
        for (size_t i = 0; cells && i < row->count; i++)
            summaries[row->events[i]].sums[field] += cells[i];
    }
}

static void find_deviations(const PmValues *values, size_t n_events, PmPackedSummary *summaries)
{
    double threads = values->rows->len;
    for (size_t t = 0; t < values->rows->len; t++) {
        const PmRow *row = pm_values_row(values, t);
        for (size_t i = 0; i < row->count; i++) {
            PmPackedSummary *summary = &summaries[row->events[i]];
            summary->stddev += pow(row->cells[i] - summary->sums[PM_EXCLUSIVE] / threads, 2);
        }
    }
    for (PmPackedSummary *summary = summaries; summary < summaries + n_events; summary++) {
        double absent = threads - (double)summary->present;
        summary->min = absent > 0 ? MIN(summary->min, 0) : summary->min;
        summary->max = absent > 0 ? MAX(summary->max, 0) : summary->max;
        double squares = summary->stddev + absent * pow(summary->sums[PM_EXCLUSIVE] / threads, 2);
        summary->stddev = summary->min == summary->max ? 0 : sqrt(squares / threads);
    }
}

static PmTotals summarise(PmTrial *trial, size_t metric, PmPackedSummary *summaries)
{
    const PmValues *values = pm_trial_metric(trial, metric)->values;
    size_t n_events = pm_events_count(trial->events);
    /* The loader's own sums give the same means to the last bit. But a thread that is damaged in one metric
     * may be in the sums of another. */
    bool has_sums = values->sums && !trial->damaged->len;
    for (size_t event = 0; has_sums && event < n_events; event++)
        memcpy(summaries[event].sums, values->sums + event * PM_FIELD_COUNT, sizeof summaries->sums);
    for (size_t t = 0; t < values->rows->len; t++)
        add_row(values, t, !has_sums, summaries);
    find_deviations(values, n_events, summaries);
    for (size_t event = 0; event < n_events; event++)
        summaries[event].threads = values->rows->len;
    for (uint32_t event = 0; trial->detail == PM_DETAIL_STATISTICS && event < n_events; event++) {
        summaries[event].min = pm_extremes_of(values, event).min;
        summaries[event].max = pm_extremes_of(values, event).max;
        summaries[event].stddev = NAN;
    }

    g_autoptr(PmSelection) selection = pm_selection_new();
    selection->metric = pm_trial_metric(trial, metric)->name;
    g_autoptr(PmView) view = pm_view_new(trial, selection, NULL);
    return view ? (PmTotals){view->n_events, view->run_time, view->mean_time} : (PmTotals){0, NAN, NAN};
}

PmTotals pm_summarise_metric(PmTrial *trial, size_t metric, PmPackedSummary *summaries)
{
    if (!trial->counts.helpers && !trial->counts.streams)
        return summarise(trial, metric, summaries);
    /* A trial of this metric and one kind of thread, which borrows everything else. */
    PmMetric own = *pm_trial_metric(trial, metric);
    const PmValues *all = own.values;
    PmThreadKind kind = pm_default_kind(trial->threads, all, false);
    g_autoptr(PmValues) values = own.values = pm_values_new(all->by_thread, 0, 0);
    values->spilled = all->spilled ? pm_values_new(all->spilled->by_thread, 0, 0) : NULL;
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(PmThread));
    g_autoptr(GArray) metrics = g_array_append_vals(g_array_new(false, false, sizeof own), &own, 1);
    for (size_t t = 0; t < trial->threads->len; t++) {
        if (pm_trial_thread(trial, t)->kind != kind)
            continue;
        for (const PmValues *from = all, *to = values; from; from = from->spilled, to = to->spilled) {
            PmRow row = *pm_values_row(from, t);
            row.slab = NULL;
            g_array_append_val(to->rows, row);
        }
        g_array_append_vals(threads, pm_trial_thread(trial, t), 1);
    }
    PmTrial side = *trial;
    side.metrics = metrics;
    side.threads = threads;
    side.share = pm_row_range_whole(threads->len);
    return summarise(&side, 0, summaries);
}
