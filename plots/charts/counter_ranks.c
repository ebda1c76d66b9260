/* Counters against ranks. Many ranks are drawn in blocks, so that a plot stays small. */
#include <math.h>

#include "plots/charts/plots.h"

enum {
    MOST_BLOCKS = 128,
    MOST_CELLS = 4096,
    MOST_TERMINAL_BLOCKS = 32,
    MOST_POINTS = 256,
    MOST_RANK_TICS = 8,
};

typedef struct {
    size_t block, side; /* ranks in a block, and blocks along an axis */
    size_t filled;
    double *cells;
} Grid;

/* The least power of two that cuts the ranks into at most `most` blocks. */
static size_t block_size(size_t ranks, size_t most)
{
    size_t block = 1;
    while (block * most < ranks)
        block *= 2;
    return block;
}

static size_t count_ranks(const PmTable *table, const char *column)
{
    size_t ranks = 0, index = pm_table_find(table, column);
    for (size_t row = 0; row < pm_table_height(table); row++)
        ranks = MAX(ranks, (size_t)pm_table_cell(table, row, index).number + 1);
    return ranks;
}

static Grid sum_blocks(const PmTable *messages, size_t ranks, size_t most)
{
    Grid grid = {.block = block_size(ranks, most)};
    grid.side = (ranks + grid.block - 1) / grid.block;
    grid.cells = g_new0(double, grid.side *grid.side);
    size_t sender = pm_table_find(messages, "sender"), receiver = pm_table_find(messages, "receiver");
    size_t weight = pm_table_find(messages, messages->value_label);
    for (size_t row = 0; row < pm_table_height(messages); row++) {
        size_t y = (size_t)pm_table_cell(messages, row, sender).number / grid.block;
        size_t x = (size_t)pm_table_cell(messages, row, receiver).number / grid.block;
        grid.cells[y * grid.side + x] += pm_table_cell(messages, row, weight).number;
    }
    for (size_t i = 0; i < grid.side * grid.side; i++)
        grid.filled += grid.cells[i] > 0;
    return grid;
}

/* Writes the cells, and sets the range of their values. */
static void put_cells(PmScript *script, const Grid *grid, double *least, double *largest)
{
    double block = (double)grid->block;
    *least = INFINITY;
    *largest = 1;
    pm_script_begin_data(script, "cells", 0);
    for (size_t y = 0; y < grid->side; y++) {
        for (size_t x = 0; x < grid->side; x++) {
            double value = grid->cells[y * grid->side + x];
            if (value > 0 && isfinite(value)) {
                pm_script_row(script, ((double)x + 0.5) * block - 0.5, ((double)y + 0.5) * block - 0.5,
                              value);
                *least = fmin(*least, value);
                *largest = fmax(*largest, value);
            }
        }
    }
    if (isinf(*least)) /* gnuplot needs a point; this one is out of sight */
        pm_script_row(script, -9 * block, -9 * block, *least = 1);
    pm_script_end_data(script);
}

