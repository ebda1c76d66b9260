/* Speedup, efficiency, time, rate and cost against the count. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"

enum {
    MOST_EVENT_CURVES = 8,
    MOST_CURVES = 30,
    MOST_IN_PANEL = 6,
    MOST_PANELS = 12,
    PANEL_WIDTH = 360,
};

#define INTERVAL_ROOM 1.3

typedef struct {
    const char *series, *event;
    size_t series_number, event_number; /* in the order of the table */
    GArray *rows;
    size_t panel, style;
    const char *label; /* its series within the panel */
} Curve;

typedef enum {
    EFFICIENCY,
    SPEEDUP,
    AMOUNT, /* a time, a rate or a cost, whose ideal is in a column */
} Quantity;

typedef struct {
    PmScript *script;
    const PmTable *table;
    const char *value;
    Quantity quantity;
    bool by_event, logarithmic;
    bool may_have_panels;
    GArray *curves;
    size_t left_out;
    GPtrArray *panels; /* their titles */
} Chart;

static double number_at(const Chart *chart, const Curve *curve, size_t index, const char *column)
{
    return pm_table_number_at(chart->table, g_array_index(curve->rows, size_t, index), column);
}

static double ideal_at(const Chart *chart, const Curve *curve, size_t index)
{
    if (chart->quantity == AMOUNT)
        return pm_table_number_at(chart->table->plot_data ? chart->table->plot_data : chart->table,
                                  g_array_index(curve->rows, size_t, index), "ideal");
    if (chart->quantity == SPEEDUP)
        return number_at(chart, curve, index, "speedup") / number_at(chart, curve, index, "efficiency");
    return 1;
}

/* "low" or "high"; only the tables of whole runs have them. */
static double bound_at(const Chart *chart, const Curve *curve, size_t index, const char *column)
{
    return pm_script_has_intervals(chart->script) && pm_table_has(chart->table, column)
               ? number_at(chart, curve, index, column)
               : NAN;
}

static void clear_curve(void *curve)
{
    g_array_unref(((Curve *)curve)->rows);
}

/* The axes are logarithmic if most counts about double the one before. */
static void set_count_axis(Chart *chart, double share)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < pm_table_height(chart->table); row++)
        g_array_append_vals(counts, &(double){pm_table_number_at(chart->table, row, "cores")}, 1);
    pm_sort_counts(counts);
    unsigned doublings = 0;
    for (size_t i = 1; i < counts->len; i++)
        doublings += g_array_index(counts, double, i) >= 1.7 * g_array_index(counts, double, i - 1);
    /* On a linear axis, half of the counts would crowd into its first eighth. */
    bool is_crowded = counts->len >= 3 && 8 * g_array_index(counts, double, counts->len / 2) <=
                                              g_array_index(counts, double, counts->len - 1);
    chart->logarithmic = pm_axis_is_log(
        chart->script, 'x', 1, is_crowded || (counts->len >= 3 && 3 * doublings >= 2 * (counts->len - 1)));
    pm_axis_of_counts(chart->script, counts, chart->logarithmic, share);
}

/* Numbers texts from 0 as they are met. */
static size_t number_of(GHashTable *met, const char *text)
{
    if (!g_hash_table_contains(met, text))
        g_hash_table_insert(met, (void *)text, GSIZE_TO_POINTER(g_hash_table_size(met)));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(met, text));
}

