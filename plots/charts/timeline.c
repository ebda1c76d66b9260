/* Charts along the time axis of a run. */
#include <math.h>

#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    FIRST_EVENT = 3, /* the column after slice, start and end */
    MOST_COLUMNS = 400,
    MOST_RANKS = 128,
    MOST_TERMINAL_COLUMNS = 50,
    MOST_TERMINAL_RANKS = 16,
};

#define RUN_AXIS "seconds from the first event"

/* The first of the rows that a column stands for. */
static size_t first_of(size_t column, size_t columns, size_t rows)
{
    return column * rows / columns;
}

/* Of the events before `events`, over some rows. */
static double mean_sum(const PmTable *wide, size_t first, size_t end, size_t events)
{
    double sum = 0, count = 0;
    for (size_t row = first; row < end; row++) {
        if (isnan(pm_table_cell(wide, row, FIRST_EVENT).number))
            continue;
        count++;
        for (size_t e = 0; e < events; e++)
            sum += pm_table_cell(wide, row, FIRST_EVENT + e).number;
    }
    return sum / count;
}

/* A layer holds the events from `event` up to `beyond`. */
static void write_layer(PmScript *script, const PmTable *wide, size_t event, size_t beyond, bool by_number)
{
    size_t rows = pm_table_height(wide), columns = MIN(rows, MOST_COLUMNS);
    pm_script_begin_data(script, "part", event);
    for (size_t c = 0; c < columns; c++) {
        size_t first = first_of(c, columns, rows), end = first_of(c + 1, columns, rows);
        double from = by_number ? (double)first + 0.5 : pm_table_number_at(wide, first, "start"),
               to = by_number ? (double)end + 0.5 : pm_table_number_at(wide, end - 1, "end");
        double low = mean_sum(wide, first, end, event), high = mean_sum(wide, first, end, beyond);
        pm_script_row(script, (from + to) / 2, high - low, from, to, low, high);
    }
    pm_script_end_data(script);
}

/* Iterations are drawn by their number and length, unless `by_time`. A terminal gets a curve for each event.
 */
static void draw_stack(PmScript *script, const PmTable *events, bool by_time, const char *axis)
{
    bool by_number = events->count_label && !by_time;
    g_autoptr(PmTable) wide =
        pm_table_pivot(events, (PmPivot){"slice,start,end", "event",
                                         by_number || events->value_label ? "value" : "fraction"});
    size_t rows = pm_table_height(wide), count = pm_table_width(wide) - FIRST_EVENT;
    size_t layers = MIN(count, script->for_terminal ? PM_MOST_PARTS_IN_TERMINAL : PM_COLOURS + 1);
    double left = by_number ? 0.5 : pm_table_number_at(wide, 0, "start"),
           right = by_number ? (double)rows + 0.5 : pm_table_number_at(wide, rows - 1, "end");
    script->width = 1000;
    pm_script_labels(script, by_number ? "iteration" : axis,
                     events->value_label ? events->value_label
                     : by_number         ? "seconds"
                                         : "share of the time");
    pm_script_line(
        script, "set xrange [%.10g:%.10g]\nset yrange [0:*<1e300]\nset style fill solid border\nset key %s",
        left, right > left ? right : left + 1,
        events->value_label    ? "off"
        : script->for_terminal ? "noinvert"
                               : "invert");
    for (size_t e = 0; e < layers; e++)
        write_layer(script, wide, e, e + 1 == layers ? count : e + 1, by_number);
    g_auto(GStrv) names = pm_short_columns(wide, FIRST_EVENT);
    for (size_t e = 0; e < layers; e++) {
        bool is_rest =
            e + 1 == layers && (layers < count || e == PM_COLOURS || g_str_equal(names[e], "other"));
        pm_script_layer(
            script, "$part%zu %s %s %s", e, script->for_terminal ? "using 1:2 with lines" : PM_BARS,
            is_rest ? PM_LIGHT_GREY : pm_colour(e), pm_script_legend(script, is_rest ? "other" : names[e]));
    }
}

void pm_plot_timeline(PmScript *script, const PmTable *events)
{
    draw_stack(script, events, false, RUN_AXIS);
}

void pm_plot_typical_iteration(PmScript *script, const PmTable *typical)
{
    draw_stack(script, typical, true, "seconds from the start of the typical iteration");
}

void pm_plot_phases(PmScript *script, const PmTable *phases)
{
    for (size_t row = 0; row < pm_table_height(phases); row++) {
        double start = pm_table_number_at(phases, row, "start"), end = pm_table_number_at(phases, row, "end");
        if (row)
            pm_script_line(script,
                           "set arrow from %.10g, graph 0 to %.10g, graph 1 nohead front lw 2 " PM_INK, start,
                           start);
        pm_script_line(script, "set label '%zu' at %.10g, graph 1.03 center front", row + 1,
                       (start + end) / 2);
    }
    pm_script_set(script, "title", "phases");
    draw_stack(script, phases->plot_data, true, RUN_AXIS);
}

