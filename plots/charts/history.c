/* A history as a panel of runs and levels for each thing that changed. */
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"

enum {
    MOST_PANELS = 5,
    MOST_PANELS_IN_TERMINAL = 2,
    MOST_TICS = 20,
    TIC_WIDTH = 25,
};

/* The rows of one event of one series. */
typedef struct {
    size_t first, count;
    bool is_total, changed, fails;
} Panel;

static bool same_text(const PmTable *table, size_t row, size_t other, const char *column)
{
    return strcmp(pm_table_text_at(table, row, column), pm_table_text_at(table, other, column)) == 0;
}

static bool starts_level(const PmTable *levels, size_t row)
{
    return pm_table_number_at(levels, row, "level") != pm_table_number_at(levels, row - 1, "level");
}

static int by_interest(const void *a, const void *b)
{
    const Panel *left = a, *right = b;
    return left->fails != right->fails ? right->fails - left->fails : right->changed - left->changed;
}

static int by_row(const void *a, const void *b)
{
    const Panel *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

/* The run times, and the events that changed. Where there are too many, `all` still counts them. */
static GArray *choose_panels(const PmTable *levels, size_t most, size_t *all)
{
    GArray *panels = g_array_new(false, false, sizeof(Panel));
    for (size_t first = 0, row; first < pm_table_height(levels); first = row) {
        Panel panel = {first, .is_total = !first || !same_text(levels, first, first - 1, "series")};
        for (row = first + 1; row < pm_table_height(levels) && same_text(levels, row, first, "event") &&
                              same_text(levels, row, first, "series");
             row++)
            panel.changed |= starts_level(levels, row);
        panel.count = row - first;
        panel.fails = *pm_table_text_at(levels, first, "gate") != '\0';
        if (panel.is_total || panel.changed)
            g_array_append_val(panels, panel);
    }
    *all = panels->len;
    g_array_sort(panels, by_interest);
    g_array_set_size(panels, (guint)MIN(*all, most));
    g_array_sort(panels, by_row);
    return panels;
}

static const char *run_label(PmScript *script, const PmTable *levels, size_t row)
{
    const char *order = pm_table_text_at(levels, row, "order");
    return pm_script_brief(script, *order ? order : pm_table_text_at(levels, row, "trial"), TIC_WIDTH);
}

/* As many labels as fit side by side, counted back from the newest run. */
static void set_run_axis(PmScript *script, const PmTable *levels, Panel panel)
{
    const char *newest = run_label(script, levels, panel.first + panel.count - 1);
    size_t room = MIN(MOST_TICS, (pm_script_is_narrow(script) ? 34
                                  : script->for_terminal      ? 56
                                                              : 72) /
                                     (pm_text_width(newest) + 2));
    size_t stride = MAX(1, (panel.count + room - 1) / room);
    for (size_t i = (panel.count - 1) % stride; i < panel.count; i += stride)
        pm_script_tic(script, (double)i, "%s", run_label(script, levels, panel.first + i));
    pm_script_tics(script, "x");
    pm_script_line(script, "set xrange [-0.5:%g]\nset rmargin %zu", (double)panel.count - 0.5,
                   MAX(3, pm_text_width(newest) / 2 + 1));
}

static const char *latest_change(PmScript *script, const PmTable *levels, Panel panel)
{
    if (!panel.changed)
        return "no lasting change";
    size_t row = panel.first + panel.count - 1;
    while (!starts_level(levels, row))
        row--;
    const char *run = run_label(script, levels, row);
    double before = pm_table_number_at(levels, row - 1, "level"),
           after = pm_table_number_at(levels, row, "level");
    if (before > 0 && after > 0)
        return pm_script_text(script, "%+.1f%% at %s", 100 * (after / before - 1), run);
    return pm_script_text(script, "%s at %s", after > 0 ? "new" : "gone", run);
}

static void set_panel_title(PmScript *script, const PmTable *levels, Panel panel)
{
    const char *event = pm_table_text_at(levels, panel.first, "event");
    const char *series =
        pm_script_brief(script, pm_table_text_at(levels, panel.first, "series"), PM_SERIES_WIDTH);
    g_auto(GStrv) name = pm_names_shorten(&event, 1, PM_NAME_WIDTH);
    const char *subject = panel.is_total ? levels->series_label
                                         : pm_script_text(script, "%s, %s", name[0], levels->value_label);
    pm_script_set(script, "title", "%s%s%s: %s%s", subject, *series ? ", " : "", series,
                  latest_change(script, levels, panel), panel.fails ? ", fails the gate" : "");
}

static void put_panel_data(PmScript *script, const PmTable *levels, Panel panel, size_t number)
{
    pm_script_begin_data(script, "runs", number);
    for (size_t i = 0; i < panel.count; i++)
        pm_script_row(script, (double)i, pm_table_number_at(levels, panel.first + i, "value"),
                      pm_table_number_at(levels, panel.first + i, "isolated") != 0 ? 6 : 7);
    pm_script_end_data(script);
    pm_script_begin_data(script, "levels", number);
    for (size_t i = 0; i < panel.count; i++) {
        double level = pm_table_number_at(levels, panel.first + i, "level");
        if (i == 0 || starts_level(levels, panel.first + i))
            pm_script_row(script, (double)i - 0.5, level);
        if (i + 1 == panel.count || starts_level(levels, panel.first + i + 1))
            pm_script_row(script, (double)i + 0.5, level);
    }
    pm_script_end_data(script);
}

static void draw_panel(PmScript *script, const PmTable *levels, Panel panel, size_t number)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t row = panel.first; row < panel.first + panel.count; row++) {
        low = fmin(low, pm_table_number_at(levels, row, "value"));
        high = fmax(high, pm_table_number_at(levels, row, "value"));
    }
    /* A steady series must look steady, so the axis spans some percent at least. */
    double margin = fmax(0.15 * (high - low), high != 0 ? 0.02 * fabs(high) : 1);
    if (pm_axis_is_log(script, 'y', low, false))
        pm_axis_of_decades(script, 'y', (PmExtent){low / 1.1, high * 1.1});
    else
        pm_script_line(script, "unset logscale y\nset yrange [%.10g:%.10g]\nset ytics %g", low - margin,
                       high + margin, pm_round_step((high - low + 2 * margin) / 2.5));
    for (size_t i = 0; i < panel.count; i++)
        pm_script_hint(script, (double)i, pm_table_number_at(levels, panel.first + i, "value"), "%s: %.4g",
                       pm_table_text_at(levels, panel.first + i, "trial"),
                       pm_table_number_at(levels, panel.first + i, "value"));
    set_run_axis(script, levels, panel);
    set_panel_title(script, levels, panel);
    if (!script->for_terminal)
        pm_script_layer(script, "$runs%zu using 1:2:3 with points pt variable ps %g %s", number,
                        panel.count > 100 ? 0.4 : 0.9, pm_colour(PM_BLUE));
    pm_script_layer(script, "$levels%zu with lines lw 2 %s", number, pm_colour(PM_RED));
    if (script->for_terminal)
        pm_script_layer(script, "$runs%zu using 1:2 with points pt 'o'", number);
    pm_script_end_panel(script);
}

void pm_plot_history(PmScript *script, const PmTable *table)
{
    const PmTable *levels = table->plot_data ? table->plot_data : table;
    size_t all;
    g_autoptr(GArray) panels =
        choose_panels(levels, script->for_terminal ? MOST_PANELS_IN_TERMINAL : MOST_PANELS, &all);
    script->height = (int)MAX(360, 40 + 200 * panels->len);
    script->lines = 4 + 14 * panels->len;
    for (size_t i = 0; i < panels->len; i++)
        put_panel_data(script, levels, g_array_index(panels, Panel, i), i);
    pm_script_line(script, "unset key\nset lmargin 10\nset grid noxtics");
    pm_script_line(script, script->for_terminal ? "unset grid" : "set title offset 0,-0.6");
    pm_script_panels(script, pm_script_text(script, "layout %u,1", panels->len),
                     panels->len < all ? pm_script_text(script, "%u of %zu charts", panels->len, all) : NULL);
    for (size_t i = 0; i < panels->len; i++) {
        if (i + 1 == panels->len)
            pm_script_labels(script, levels->count_label, NULL);
        draw_panel(script, levels, g_array_index(panels, Panel, i), i);
    }
    pm_script_line(script, "unset multiplot");
}