/* A curve for each series, or for each series and event. A row without a value starts none. */
static void collect_curves(Chart *chart)
{
    chart->curves = g_array_new(false, false, sizeof(Curve));
    g_array_set_clear_func(chart->curves, clear_curve);
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) all_series = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) position_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < pm_table_height(chart->table); row++) {
        Curve curve = {.series = pm_table_text_at(chart->table, row, "series"),
                       .event = chart->by_event ? pm_table_text_at(chart->table, row, "event") : ""};
        curve.series_number = number_of(all_series, curve.series);
        curve.event_number = number_of(events, curve.event);
        if (isnan(pm_table_number_at(chart->table, row, chart->value)))
            continue;
        char *key = g_strdup_printf("%zu %zu", curve.series_number, curve.event_number);
        size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(position_of, key));
        if (!position) {
            position = SIZE_MAX;
            if (curve.event_number < MOST_EVENT_CURVES &&
                chart->curves->len < (chart->may_have_panels ? MOST_PANELS * MOST_IN_PANEL : MOST_CURVES)) {
                curve.rows = g_array_new(false, false, sizeof(size_t));
                position = g_array_append_val(chart->curves, curve)->len;
            }
            chart->left_out += position == SIZE_MAX;
        }
        g_hash_table_insert(position_of, key, GSIZE_TO_POINTER(position));
        if (position != SIZE_MAX)
            g_array_append_val(g_array_index(chart->curves, Curve, position - 1).rows, row);
    }
}

/* The values of a formula, for which 1 is no ideal. */
static bool shows_ratios(const Chart *chart)
{
    return chart->table->of_ratios && chart->curves->len;
}

static void set_doubling_axis(PmScript *script, PmExtent extent)
{
    int first = (int)ceil(log2(extent.low)), last = (int)floor(log2(extent.high)),
        step = (last - first) / (script->room || script->has_panels ? 8 : 13) + 1;
    for (int power = first; power <= last; power++)
        if (power % step == 0)
            pm_script_tic(script, exp2(power), power < 0 ? "1/%.10g" : "%.10g", exp2(abs(power)));
    pm_script_line(script, "set logscale y 2\nset yrange [%.10g:%.10g]", extent.low, extent.high);
    pm_script_tics(script, "y");
}

/* Two noisy repeats give a vast interval. The axis gives it a little room, and the rest leaves the chart. */
static PmExtent value_extent(const Chart *chart)
{
    PmExtent values = {chart->quantity == AMOUNT ? INFINITY : 1,
                       chart->quantity == AMOUNT || shows_ratios(chart) ? DBL_MIN : 1},
             bounds = values;
    for (size_t c = 0; c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        for (size_t i = 0; i < curve->rows->len; i++) {
            double value = number_at(chart, curve, i, chart->value);
            double ideal = shows_ratios(chart) ? value : ideal_at(chart, curve, i);
            values = (PmExtent){fmin(values.low, fmin(value, ideal)), fmax(values.high, fmax(value, ideal))};
            bounds = (PmExtent){fmin(bounds.low, bound_at(chart, curve, i, "low")),
                                fmax(bounds.high, bound_at(chart, curve, i, "high"))};
        }
    }
    return (PmExtent){fmin(values.low, fmax(bounds.low, values.low / INTERVAL_ROOM)),
                      fmax(values.high, fmin(bounds.high, values.high * INTERVAL_ROOM))};
}

static PmExtent set_value_axis(const Chart *chart)
{
    PmExtent extent = value_extent(chart), wider = {extent.low / 1.15, extent.high * 1.15};
    bool suits_log = chart->logarithmic && (chart->quantity == SPEEDUP ||
                                            (chart->quantity == AMOUNT && extent.high >= 8 * extent.low));
    if (!pm_axis_is_log(chart->script, 'y', extent.low, suits_log)) {
        wider = (PmExtent){fmin(1.08 * extent.low, 0), 1.08 * extent.high};
        pm_script_line(chart->script, "set yrange [%.10g:%.10g]", wider.low, wider.high);
    } else if (chart->quantity == SPEEDUP) {
        set_doubling_axis(chart->script, wider);
    } else {
        pm_axis_of_decades(chart->script, 'y', wider);
    }
    return wider;
}

