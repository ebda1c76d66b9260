/* Grids of coloured cells. */
#include <math.h>

#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"
#include "plots/gnuplot/thinning.h"

enum {
    MOST_EVENTS = 30,
    MOST_THREADS = 192,
    MOST_TERMINAL_EVENTS = 16,
    MOST_NARROW_PAIRED = 5,
    MOST_TERMINAL_PAIRED = 5,
    MOST_TERMINAL_THREADS = 40,
    MOST_THREAD_TICS = 8,
    MOST_EVENTS_WITH_NUMBERS = 20,
    FIRST_EVENT_COLUMN = 2,
};

static void set_up_grid(PmScript *script, size_t across, size_t down, GStrv row_names)
{
    pm_script_line(script, "unset grid\nunset key\nset border 15\nset tics scale 0");
    pm_script_line(script, "set xrange [-0.5:%zu.5]", across - 1);
    for (size_t row = 0; row < down; row++)
        pm_script_tic(script, (double)row, "%s", row_names[row]);
    pm_rows_axis(script, 1);
    if (script->for_terminal)
        pm_script_line(script, "unset colorbox");
}

/* Cells, not an image: viewers blur an image when they enlarge it, and gnuplot needs two rows for one. */
#define CELLS \
    "$cells0 using 1:2:($1-0.5):($1+0.5):($2-0.5):($2+0.5):3 with boxxyerror lc palette fill solid border"

static void label_threads(PmScript *script, const PmTable *matrix, size_t shown)
{
    bool threaded = pm_is_threaded(matrix);
    size_t total = pm_table_height(matrix),
           tics = script->for_terminal ? MOST_THREAD_TICS / 2 : MOST_THREAD_TICS;
    size_t step = (shown + tics - 1) / tics;
    for (size_t i = 0; i < shown; i += step)
        pm_script_tic(script, (double)i, "%s", pm_thread_label(matrix, i * total / shown, threaded));
    pm_script_tics(script, "x");
    pm_script_labels(script, pm_thread_axis_label(threaded, shown, total), NULL);
}

void pm_plot_matrix(PmScript *script, const PmTable *matrix)
{
    size_t total = pm_table_width(matrix) - FIRST_EVENT_COLUMN;
    size_t events = MIN(total, script->for_terminal ? MOST_TERMINAL_EVENTS : MOST_EVENTS);
    size_t threads =
        MIN(pm_table_height(matrix), script->for_terminal ? MOST_TERMINAL_THREADS : MOST_THREADS);
    g_autofree bool *unusual = g_new0(bool, threads);
    g_autofree size_t *rows = pm_thin_rows(matrix, FIRST_EVENT_COLUMN, events, threads, unusual);
    g_auto(GStrv) names = pm_short_columns(matrix, FIRST_EVENT_COLUMN);
    script->width = threads > 128 ? 1200 : 960;
    script->height = MAX(130 + 21 * (int)events, 300);
    set_up_grid(script, threads, events, names);
    label_threads(script, matrix, threads);
    for (size_t t = 0; t < threads; t++)
        if (unusual[t])
            pm_script_line(
                script,
                "set arrow from %zu, graph 1.025 to %zu, graph 1 filled size screen 0.008,25 fixed %s", t, t,
                pm_colour(PM_RED));
    if (events < total)
        pm_script_set(script, "title", "the %zu largest of %zu events", events, total);

    double largest = 0, lowest = 0;
    pm_script_begin_data(script, "cells", 0);
    for (size_t t = 0; t < threads; t++) {
        for (size_t e = 0; e < events; e++) {
            double value = pm_table_cell(matrix, rows[t], FIRST_EVENT_COLUMN + e).number;
            largest = fmax(largest, value);
            lowest = fmin(lowest, value);
            if (!isnan(value))
                pm_script_row(script, (double)t, (double)e, value);
        }
    }
    pm_script_end_data(script);
    largest = largest > 0 ? largest : 1;
    if (script->for_terminal) {
        pm_script_layer(script, "$cells0 using 1:2:(%s($3)) with labels",
                        pm_define_shades(script, matrix->value_label, largest));
        return;
    }
    /* Viridis, stretched at the low end so that small events show. */
    pm_script_line(script,
                   "set palette defined (0 '#440154', 1 '#46327e', 4 '#365c8d', 9 '#277f8e', 16 '#1fa187', "
                   "25 '#4ac16d', 36 '#a0da39', 49 '#fde725')");
    pm_script_line(script, "set cbrange [%.10g:%.10g]", lowest, largest);
    pm_script_set(script, "cblabel", "%s", matrix->value_label);
    pm_script_layer(script, CELLS);
}

void pm_plot_correlations(PmScript *script, const PmTable *matrix)
{
    size_t total = pm_table_height(matrix);
    size_t events = MIN(total, pm_script_is_narrow(script) ? MOST_NARROW_PAIRED
                               : script->for_terminal      ? MOST_TERMINAL_PAIRED
                                                           : MOST_EVENTS);
    g_auto(GStrv) names = pm_short_columns(matrix, 1);
    script->height = 300 + 27 * (int)MAX(events, 8);
    script->width = script->height + 140;
    set_up_grid(script, events, events, names);
    if (events < total)
        pm_script_set(script, "title", "the %zu largest of %zu events", events, total);
    pm_script_begin_data(script, "cells", 0);
    for (size_t a = 0; a < events; a++)
        for (size_t b = 0; b < events; b++)
            if (!isnan(pm_table_cell(matrix, a, b + 1).number))
                pm_script_row(script, (double)b, (double)a, pm_table_cell(matrix, a, b + 1).number);
    pm_script_end_data(script);
    size_t width = script->for_terminal ? MAX(48 / MAX(events, 1) - 1, 5) : SIZE_MAX;
    for (size_t i = 0; i < events; i++)
        pm_script_tic(script, (double)i, "%s", pm_script_brief(script, names[i], width));
    pm_script_tics(script, "x");
    if (script->for_terminal) {
        pm_script_labels(script, matrix->value_label, NULL);
        pm_script_layer(script, "$cells0 using 1:2:(sprintf('%%+.2f', $3)) with labels");
        return;
    }
    pm_script_line(script, "set xtics rotate by 90 right\nset cbrange [-1:1]");
    pm_script_set(script, "cblabel", "%s", matrix->value_label);
    pm_script_line(script,
                   "set palette defined (-2 '#2166ac', -1 '#92c5de', 0 '#f7f7f7', 1 '#f4a582', 2 '#b2182b')");
    pm_script_layer(script, CELLS);
    if (events <= MOST_EVENTS_WITH_NUMBERS)
        pm_script_layer(script, "$cells0 using 1:2:(sprintf('%%.2f', $3)):(abs($3) > 0.75 ? 0xffffff : 0) "
                                "with labels font ',8' textcolor rgb variable");
}
