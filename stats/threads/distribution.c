#include "stats/threads/distribution.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/view/columns.h"

enum {
    FEWEST_BINS = 10,
    MOST_BINS = 60,
    LONGEST_LIST = 200,
    MOST_DRAWN_OUTLIERS = 100, /* of one event */
};

/* Of a bin or a box: rounding must not move a value that lies on an edge to its other side. */
#define ON_THE_EDGE 1e-9

static double *sort_defined(const double *values, size_t total, size_t *count)
{
    double *sorted = g_new(double, total + 1);
    *count = 0;
    for (size_t t = 0; t < total; t++)
        if (!isnan(values[t]))
            sorted[(*count)++] = values[t];
    gsl_sort(sorted, 1, *count);
    return sorted;
}

static void put_threads(PmTable *table, const GArray *threads, bool threaded)
{
    g_autofree char *list =
        threads->len ? pm_threads_format((void *)threads->data, threads->len, threaded, LONGEST_LIST) : NULL;
    pm_table_text(table, list);
}

/* Tables cut large fractions to ten digits, so the edges between large counts are whole numbers. */
static bool has_whole_edges(double low, double high)
{
    return fabs(low) >= 1e10 && low == floor(low) && high == floor(high);
}

static size_t default_bins(size_t threads, double low, double high)
{
    double bins = CLAMP(ceil(2 * sqrt((double)threads)), FEWEST_BINS, MOST_BINS);
    return (size_t)(has_whole_edges(low, high) ? fmin(bins, high - low) : bins);
}

static double edge(double low, double high, size_t bin, size_t bins)
{
    double way = (double)bin * ((high - low) / (double)bins);
    return bin == bins ? high : low + (has_whole_edges(low, high) ? ceil(way * (1 - 1e-12)) : way);
}

static size_t bin_of(double value, double low, double high, size_t bins)
{
    double way = (has_whole_edges(low, high) ? floor(value) : value) - low;
    return bins > 1 ? MIN((size_t)(way / (high - low) * (double)bins + ON_THE_EDGE), bins - 1) : 0;
}

PmTable *pm_bins_table(const PmView *view, const PmMatrix *matrix, size_t event, size_t bins, GError **error)
{
    size_t total = matrix->rows.total, count;
    g_autofree double *values = pm_matrix_whole_column(matrix, event);
    g_autofree double *sorted = sort_defined(values, total, &count);
    g_autofree char *routine = pm_name_routine(view->events[event].name);
    if (!count) {
        pm_fail(error, "%s: %s has no value for %s on any thread; choose another event with --events",
                view->trial->origin, view->metric->name, routine);
        return NULL;
    }
    if (count < total)
        pm_note("left out: %zu of %zu threads, on which %s has no value for %s", total - count, total,
                view->metric->name, routine);
    double low = sorted[0], high = sorted[count - 1];
    if (!pm_clearly_below(low, high)) {
        pm_note("%s is the same on every thread, so there is one bin", routine);
        bins = 1;
    } else if (has_whole_edges(low, high)) {
        high++; /* or the last bin could have no width */
    }
    if (!bins)
        bins = default_bins(count, low, high);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t bin = 0; bin < bins; bin++)
        g_ptr_array_add(members, g_array_new(false, false, sizeof(PmThread)));
    for (size_t t = 0; t < total; t++)
        if (!isnan(values[t]))
            g_array_append_vals(members->pdata[bin_of(values[t], low, high, bins)],
                                pm_trial_thread(view->trial, t), 1);

    PmTable *table = pm_table_new("bins");
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "low,high,threads,share");
    pm_table_set_unit(table, "low,high", pm_quantity_unit(view->metric, view->selection->value));
    pm_table_columns(table, PM_TEXT, "members");
    bool threaded = pm_trial_is_threaded(view->trial);
    for (size_t bin = 0; bin < bins; bin++) {
        const GArray *threads = members->pdata[bin];
        pm_table_text(table, view->events[event].name);
        pm_table_put(table, edge(low, high, bin, bins), edge(low, high, bin + 1, bins), threads->len,
                     threads->len / (double)count);
        put_threads(table, threads, threaded);
    }
    return table;
}

static void put_box(PmTable *table, const PmTrial *trial, const double *values, size_t event)
{
    size_t count;
    g_autofree double *sorted = sort_defined(values, trial->share.total, &count);
    if (!count) {
        pm_table_put(table, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0);
        pm_table_text(table, NULL);
        return;
    }
    double q1 = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.25);
    double q3 = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.75);
    double reach = (1.5 + ON_THE_EDGE) * (q3 - q1);
    size_t first = 0, last = count - 1;
    while (first < last && pm_clearly_below(sorted[first], q1 - reach))
        first++;
    while (last > first && pm_clearly_below(q3 + reach, sorted[last]))
        last--;
    g_autoptr(GArray) outliers = g_array_new(false, false, sizeof(PmThread));
    for (size_t t = 0; t < trial->share.total; t++)
        if (values[t] < sorted[first] || values[t] > sorted[last])
            g_array_append_vals(outliers, pm_trial_thread(trial, t), 1);
    pm_table_put(table, (double)count, sorted[0], sorted[first], q1,
                 gsl_stats_median_from_sorted_data(sorted, 1, count), q3, sorted[last], sorted[count - 1],
                 outliers->len);
    put_threads(table, outliers, pm_trial_is_threaded(trial));

    double apart = (sorted[count - 1] - sorted[0]) / MOST_DRAWN_OUTLIERS, drawn = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if ((i < first || i > last) && (sorted[i] - drawn > apart || i + 1 == count)) {
            drawn = sorted[i];
            pm_table_put(table->plot_data, (double)event, drawn);
        }
}

PmTable *pm_boxes_table(const PmView *view, const PmMatrix *matrix)
{
    PmTable *table = pm_table_new("boxes");
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "threads,min,low,q1,median,q3,high,max,outliers");
    pm_table_set_unit(table, "min,low,q1,median,q3,high,max",
                      pm_quantity_unit(view->metric, view->selection->value));
    pm_table_columns(table, PM_TEXT, "outlying");
    table->plot_data = pm_table_new("outliers");
    pm_table_columns(table->plot_data, PM_NUMBER, "row,value");
    for (size_t e = 0; e < view->n_events; e++) {
        g_autofree double *values = pm_matrix_whole_column(matrix, e);
        pm_table_text(table, view->events[e].name);
        put_box(table, view->trial, values, e);
    }
    return table;
}
