#include "mining/describe/scatter.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/columns.h"
#include "core/view/spread.h"
#include "stats/threads/summary.h"

bool pm_axis_of_event(const PmView *view, size_t event, PmAxis *axis, GError **error)
{
    g_autoptr(PmMatrix) column = pm_view_copy_events(view, &event, 1, error);
    if (column)
        *axis = (PmAxis){pm_intern(view->events[event].name), view->metric->name,
                         pm_quantity_label(view->metric, view->selection->value),
                         pm_matrix_whole_column(column, 0)};
    return column != NULL;
}

PmAxis pm_axis_of_threads(const PmView *view)
{
    const PmMetric *metric = view->metric;
    g_autofree char *quantity = g_strconcat(metric->name, !pm_metric_in_seconds(metric) ? "" : " (s)", NULL);
    PmMatrix times = {view->thread_times, view->trial->share, 1};
    return (PmAxis){NULL, metric->name, pm_intern(quantity), pm_matrix_whole_column(&times, 0)};
}

size_t pm_widest_events(const PmView *view, size_t *events)
{
    g_autofree PmSpread *spreads = pm_view_spreads(view, view->selection->value);
    bool by_deviation = pm_metric_adds_up(view->metric) && view->selection->value == PM_EXCLUSIVE;
    g_autofree double *widths = by_deviation ? pm_view_deviations(view) : g_new(double, view->n_events + 1);
    size_t count = 0;
    for (size_t e = 0; e < view->n_events; e++) {
        if (!(spreads[e].max > spreads[e].min))
            widths[e] = 0;
        else if (!by_deviation)
            widths[e] = view->events[e].cost;
        count += widths[e] > 0;
    }
    count = MIN(count, PM_MOST_AXES);
    gsl_sort_largest_index(events, count, widths, 1, view->n_events);
    return count;
}

/* Named after what tells the axes apart. */
static PmColumn column_of(const PmAxis *axes, size_t count, size_t index)
{
    bool one_event = true, one_metric = true;
    for (size_t i = 1; i < count; i++) {
        one_event &= axes[i].event == axes[0].event;
        one_metric &= axes[i].metric == axes[0].metric;
    }
    if (one_event || one_metric)
        return (PmColumn){one_event ? axes[index].metric : axes[index].event, PM_NUMBER,
                          .named_after_event = !one_event};
    g_autofree char *both = g_strdup_printf("%s: %s", axes[index].event, axes[index].metric);
    return (PmColumn){pm_intern(both), .type = PM_NUMBER};
}

PmTable *pm_points_table(const PmTrial *trial, const PmAxis *axes, size_t count, const uint32_t *labels)
{
    PmTable *table = pm_table_new("points");
    pm_table_columns(table, PM_NUMBER, "rank,thread,cluster");
    table->plot_data = pm_table_new("axes");
    pm_table_columns(table->plot_data, PM_EVENT, "event");
    pm_table_columns(table->plot_data, PM_TEXT, "quantity");
    for (size_t i = 0; i < count; i++) {
        pm_table_add_column(table, column_of(axes, count, i));
        pm_table_text(table->plot_data, axes[i].event);
        pm_table_text(table->plot_data, axes[i].quantity);
        size_t gaps = 0;
        for (size_t t = 0; t < trial->share.total; t++)
            gaps += isnan(axes[i].values[t]) != 0;
        if (gaps)
            pm_note("axis %zu has no value on %zu thread%s, which its panels leave out", i + 1, gaps,
                    pm_plural(gaps));
    }
    for (size_t t = 0; t < trial->share.total; t++) {
        pm_table_put_thread(table, trial, t);
        pm_table_put(table, labels[t] + 1);
        for (size_t i = 0; i < count; i++)
            pm_table_put(table, axes[i].values[t]);
    }
    return table;
}