void pm_plot_iterations(PmScript *script, const PmTable *iterations)
{
    size_t rows = pm_table_height(iterations), step = rows / ((size_t)10 * MOST_COLUMNS) + 1;
    pm_script_labels(script, "iteration", "seconds");
    pm_script_line(script, "set xrange [0.5:%zu.5]\nset xtics %g", rows,
                   fmax(pm_round_step((double)rows / 4), 1));
    PmExtent times = pm_column_extent(iterations, pm_table_find(iterations, "time"));
    pm_axis_around(script, 'y',
                   (PmExtent){pm_axis_is_log(script, 'y', times.low, false) ? times.low : 0, times.high}, 4);
    size_t strays = 0;
    for (size_t kind = 0; kind < 2; kind++) {
        pm_script_begin_data(script, "times", kind);
        for (size_t row = 0; row < rows; row++) {
            if (kind ? pm_table_number_at(iterations, row, "strays") == 0 : row % step != 0)
                continue;
            strays += kind;
            pm_script_row(script, (double)row + 1, pm_table_number_at(iterations, row, "time"));
        }
        pm_script_end_data(script);
    }
    pm_script_layer(script, "$times0 with linespoints pt 7 ps 0.4 %s title 'length'", pm_colour(PM_BLUE));
    if (strays)
        pm_script_layer(script, "$times1 with points pt 6 ps 1.6 lw 2 %s title 'strays'", pm_colour(PM_RED));
}

/* Of some ranks and slices of a table that has all slices of each rank in turn. */
static double mean_of_block(const PmTable *table, size_t column, size_t slices, const size_t *down,
                            const size_t *across)
{
    double sum = 0, count = 0;
    for (size_t r = down[0]; r < down[1]; r++)
        for (size_t s = across[0]; s < across[1]; s++) {
            double value = pm_table_cell(table, r * slices + s, column).number;
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
    return sum / count;
}

/* Returns the largest value. */
static double write_map(PmScript *script, const PmTable *table, size_t slices, size_t column)
{
    size_t ranks = pm_table_height(table) / slices;
    size_t lines = MIN(ranks, script->for_terminal ? MOST_TERMINAL_RANKS : MOST_RANKS),
           columns = MIN(slices, script->for_terminal ? MOST_TERMINAL_COLUMNS : MOST_COLUMNS / 2);
    double largest = 0;
    pm_script_begin_data(script, "cells", 0);
    for (size_t line = 0; line < lines; line++) {
        const size_t down[] = {first_of(line, lines, ranks), first_of(line + 1, lines, ranks)};
        if (line % ((lines + MOST_TERMINAL_RANKS - 1) / MOST_TERMINAL_RANKS) == 0)
            pm_script_tic(script, (double)line, "%.10g", pm_table_number_at(table, down[0] * slices, "rank"));
        for (size_t c = 0; c < columns; c++) {
            const size_t across[] = {first_of(c, columns, slices), first_of(c + 1, columns, slices)};
            double value = mean_of_block(table, column, slices, down, across);
            double from = pm_table_number_at(table, across[0], "start"),
                   to = pm_table_number_at(table, across[1] - 1, "end");
            largest = fmax(largest, value);
            if (!isnan(value))
                pm_script_row(script, (from + to) / 2, (double)line, from, to, (double)line - 0.5,
                              (double)line + 0.5, value);
        }
    }
    pm_script_end_data(script);
    pm_script_tics(script, "y");
    pm_script_line(script, "set yrange [%zu.5:-0.5]", lines - 1);
    return largest > 0 ? largest : 1;
}

void pm_plot_ranks_in_time(PmScript *script, const PmTable *ranks)
{
    size_t slices = (size_t)pm_table_number_at(ranks, pm_table_height(ranks) - 1, "slice");
    bool has_fractions = false;
    for (size_t row = 0; row < pm_table_height(ranks); row++)
        has_fractions |= !isnan(pm_table_number_at(ranks, row, "fraction"));
    double start = pm_table_number_at(ranks, 0, "start"), end = pm_table_number_at(ranks, slices - 1, "end");
    script->width = 1000;
    pm_script_labels(script, RUN_AXIS, "rank");
    pm_script_line(script, "unset grid\nunset key\nset border 15\nset xrange [%.10g:%.10g]", start,
                   end > start ? end : start + 1);
    double largest =
        write_map(script, ranks, slices, pm_table_find(ranks, has_fractions ? "fraction" : "value"));
    if (script->for_terminal) {
        pm_script_layer(script, "$cells0 using 1:2:(%s($7)) with labels",
                        pm_define_shades(script, ranks->value_label, largest));
        return;
    }
    pm_script_line(script,
                   "set palette defined (0 '#440154', 1 '#365c8d', 2 '#1fa187', 3 '#a0da39', 3.5 "
                   "'#fde725')\nset cbrange [0:%.10g]",
                   largest);
    pm_script_set(script, "cblabel", "%s", ranks->value_label);
    pm_script_layer(script, "$cells0 using 1:2:3:4:5:6:7 with boxxyerror lc palette fill solid border");
}