void pm_plot_messages(PmScript *script, const PmTable *messages)
{
    size_t ranks = MAX(count_ranks(messages, "sender"), count_ranks(messages, "receiver"));
    Grid grid = sum_blocks(messages, ranks, script->for_terminal ? MOST_TERMINAL_BLOCKS : MOST_BLOCKS);
    if (grid.filled > MOST_CELLS) {
        g_free(grid.cells);
        grid = sum_blocks(messages, ranks, MOST_BLOCKS / 2);
    }
    double least, largest, half = (double)grid.block / 2, end = (double)(grid.side * grid.block) - 0.5;
    put_cells(script, &grid, &least, &largest);
    g_free(grid.cells);
    const char *blocks = grid.block > 1 ? pm_script_text(script, " (blocks of %zu ranks)", grid.block) : "";
    size_t step = block_size(ranks, script->for_terminal ? MOST_RANK_TICS / 2 : MOST_RANK_TICS);
    pm_script_line(script, "unset grid\nunset key\nset border 15\nset xtics %zu\nset ytics %zu", step, step);
    pm_script_line(script, "set format '%%.0f'\nset xlabel 'receiver%s'", blocks);
    if (script->for_terminal) {
        script->lines = grid.side + 9;
        pm_script_line(script, "set tmargin 3\nset bmargin 4\nset tics scale 0");
        pm_script_line(script, "set xrange [%.10g:%.10g]\nset yrange [%.10g:%.10g]", -0.5 - half, end + half,
                       end + half, -0.5 - half);
        pm_script_set(script, "title", "%s by sender: '.:-=+*%%#' up to %.3g", messages->value_label,
                      largest);
        pm_script_line(script, "shade(v) = substr('.:-=+*%%#', n = 1 + int(7.99 * v / %.10g), n)", largest);
        pm_script_layer(script, "$cells0 using 1:2:(shade($3)) with labels");
        return;
    }
    script->width = 760;
    script->height = 620;
    pm_script_line(script, "set size ratio -1\nset xrange [-0.5:%.10g]\nset yrange [%.10g:-0.5]", end, end);
    pm_script_set(script, "cblabel", "%s", messages->value_label);
    pm_script_line(script, "set ylabel 'sender'\nset format cb '%s'", largest < 1000 ? "%g" : "%.1s%c");
    /* Viridis from light to dark, so that little traffic is nearest to the white of none. */
    pm_script_line(script,
                   "set palette defined (0 '#fde725', 1 '#5ec962', 2 '#21918c', 3 '#3b528b', 4 '#440154')");
    if (largest > 100 * least)
        pm_script_line(script, "set logscale cb\nset cbrange [%.10g:%.10g]", least, largest);
    else
        pm_script_line(script, "set cbrange [0:%.10g]", largest);
    pm_script_layer(script,
                    "$cells0 using 1:2:($1-%.10g):($1+%.10g):($2-%.10g):($2+%.10g):3 with boxxyerror lc "
                    "palette fill solid border",
                    half, half, half, half);
}

/* Writes the highest value of each block of ranks, and returns the highest of all or NAN. */
static double put_peaks(PmScript *script, const PmTable *memory, const char *column, size_t number,
                        size_t block)
{
    double peaks[MOST_POINTS], ranks[MOST_POINTS] = {0}, highest = NAN;
    for (size_t i = 0; i < MOST_POINTS; i++)
        peaks[i] = -INFINITY;
    size_t index = pm_table_find(memory, column), rank_index = pm_table_find(memory, "rank");
    for (size_t row = 0; row < pm_table_height(memory); row++) {
        double rank = pm_table_cell(memory, row, rank_index).number,
               value = pm_table_cell(memory, row, index).number;
        if (value > peaks[(size_t)rank / block]) {
            peaks[(size_t)rank / block] = value;
            ranks[(size_t)rank / block] = rank;
        }
        highest = fmax(highest, value);
    }
    pm_script_begin_data(script, "peaks", number);
    for (size_t i = 0; i < MOST_POINTS; i++)
        if (isfinite(peaks[i]))
            pm_script_row(script, ranks[i], peaks[i]);
    pm_script_end_data(script);
    return highest;
}

void pm_plot_memory(PmScript *script, const PmTable *memory)
{
    static const char *const columns[] = {"heap_peak", "resident_peak", "allocated"};
    static const char *const titles[] = {"peak heap", "peak resident size", "allocated in all"};
    size_t ranks = count_ranks(memory, "rank"), block = block_size(ranks, MOST_POINTS);
    double highest[G_N_ELEMENTS(columns)], top = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        /* All that was ever allocated can dwarf the peaks, so it is drawn only in their absence. */
        bool wanted = i < 2 || (isnan(highest[0]) && isnan(highest[1]));
        highest[i] = wanted ? put_peaks(script, memory, columns[i], i, block) : NAN;
        top = fmax(top, highest[i]);
    }
    pm_script_labels(script,
                     block > 1 ? pm_script_text(script, "rank (the highest of each %zu)", block) : "rank",
                     "bytes");
    double margin = fmax(0.5, (double)ranks / 50);
    pm_script_line(script, "set xrange [%.10g:%.10g]\nset yrange [0:%.10g]", -margin,
                   (double)ranks - 1 + margin, 1.1 * top);
    pm_script_line(script, "set xtics %zu\nset format x '%%.0f'\nset format y '%%.1s%%c'",
                   block_size(ranks, script->for_terminal ? MOST_RANK_TICS / 2 : MOST_RANK_TICS));
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (!isnan(highest[i]))
            pm_script_layer(script, "$peaks%zu with points pt %d ps %g %s title '%s'", i, pm_symbol(i),
                            ranks > 64 ? 0.5 : 1, pm_colour(i), titles[i]);
    if (!script->layers)
        pm_script_layer(script, "-1 notitle");
}
