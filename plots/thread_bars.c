/* A lying stacked bar for each thread, as ParaProf's main window has it. */
#include <math.h>

#include "plots/plots.h"
#include "plots/thinning.h"

enum {
    MOST_BARS = 128,
    MOST_TERMINAL_BARS = 32,
    MOST_TERMINAL_EVENTS = 6, /* gnuplot has seven characters to draw with */
    MOST_LABELS = 32,
    FIRST_EVENT = 2,
};

static void label_bars(PmScript *script, const PmTable *table, const size_t *rows, const bool *unusual,
                       size_t bars)
{
    size_t total = pm_table_height(table), step = (bars + MOST_LABELS - 1) / MOST_LABELS;
    bool threaded = false;
    for (size_t row = 0; row < total; row++)
        threaded |= pm_table_cell(table, row, 1).number != 0;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t bar = 0; bar < bars; bar++) {
        double rank = pm_table_cell(table, rows[bar], 0).number,
               thread = pm_table_cell(table, rows[bar], 1).number;
        g_autofree char *name =
            threaded ? g_strdup_printf("%.0f,%.0f", rank, thread) : g_strdup_printf("%.0f", rank);
        g_ptr_array_add(labels, g_strconcat(unusual[bar] && script->for_terminal ? "> " : "",
                                            bar % step ? "" : name, NULL));
        if (unusual[bar] && !script->for_terminal)
            pm_script_line(script,
                           "set arrow from graph 1.02, first %zu to graph 1, first %zu filled "
                           "size screen 0.008,25 fixed %s",
                           bar, bar, pm_colour(3));
    }
    pm_script_rows(script, (const char *const *)labels->pdata, bars, MOST_TERMINAL_EVENTS / bars + 1);
    g_autofree char *thinned = g_strdup_printf(" (%zu of %zu; arrows mark unusual ones)", bars, total);
    g_autofree char *axis = g_strconcat(threaded ? "rank,thread" : "rank", bars < total ? thinned : "", NULL);
    pm_script_labels(script, table->value_label, axis);
}

/* Stacks the sum of the columns from `first` to before `end`, and is false if that is 0 on every bar.
 * `ends` has how far each bar has grown to the right and to the left. */
static bool write_part(PmScript *script, const PmTable *table, const size_t *rows, size_t bars, size_t first,
                       size_t end, double (*ends)[2])
{
    double half = bars > 2 * (size_t)MOST_LABELS ? 0.5 : 0.4;
    bool any = false;
    pm_script_begin_data(script, "part", first);
    for (size_t bar = 0; bar < bars; bar++) {
        double value = 0;
        for (size_t column = first; column < end; column++)
            value += pm_table_cell(table, rows[bar], column).number;
        double *tip = &ends[bar][value < 0], from = *tip;
        *tip += value;
        any |= value != 0;
        pm_script_row(script, (double)bar, script->for_terminal ? 0 : half, from, *tip);
    }
    pm_script_end_data(script);
    return any;
}

void pm_plot_thread_bars(PmScript *script, const PmTable *stacks)
{
    size_t width = pm_table_width(stacks);
    size_t bars = CLAMP(pm_table_height(stacks), 1, script->for_terminal ? MOST_TERMINAL_BARS : MOST_BARS);
    size_t other = script->for_terminal ? MIN(width - 1, FIRST_EVENT + MOST_TERMINAL_EVENTS) : width - 1;
    bool unusual[MOST_BARS];
    double ends[MOST_BARS][2] = {{0}};
    g_autofree size_t *rows = pm_thin_rows(stacks, FIRST_EVENT, width - FIRST_EVENT, bars, unusual);
    g_auto(GStrv) names = pm_short_columns(stacks, FIRST_EVENT);
    script->width = 1000;
    script->height = CLAMP(120 + 18 * (int)bars, 340, 760);
    label_bars(script, stacks, rows, unusual, bars);
    pm_script_line(script, "set style fill %s\nset grid noytics\nset ytics scale 0\nset xrange [*<0:*]",
                   script->for_terminal ? "empty" : "solid noborder");
    for (size_t column = FIRST_EVENT; column < other; column++)
        write_part(script, stacks, rows, bars, column, column + 1, ends);
    bool has_other = write_part(script, stacks, rows, bars, other, width, ends);

    const char *const bar = "using 4:1:3:4:($1-$2):($1+$2) with boxxyerror";
    for (size_t column = FIRST_EVENT; column < other; column++)
        pm_script_layer(script, "$part%zu %s %s title %s", column, bar, pm_colour(column - FIRST_EVENT),
                        pm_script_quote(script, "%s", names[column - FIRST_EVENT]));
    if (has_other)
        pm_script_layer(script, "$part%zu %s lc rgb '#c8c8c8' title 'other'", other, bar);
}