/* A function of x. Ideal scaling leaves a quantity level, or makes it rise or fall in step with the count. */
static char *ideal_line(const Chart *chart, const Curve *curve)
{
    size_t last = curve->rows->len - 1;
    double count = number_at(chart, curve, 0, "cores"), ideal = ideal_at(chart, curve, 0),
           growth = ideal_at(chart, curve, last) / ideal;
    if (chart->quantity == EFFICIENCY)
        return g_strdup("1");
    if (!isfinite(growth) || (chart->quantity == AMOUNT && !last))
        return NULL;
    double power =
        last ? round(1e6 * log(growth) / log(number_at(chart, curve, last, "cores") / count)) / 1e6 : 1;
    return g_strdup_printf("%.7e * x**%.7e", ideal / pow(count, power), power + 0.0);
}

/* Series that start from different counts or times each have their own ideal line. */
static void draw_ideal(const Chart *chart, size_t panel)
{
    PmScript *script = chart->script;
    const char *style = script->for_terminal && !script->screen.unicode ? "lt 0" : "dt 2 lw 1.5 " PM_GREY;
    if (!chart->curves->len)
        pm_script_layer(script, "1 with lines %s title 'ideal'", style);
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; !shows_ratios(chart) && c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        char *line = curve->panel == panel ? ideal_line(chart, curve) : NULL;
        if (line && g_hash_table_add(drawn, line))
            pm_script_layer(script, "%s with lines %s %s", line, style,
                            g_hash_table_size(drawn) > 1 ? "notitle" : pm_script_legend(script, "ideal"));
    }
}

/* Gives each value of the first key of the series a panel, or with events, each series. False if that makes
 * too many panels, or too full ones. */
static bool share_out_by_name(Chart *chart)
{
    g_autoptr(GHashTable) panels = g_hash_table_new(g_str_hash, g_str_equal),
                          labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t c = 0; c < chart->curves->len; c++) {
        Curve *curve = &g_array_index(chart->curves, Curve, c);
        size_t length = chart->by_event ? strlen(curve->series) : strcspn(curve->series, ";");
        const char *title = pm_script_text(chart->script, "%.*s", (int)length, curve->series);
        curve->panel = number_of(panels, title);
        curve->label = curve->series + length + (curve->series[length] == ';');
        curve->style = chart->by_event ? curve->event_number : number_of(labels, curve->label);
        if (curve->panel == chart->panels->len)
            g_ptr_array_add(chart->panels, (void *)title);
    }
    return chart->panels->len > 1 && chart->panels->len <= MOST_PANELS &&
           (chart->by_event ||
            (g_hash_table_size(labels) > 1 && g_hash_table_size(labels) <= MOST_EVENT_CURVES));
}

static void share_out(Chart *chart)
{
    size_t count = chart->curves->len;
    bool is_crowded = chart->may_have_panels && count > (chart->by_event ? MOST_EVENT_CURVES : MOST_IN_PANEL);
    if (is_crowded && share_out_by_name(chart))
        return;
    size_t panels = is_crowded ? (count + MOST_IN_PANEL - 1) / MOST_IN_PANEL : 1,
           each = (count + panels - 1) / panels;
    g_ptr_array_set_size(chart->panels, 0);
    g_ptr_array_set_size(chart->panels, count ? (int)((count + each - 1) / each) : 1);
    for (size_t c = 0; c < count; c++) {
        Curve *curve = &g_array_index(chart->curves, Curve, c);
        curve->panel = c / each;
        curve->style = chart->by_event ? curve->event_number : c % each;
        curve->label = curve->series;
    }
}

static GPtrArray *name_curves(const Chart *chart)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (size_t c = 0; c < chart->curves->len; c++)
        g_ptr_array_add(events, (void *)g_array_index(chart->curves, Curve, c).event);
    g_auto(GStrv) brief = pm_names_shorten((const char **)events->pdata, events->len, PM_NAME_WIDTH);
    GPtrArray *titles = g_ptr_array_new();
    for (size_t c = 0; c < chart->curves->len; c++) {
        const char *series =
            pm_script_brief(chart->script, g_array_index(chart->curves, Curve, c).label, PM_SERIES_WIDTH);
        g_ptr_array_add(titles, (void *)(*series || *brief[c]
                                             ? pm_script_text(chart->script, "%s%s%s", series,
                                                              *series && *brief[c] ? ": " : "", brief[c])
                                             : "measured"));
    }
    return titles;
}

