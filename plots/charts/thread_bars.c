/* A lying stacked bar for each thread, as ParaProf's main window has it. */

#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"
#include "plots/gnuplot/thinning.h"

enum {
    MOST_BARS = 128,
    MOST_TERMINAL_BARS = 32,
    MOST_LABELS = 32,
    FIRST_EVENT = 2,
};

static void label_bars(PmScript *script, const PmTable *table, const size_t *rows, const bool *unusual,
                       size_t bars)
{
    size_t total = pm_table_height(table), step = (bars + MOST_LABELS - 1) / MOST_LABELS;
    bool threaded = pm_is_threaded(table);
    for (size_t bar = 0; bar < bars; bar++) {
        pm_script_tic(script, (double)bar, "%s%s", unusual[bar] && script->for_terminal ? "> " : "",
                      bar % step ? "" : pm_thread_label(table, rows[bar], threaded));
        if (unusual[bar] && !script->for_terminal)
            pm_script_line(script,
                           "set arrow from graph 1.02, first %zu to graph 1, first %zu filled "
                           "size screen 0.008,25 fixed %s",
                           bar, bar, pm_colour(PM_RED));
    }
    pm_rows_axis(script, PM_MOST_PARTS_IN_TERMINAL / bars + 1);
    pm_script_labels(script, NULL, pm_thread_axis_label(threaded, bars, total));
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
    size_t other = script->for_terminal ? MIN(width - 1, FIRST_EVENT + PM_MOST_PARTS_IN_TERMINAL) : width - 1;
    bool unusual[MOST_BARS];
    double ends[MOST_BARS][2] = {{0}};
    g_autofree size_t *rows = pm_thin_rows(stacks, FIRST_EVENT, width - FIRST_EVENT, bars, unusual);
    g_auto(GStrv) names = pm_short_columns(stacks, FIRST_EVENT);
    script->width = 1000;
    script->height = CLAMP(120 + 18 * (int)bars, 340, 760);
    label_bars(script, stacks, rows, unusual, bars);
    pm_script_line(script, "set style fill %s\nset grid noytics",
                   script->for_terminal ? "empty" : "solid noborder");
    for (size_t column = FIRST_EVENT; column < other; column++)
        write_part(script, stacks, rows, bars, column, column + 1, ends);
    bool has_other = write_part(script, stacks, rows, bars, other, width, ends);

    double longest = 0;
    for (size_t i = 0; i < bars; i++)
        longest = MAX(longest, ends[i][0]);
    pm_rows_values(script, longest, stacks->value_label);

    const char *const bar = "using 4:1:3:4:($1-$2):($1+$2) with boxxyerror";
    for (size_t column = FIRST_EVENT; column < other; column++)
        pm_script_layer(script, "$part%zu %s %s %s", column, bar, pm_colour(column - FIRST_EVENT),
                        pm_script_legend(script, names[column - FIRST_EVENT]));
    if (has_other)
        pm_script_layer(script, "$part%zu %s " PM_LIGHT_GREY " title 'other'", other, bar);
}
