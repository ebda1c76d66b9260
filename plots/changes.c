/* What changed: between two runs as bars, and through a history as levels. */
#include <math.h>
#include <string.h>

#include "core/names.h"
#include "core/text.h"
#include "plots/plots.h"

enum {
    MOST_BARS = 12,
    MOST_PANELS = 5,
    MOST_PANELS_IN_TEXT = 2,
    MOST_TICS = 20,
    TIC_WIDTH = 25,
    BLUE = 0,
    RED = 3,
};

#define SIGNIFICANT 0.05

typedef enum {
    BAR_MORE,
    BAR_LESS,
    BAR_UNSURE,
    BAR_KINDS,
} BarKind;

static BarKind bar_kind(const PmTable *events, size_t row)
{
    if (pm_table_number_at(events, row, "p_adjusted") > SIGNIFICANT)
        return BAR_UNSURE;
    return pm_table_number_at(events, row, "change") < 0 ? BAR_LESS : BAR_MORE;
}

static char *bar_label(const PmTable *events, size_t row, const char *name)
{
    const char *status = pm_table_text_at(events, row, "status");
    double percent = 100 * (pm_table_number_at(events, row, "ratio") - 1);
    if (*status || isnan(percent))
        return *status ? g_strdup_printf("%s (%s)", name, status) : g_strdup(name);
    return g_strdup_printf("%s (%+.*f%%)", name, fabs(percent) < 10, percent);
}

/* Returns how many bars there are of this kind. */
static size_t put_bars(PmScript *script, const PmTable *events, size_t first, size_t count, BarKind kind)
{
    double half = script->for_terminal ? 0 : 0.36;
    size_t found = 0;
    pm_script_begin_data(script, "bars", kind);
    for (size_t i = 0; i < count; i++) {
        double change = pm_table_number_at(events, first + i, "change"), y = (double)i;
        if (bar_kind(events, first + i) != kind)
            continue;
        pm_script_row(script, change, y, 0, change, y - half, y + half,
                      pm_table_number_at(events, first + i, "low"),
                      pm_table_number_at(events, first + i, "high"));
        found++;
    }
    pm_script_end_data(script);
    return found;
}

void pm_plot_diff(PmScript *script, const PmTable *table)
{
    const PmTable *events = table->plot_data;
    /* The run time does not belong on an axis of calls. */
    size_t rows = pm_table_height(events), first = strcmp(events->value_label, "calls") == 0;
    size_t count = MIN(rows - first, MOST_BARS + 1 - first);
    g_auto(GStrv) names = pm_short_events(events, "event");
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    double low = 0, high = 0;
    for (size_t row = first; row < first + count; row++) {
        double change = pm_table_number_at(events, row, "change");
        g_ptr_array_add(labels, bar_label(events, row, names[row]));
        low = fmin(low, fmin(change, pm_table_number_at(events, row, "low")));
        high = fmax(high, fmax(change, pm_table_number_at(events, row, "high")));
    }
    double span = high > low ? high - low : 1, power = pow(10, floor(log10(span / 2)));
    double steps = span / 2 / power;
    script->width = 960;
    script->height = (int)MAX(140 + 26 * count, 220);
    pm_script_line(script, "set style fill %s\nset grid noytics\nset ytics scale 0",
                   script->for_terminal ? "empty" : "solid noborder");
    pm_script_rows(script, (const char *const *)labels->pdata, count, 1);
    pm_script_line(script, "set xrange [%g:%g]\nset xtics %g\nset yzeroaxis lt 1 lc rgb '#404040'",
                   low - 0.03 * span, high + 0.03 * span, power * (steps < 5 ? MIN(floor(steps), 2) : 5));
    if (span >= 1e5)
        pm_script_line(script, "set format x '%%.1s%%c'");
    if (script->for_terminal)
        pm_script_line(script, "unset key");
    if (first + count < rows)
        pm_script_line(script, "set title 'the %d largest changes of %zu events'", MOST_BARS, rows - 1);
    g_autofree char *quantity = g_strdup_printf("change in %s", events->value_label);
    pm_script_labels(script, quantity, NULL);

    const char *const titles[] = {"more", "less", "within noise"};
    const char *const colours[] = {pm_colour(RED), pm_colour(BLUE), "lc rgb '#b8b8b8'"};
    size_t found[BAR_KINDS];
    for (BarKind kind = 0; kind < BAR_KINDS; kind++)
        found[kind] = put_bars(script, events, first, count, kind);
    for (BarKind kind = 0; kind < BAR_KINDS; kind++)
        if (found[kind])
            pm_script_layer(script, "$bars%u using 1:2:3:4:5:6 with boxxyerror %s title '%s'", kind,
                            colours[kind], titles[kind]);
    bool with_range = !script->for_terminal && !isnan(pm_table_number_at(events, 0, "low"));
    for (BarKind kind = 0, drawn = 0; with_range && kind < BAR_KINDS; kind++)
        if (found[kind])
            pm_script_layer(script, "$bars%u using 1:2:7:8 with xerrorbars pt -1 lc rgb '#303030' title '%s'",
                            kind, drawn++ ? "" : "95% interval");
}