/* Its columns are the count, the value, an interval, and one that leaves the chart. */
static void write_curve(const Chart *chart, size_t c, const char *title, PmExtent axis)
{
    const Curve *curve = &g_array_index(chart->curves, Curve, c);
    pm_script_begin_data(chart->script, "curve", c);
    for (size_t i = 0; i < curve->rows->len; i++) {
        double count = number_at(chart, curve, i, "cores"), value = number_at(chart, curve, i, chart->value);
        double low = bound_at(chart, curve, i, "low"), high = bound_at(chart, curve, i, "high");
        bool is_vast = high > axis.high && high > 2 * value;
        pm_script_hint(chart->script, count, value > 0 ? value : NAN,
                       low < high ? "%s at %g: %.4g (%.4g to %.4g)" : "%s at %g: %.4g", title, count, value,
                       low, high);
        low = low < axis.low ? axis.low : low;
        high = high > axis.high ? axis.high : high;
        pm_script_row(chart->script, count, value, is_vast ? NAN : low, is_vast ? NAN : high,
                      is_vast ? low : NAN, is_vast ? high : NAN);
    }
    pm_script_end_data(chart->script);
}

/* Symbols and dashes tell curves apart where colours do not. Where a panel has the events of several series,
 * the dashes tell the series. */
static void draw_curve(const Chart *chart, size_t c, const char *title)
{
    static const char *const dashes[] = {"1", "(8,4)", "(2,3)", "(10,3,2,3)", "(14,5)", "(4,3)"};
    PmScript *script = chart->script;
    const Curve *curve = &g_array_index(chart->curves, Curve, c);
    const char *colour = strcmp(curve->event, "other") == 0 ? "lc rgb '#a8a8a8'" : pm_colour(curve->style);
    size_t dash = !chart->by_event ? curve->style : *curve->label ? curve->series_number : 0;
    bool has_interval = false;
    for (size_t i = 0; i < curve->rows->len; i++)
        has_interval |= bound_at(chart, curve, i, "low") < bound_at(chart, curve, i, "high");
    if (has_interval) {
        pm_script_layer(script,
                        "$curve%zu using 1:" PM_IF_KNOWN(3, 2) ":3:4 with yerrorbars pt -1 lw 1.2 %s notitle",
                        c, colour);
        pm_script_layer(script,
                        "$curve%zu using 1:5:(0):($6-$5) with vectors nohead dt (1,4) lw 1 %s notitle", c,
                        colour);
    }
    pm_script_layer(script, "$curve%zu using 1:2 with linespoints lw 2 dt %s pt %d ps 0.9 %s %s", c,
                    dashes[dash % G_N_ELEMENTS(dashes)], pm_symbol(curve->style), colour,
                    pm_script_legend(script, title));
}

static void draw_panel(const Chart *chart, size_t panel, const GPtrArray *titles, PmExtent axis)
{
    for (size_t c = 0; c < chart->curves->len; c++)
        if (g_array_index(chart->curves, Curve, c).panel == panel)
            write_curve(chart, c, titles->pdata[c], axis);
    /* Last in a legend, but characters drawn last would hide the curves. */
    if (chart->script->for_terminal)
        draw_ideal(chart, panel);
    for (size_t c = 0; c < chart->curves->len; c++)
        if (g_array_index(chart->curves, Curve, c).panel == panel)
            draw_curve(chart, c, titles->pdata[c]);
    if (!chart->script->for_terminal)
        draw_ideal(chart, panel);
}

