/* Threads as points in a plane. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/thinning.h"

enum {
    MOST_HINTS = 512,
    MOST_RINGS = 2000
};

static double point_size(size_t threads)
{
    if (threads <= 16)
        return 1.3;
    return threads <= 500 ? 0.9 : 0.4;
}

static GArray *set_up_cloud(PmScript *script, const PmTable *table, size_t x, size_t y, size_t group)
{
    script->height = 560;
    pm_axis_around(script, 'x', pm_column_extent(table, x), 3.5);
    pm_axis_around(script, 'y', pm_column_extent(table, y), 4);
    GArray *rows = pm_thin_scatter(table, x, y, group);
    bool threaded = pm_table_has(table, "rank") && pm_is_threaded(table);
    for (size_t i = 0; pm_table_has(table, "rank") && rows->len <= MOST_HINTS && i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        double across = pm_table_cell(table, row, x).number, up = pm_table_cell(table, row, y).number;
        pm_script_hint(script, across, up, "rank %s: %.4g, %.4g", pm_thread_label(table, row, threaded),
                       across, up);
    }
    return rows;
}

static void write_cloud(PmScript *script, const PmTable *table, size_t x, size_t y)
{
    g_autoptr(GArray) rows = set_up_cloud(script, table, x, y, SIZE_MAX);
    pm_script_begin_data(script, "threads", 0);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        pm_script_row(script, pm_table_cell(table, row, x).number, pm_table_cell(table, row, y).number);
    }
    pm_script_end_data(script);
}

static void draw_cloud(PmScript *script, const PmTable *table)
{
    size_t threads = pm_table_height(table);
    pm_script_layer(script, "$threads0 with points pt 7 ps %g %s title '%zu threads'",
                    fmax(point_size(threads), 0.6), pm_colour(PM_BLUE), threads);
}

static const char *component_label(PmScript *script, const PmTable *variance, size_t component)
{
    return pm_script_text(script, "PC%zu (%.1f%% of the variance)", component + 1,
                          100 * pm_table_number_at(variance, component, "ratio"));
}

void pm_plot_components(PmScript *script, const PmTable *scores)
{
    /* A single component is drawn against the rank. */
    bool flat = pm_table_height(scores->plot_data) == 1;
    pm_script_labels(script, component_label(script, scores->plot_data, 0),
                     flat ? "rank" : component_label(script, scores->plot_data, 1));
    write_cloud(script, scores, pm_table_find(scores, "pc1"), pm_table_find(scores, flat ? "rank" : "pc2"));
    draw_cloud(script, scores);
}

/* Returns how many there are. */
static size_t write_outliers(PmScript *script, const PmTable *plane, size_t x, size_t y)
{
    size_t rings = 0, flag = pm_table_find(plane, "outlier");
    pm_script_begin_data(script, "outliers", 0);
    for (size_t row = 0; row < pm_table_height(plane) && rings < MOST_RINGS; row++) {
        if (pm_table_cell(plane, row, flag).number != 0) {
            pm_script_row(script, pm_table_cell(plane, row, x).number, pm_table_cell(plane, row, y).number);
            rings++;
        }
    }
    pm_script_end_data(script);
    return rings;
}

void pm_plot_clusters(PmScript *script, const PmTable *with_plane)
{
    const PmTable *plane = with_plane->plot_data;
    size_t x = pm_table_find(plane, "pc1"), y = pm_table_find(plane, "pc2"),
           label = pm_table_find(plane, "cluster");
    pm_script_labels(script, component_label(script, plane->plot_data, 0),
                     component_label(script, plane->plot_data, 1));
    script->width = 880;
    g_autoptr(GArray) rows = set_up_cloud(script, plane, x, y, label);

    g_autoptr(GArray) sizes = g_array_new(false, true, sizeof(size_t));
    size_t noise = 0;
    bool any_outlier = strcmp(with_plane->name, "outliers") == 0 && write_outliers(script, plane, x, y);
    for (size_t row = 0; row < pm_table_height(plane); row++) {
        unsigned cluster = (unsigned)pm_table_cell(plane, row, label).number;
        g_array_set_size(sizes, MAX(sizes->len, cluster));
        ++*(cluster ? &g_array_index(sizes, size_t, cluster - 1) : &noise);
    }
    for (size_t c = !noise; c <= sizes->len; c++) {
        pm_script_begin_data(script, "cluster", c);
        for (size_t i = 0; i < rows->len; i++) {
            size_t row = g_array_index(rows, size_t, i);
            if (pm_table_cell(plane, row, label).number == (double)c)
                pm_script_row(script, pm_table_cell(plane, row, x).number,
                              pm_table_cell(plane, row, y).number);
        }
        pm_script_end_data(script);
    }

    /* Small clusters come last and larger, so a lone thread is never hidden. */
    pm_script_line(script, "set key title '%s'",
                   sizes->len > PM_MOST_IN_LEGEND ? "largest clusters" : "cluster");
    for (size_t c = 0; c < sizes->len; c++) {
        size_t size = g_array_index(sizes, size_t, c);
        const char *title = pm_script_text(script, "title '%zu: %zu thread%s'", c + 1, size, pm_plural(size));
        pm_script_layer(script, "$cluster%zu with points pt %d ps %g %s %s", c + 1, pm_symbol(c),
                        point_size(size), pm_colour(c), c < PM_MOST_IN_LEGEND ? title : "notitle");
    }
    if (noise)
        pm_script_layer(script,
                        "$cluster0 with points pt 2 ps %g lw 2 " PM_GREY " title 'noise: %zu thread%s'",
                        point_size(noise), noise, pm_plural(noise));
    if (any_outlier)
        pm_script_layer(script, "$outliers0 with points pt 6 ps 2 lc rgb '#000000' title 'outlier'");
}

void pm_plot_pairs(PmScript *script, const PmTable *pairs)
{
    const PmTable *threads = pairs->plot_data;
    if (pm_table_column(threads, 0)->type != PM_NUMBER) {
        pm_plot_correlations(script, threads);
        return;
    }
    if (threads->plot_data) {
        pm_plot_pair_by_cluster(script, threads, threads->plot_data);
        return;
    }
    size_t x = pm_table_width(threads) - 2, y = x + 1;
    g_auto(GStrv) names = pm_short_columns(threads, x);
    pm_script_set(script, "xlabel", "%s: %s", names[0], threads->value_label);
    pm_script_set(script, "ylabel", "%s: %s", names[1], threads->value_label);
    pm_script_set(script, "key title", "%s = %.3f", pairs->value_label, pm_table_number_at(pairs, 0, "r"));
    script->width = 860;
    write_cloud(script, threads, x, y);
    pm_script_layer(script, "%.17e + %.17e * x with lines lw 2 %s title 'least squares'",
                    pm_table_number_at(pairs, 0, "intercept"), pm_table_number_at(pairs, 0, "slope"),
                    pm_colour(PM_RED));
    draw_cloud(script, threads);
}