/* The rows of one event of one series. */
typedef struct {
    size_t first, count;
    bool is_total, changed;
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
    return right->changed - left->changed;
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
        if (panel.is_total || panel.changed)
            g_array_append_val(panels, panel);
    }
    *all = panels->len;
    g_array_sort(panels, by_interest);
    g_array_set_size(panels, (guint)MIN(*all, most));
    g_array_sort(panels, by_row);
    return panels;
}

static char *run_label(const PmTable *levels, size_t row)
{
    const char *order = pm_table_text_at(levels, row, "order");
    g_autofree char *printable = pm_printable(*order ? order : pm_table_text_at(levels, row, "trial"));
    return pm_elide(printable, TIC_WIDTH);
}

/* As many labels as fit side by side, counted back from the newest run. */
static void set_run_axis(PmScript *script, const PmTable *levels, Panel panel)
{
    g_autofree char *newest = run_label(levels, panel.first + panel.count - 1);
    size_t room = MIN(MOST_TICS, (script->for_terminal ? 56 : 72) / (pm_text_width(newest) + 2));
    size_t stride = MAX(1, (panel.count + room - 1) / room);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    double positions[MOST_TICS];
    for (size_t i = (panel.count - 1) % stride; i < panel.count; i += stride) {
        positions[labels->len] = (double)i;
        g_ptr_array_add(labels, run_label(levels, panel.first + i));
    }
    pm_script_tics(script, "x", (const char *const *)labels->pdata, positions, labels->len);
    pm_script_line(script, "set xrange [-0.5:%g]\nset rmargin %zu", (double)panel.count - 0.5,
                   MAX(3, pm_text_width(newest) / 2 + 1));
}

static void set_panel_title(PmScript *script, const PmTable *levels, Panel panel)
{
    const char *event = pm_table_text_at(levels, panel.first, "event");
    const char *series = pm_table_text_at(levels, panel.first, "series");
    g_auto(GStrv) name = pm_names_shorten(&event, 1, PM_NAME_WIDTH);
    g_autoptr(GString) title = g_string_new(panel.is_total ? levels->series_label : name[0]);
    if (!panel.is_total)
        g_string_append_printf(title, ", %s", levels->value_label);
    if (*series)
        g_string_append_printf(title, ", %.40s", series);
    size_t row = panel.first + panel.count - 1;
    while (panel.changed && !starts_level(levels, row))
        row--;
    g_autofree char *run = run_label(levels, row);
    double before = pm_table_number_at(levels, row - 1, "level"),
           after = pm_table_number_at(levels, row, "level");
    if (!panel.changed)
        g_string_append(title, ": no lasting change");
    else if (before > 0 && after > 0)
        g_string_append_printf(title, ": %+.1f%% at %s", 100 * (after / before - 1), run);
    else
        g_string_append_printf(title, ": %s at %s", after > 0 ? "new" : "gone", run);
    pm_script_line(script, "set title %s offset 0,%g", pm_script_quote(script, "%s", title->str),
                   script->for_terminal ? 0 : -0.6);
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
    double margin = fmax(0.15 * (high - low), 0.02 * fabs(high)), span = high - low + 2 * margin;
    double power = pow(10, floor(log10(span / 2.5))), steps = span / 2.5 / power;
    pm_script_line(script, "set yrange [%.10g:%.10g]\nset ytics %g", low - margin, high + margin,
                   power * (steps < 5 ? MIN(floor(steps), 2) : 5));
    set_run_axis(script, levels, panel);
    set_panel_title(script, levels, panel);
    script->layers = 0; /* each panel has its own plot command */
    if (!script->for_terminal)
        pm_script_layer(script, "$runs%zu using 1:2:3 with points pt variable ps %g %s", number,
                        panel.count > 100 ? 0.4 : 0.9, pm_colour(BLUE));
    pm_script_layer(script, "$levels%zu with lines lw 2 %s", number, pm_colour(RED));
    if (script->for_terminal)
        pm_script_layer(script, "$runs%zu using 1:2 with points pt 'o'", number);
    pm_script_line(script, "%s", "");
}

void pm_plot_history(PmScript *script, const PmTable *table)
{
    const PmTable *levels = table->plot_data ? table->plot_data : table;
    size_t all;
    g_autoptr(GArray) panels =
        choose_panels(levels, script->for_terminal ? MOST_PANELS_IN_TEXT : MOST_PANELS, &all);
    script->height = (int)MAX(360, 40 + 200 * panels->len);
    script->lines = 4 + 14 * panels->len;
    for (size_t i = 0; i < panels->len; i++)
        put_panel_data(script, levels, g_array_index(panels, Panel, i), i);
    pm_script_line(script, "unset key\nset lmargin 10\nset grid noxtics");
    if (script->for_terminal)
        pm_script_line(script, "unset grid");
    g_autofree char *cut = g_strdup_printf(" title '%u of %zu charts'", panels->len, all);
    pm_script_line(script, "set multiplot layout %u,1%s", panels->len, panels->len < all ? cut : "");
    for (size_t i = 0; i < panels->len; i++) {
        if (i + 1 == panels->len)
            pm_script_labels(script, levels->count_label, NULL);
        draw_panel(script, levels, g_array_index(panels, Panel, i), i);
    }
    pm_script_line(script, "unset multiplot");
}