/* All have the same axes, and each has its legend below it. */
static void draw_panels(Chart *chart, const GPtrArray *titles, const char *heading)
{
    PmScript *script = chart->script;
    size_t count = chart->panels->len, across = count == 4 ? 2 : MIN(count, 3), widest = 0;
    across = script->room ? CLAMP((size_t)script->room / PANEL_WIDTH, 1, across) : across;
    size_t down = (count + across - 1) / across;
    for (size_t c = 0; c < titles->len; c++)
        widest = MAX(widest, pm_text_width(titles->pdata[c]));
    size_t entries = (titles->len + count - 1) / count + 1, in_line = MAX(PANEL_WIDTH / (9 * widest + 70), 1);
    script->width = (int)(across * MAX(PANEL_WIDTH + 40, 9 * widest + 140));
    script->height = (int)(40 + down * (310 + 22 * ((entries + in_line - 1) / in_line)));
    pm_script_line(script, "set key below horizontal");
    pm_script_panels(script, pm_script_text(script, "layout %zu,%zu", down, across), heading);
    set_count_axis(chart, 1.0 / (double)across);
    PmExtent axis = set_value_axis(chart);
    for (size_t panel = 0; panel < count; panel++) {
        if (chart->panels->pdata[panel])
            pm_script_set(script, "title", "%s",
                          pm_script_brief(script, chart->panels->pdata[panel], PM_NAME_WIDTH));
        draw_panel(chart, panel, titles, axis);
        pm_script_end_panel(script);
    }
    pm_script_line(script, "unset multiplot");
}

static void draw_chart(PmScript *script, const PmTable *table, bool by_event, bool may_have_panels)
{
    g_autoptr(GPtrArray) panels = g_ptr_array_new();
    Chart chart = {.script = script,
                   .table = table,
                   .value = table->pivot.value,
                   .by_event = by_event,
                   .may_have_panels = may_have_panels && !script->for_terminal,
                   .panels = panels};
    /* A ratio has the plain axis of an efficiency. */
    chart.quantity = table->of_ratios || g_str_equal(chart.value, "efficiency") ? EFFICIENCY
                     : g_str_equal(chart.value, "speedup")                      ? SPEEDUP
                                                                                : AMOUNT;
    script->has_curves = true;
    collect_curves(&chart);
    share_out(&chart);
    g_autoptr(GPtrArray) titles = name_curves(&chart);
    pm_script_labels(script, table->count_label, table->value_label);
    const char *heading = chart.left_out
                              ? pm_script_text(script, "the first %u of %zu curves", chart.curves->len,
                                               chart.curves->len + chart.left_out)
                              : NULL;
    if (panels->len > 1) {
        draw_panels(&chart, titles, heading ? heading : table->series_label);
    } else {
        if (heading)
            pm_script_set(script, "title", "%s", heading);
        if (table->series_label &&
            !g_str_has_prefix(titles->len ? titles->pdata[0] : "", table->series_label))
            pm_script_legend_title(script, table->series_label);
        set_count_axis(&chart, 1);
        draw_panel(&chart, 0, titles, set_value_axis(&chart));
        script->width = MAX(script->width, 680 + 9 * (int)script->widest_entry);
        script->height = MAX(script->height, 140 + 24 * (int)titles->len);
    }
    g_array_unref(chart.curves);
}

/* Draws the chart with a ring around each point whose row has a mark in a column. */
static void draw_with_rings(PmScript *script, const PmTable *table, const char *column, const char *title)
{
    size_t rings = 0;
    bool is_text = pm_table_column(table, pm_table_find(table, column))->type != PM_NUMBER;
    pm_script_begin_data(script, "rings", 0);
    for (size_t row = 0; row < pm_table_height(table); row++) {
        if (is_text ? *pm_table_text_at(table, row, column) : pm_table_number_at(table, row, column) != 0) {
            pm_script_row(script, pm_table_number_at(table, row, "cores"),
                          pm_table_number_at(table, row, table->pivot.value));
            rings++;
        }
    }
    pm_script_end_data(script);
    draw_chart(script, table, false, false);
    if (rings)
        pm_script_layer(script, "$rings0 with points pt %s ps 2 lc rgb '#000000' %s",
                        !script->for_terminal    ? "6"
                        : script->screen.unicode ? "'\u25ce'"
                                                 : "'@'",
                        pm_script_legend(script, title));
}

static void draw_with_floor(PmScript *script, const PmTable *total)
{
    draw_with_rings(script, total, "largest_above_floor", "last efficient");
    double least = pm_table_number_at(total, 0, "floor");
    pm_script_layer(script, "%.10e with lines lw 1.2 lc rgb '#404040' title 'floor %g'", least, least);
}

void pm_plot_scaling(PmScript *script, const PmTable *total)
{
    if (pm_table_has(total, "largest_above_floor"))
        draw_with_floor(script, total);
    else if (pm_table_has(total, "recommended"))
        draw_with_rings(script, total, "recommended", "recommended");
    else
        draw_chart(script, total, false, true);
}

void pm_plot_floor(PmScript *script, const PmTable *floor)
{
    draw_with_floor(script, floor->plot_data);
}

void pm_plot_scaling_events(PmScript *script, const PmTable *events)
{
    draw_chart(script, events, true, true);
}

void pm_plot_speedup_and_losses(PmScript *script, const PmTable *events)
{
    gssize start = (gssize)script->text->len;
    size_t upper_lines = script->lines;
    draw_chart(script, events, true, false);
    if (isnan(pm_table_number_at(events, 0, "loss")))
        return; /* the metric does not add up */
    int upper_height = script->height, lower_height = 420;
    pm_script_end_panel(script);
    pm_script_line(script,
                   "unset logscale\nunset title\nset key title ''\nset xtics autofreq\nset ytics autofreq");
    script->options.labels[1] = NULL;
    gssize middle = (gssize)script->text->len;
    pm_plot_losses(script, events);
    pm_script_end_panel(script);
    pm_script_line(script, "unset multiplot");

    /* Only now are the sizes of both panels known. */
    script->lines += upper_lines;
    script->height += lower_height;
    double upper = script->for_terminal ? (double)upper_lines / (double)script->lines
                                        : (double)upper_height / script->height;
    g_autofree char *lower_panel = g_strdup_printf("set origin 0,0\nset size 1,%g\n", 1 - upper);
    g_autofree char *upper_panel =
        g_strdup_printf("set multiplot\nset origin 0,%g\nset size 1,%g\n", 1 - upper, upper);
    g_string_insert(script->text, middle, lower_panel);
    g_string_insert(script->text, start, upper_panel);
}

/* Each factor is drawn as if it were an event, the products first. */
void pm_plot_pop(PmScript *script, const PmTable *pop)
{
    static const char *const factors[] = {"global_efficiency",        "parallel_efficiency", "load_balance",
                                          "communication_efficiency", "computation_scaling", "mpi_efficiency",
                                          "thread_efficiency"};
    /* Without threads, the last two are the parallel efficiency and 1. */
    size_t count = G_N_ELEMENTS(factors) - 2;
    for (size_t row = 0; row < pm_table_height(pop); row++)
        if (pm_table_number_at(pop, row, "thread_efficiency") != 1)
            count = G_N_ELEMENTS(factors);
    g_autoptr(PmTable) curves = pm_table_new(pop->name);
    pm_table_columns(curves, PM_TEXT, "series,event");
    pm_table_columns(curves, PM_NUMBER, "cores,efficiency");
    curves->pivot.value = "efficiency";
    curves->value_label = pop->value_label;
    curves->count_label = pop->count_label;
    curves->series_label = pop->series_label;
    for (size_t row = 0; row < pm_table_height(pop); row++) {
        for (size_t i = 0; i < count; i++) {
            pm_table_text(curves, pm_table_text_at(pop, row, "series"));
            pm_table_text(curves, factors[i]);
            pm_table_put(curves, pm_table_number_at(pop, row, "cores"),
                         pm_table_number_at(pop, row, factors[i]));
        }
    }
    draw_chart(script, curves, true, true);
}
