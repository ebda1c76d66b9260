/* Speedup and efficiency against the count. */
#include <math.h>
#include <string.h>

#include "core/names.h"
#include "core/text.h"
#include "plots/plots.h"

enum {
    MOST_EVENT_CURVES = 8,
    MOST_CURVES = 30,
    SERIES_WIDTH = 44,
};

typedef struct {
    const char *series, *event;
    GArray *rows;
} Curve;

typedef struct {
    PmScript *script;
    const PmTable *table;
    const char *value;
    bool is_speedup, logarithmic;
    GArray *curves;
    size_t left_out;
    GArray *counts; /* distinct and ascending */
} Chart;

static double number_at(const Chart *chart, const Curve *curve, size_t index, const char *column)
{
    return pm_table_number_at(chart->table, g_array_index(curve->rows, size_t, index), column);
}

static void clear_curve(void *curve)
{
    g_array_unref(((Curve *)curve)->rows);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void collect_counts(Chart *chart)
{
    GArray *counts = chart->counts = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < pm_table_height(chart->table); row++)
        g_array_append_vals(counts, &(double){pm_table_number_at(chart->table, row, "cores")}, 1);
    g_array_sort(counts, ascending);
    double *all = &g_array_index(counts, double, 0);
    unsigned distinct = 1, doublings = 0;
    for (size_t i = 1; i < counts->len; i++) {
        if (all[i] == all[distinct - 1])
            continue;
        doublings += all[i] >= 1.7 * all[distinct - 1];
        all[distinct++] = all[i];
    }
    g_array_set_size(counts, distinct);
    chart->logarithmic = distinct >= 3 && 3 * doublings >= 2 * (distinct - 1);
}

/* A curve for each series, or for each series and event. A row without a value starts none. */
static void collect_curves(Chart *chart, bool by_event)
{
    chart->curves = g_array_new(false, false, sizeof(Curve));
    g_array_set_clear_func(chart->curves, clear_curve);
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) position_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < pm_table_height(chart->table); row++) {
        Curve curve = {pm_table_text_at(chart->table, row, "series"),
                       by_event ? pm_table_text_at(chart->table, row, "event") : "", NULL};
        if (isnan(pm_table_number_at(chart->table, row, chart->value)))
            continue;
        char *key = g_strconcat(curve.series, "\n", curve.event, NULL);
        size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(position_of, key));
        if (!position) {
            if (g_hash_table_size(events) < MOST_EVENT_CURVES)
                g_hash_table_add(events, (void *)curve.event);
            position = SIZE_MAX;
            if (g_hash_table_contains(events, curve.event) && chart->curves->len < MOST_CURVES) {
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

static double axis_position(const Chart *chart, double count)
{
    return chart->logarithmic ? log2(count) : count;
}

/* A tic at every measured count, and a label wherever there is room for it. */
static void set_count_axis(const Chart *chart)
{
    const double *counts = &g_array_index(chart->counts, double, 0);
    size_t total = chart->counts->len;
    double low = axis_position(chart, counts[0]), high = axis_position(chart, counts[total - 1]);
    double span = high > low ? high - low : 1, character = span / 62, free_from = -INFINITY;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < total; i++) {
        char *label = g_strdup_printf("%.10g", counts[i]);
        double at = axis_position(chart, counts[i]), half = character * ((double)strlen(label) + 0.6) / 2;
        if (at - half >= free_from)
            free_from = at + half;
        else
            *label = '\0';
        g_ptr_array_add(labels, label);
    }
    low -= 0.03 * span;
    high += 0.03 * span;
    if (chart->logarithmic)
        pm_script_line(chart->script, "set logscale x 2\nset xrange [%.10g:%.10g]", exp2(low), exp2(high));
    else
        pm_script_line(chart->script, "set xrange [%.10g:%.10g]", low, high);
    pm_script_tics(chart->script, "x", (const char *const *)labels->pdata, counts, total);
}

static void set_value_axis(const Chart *chart, bool with_intervals)
{
    double low = 1, high = 1;
    for (size_t c = 0; c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        for (size_t i = 0; i < curve->rows->len; i++) {
            double value = number_at(chart, curve, i, chart->value);
            double ideal = chart->is_speedup ? value / number_at(chart, curve, i, "efficiency") : 1;
            /* Two noisy repeats give a vast interval, which may leave the chart. */
            double above = with_intervals ? fmin(number_at(chart, curve, i, "high"), 2 * value) : value;
            double below = with_intervals ? fmax(number_at(chart, curve, i, "low"), value / 2) : value;
            bool has_interval = with_intervals && !isnan(number_at(chart, curve, i, "high"));
            high = fmax(high, fmax(has_interval ? above : value, ideal));
            low = fmin(low, fmin(has_interval ? below : value, ideal));
        }
    }
    if (!chart->is_speedup || !chart->logarithmic) {
        pm_script_line(chart->script, "set yrange [0:%.10g]", 1.08 * high);
        return;
    }
    pm_script_line(chart->script, "set logscale y 2\nset yrange [%.10g:%.10g]", low / 1.15, high * 1.15);
    int first = (int)ceil(log2(low / 1.15)), last = (int)floor(log2(high * 1.15)),
        step = (last - first) / 13 + 1;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(double));
    for (int power = first; power <= last; power++) {
        if (power % step)
            continue;
        g_ptr_array_add(labels, g_strdup_printf(power < 0 ? "1/%.10g" : "%.10g", exp2(abs(power))));
        g_array_append_vals(positions, &(double){exp2(power)}, 1);
    }
    pm_script_tics(chart->script, "y", (const char *const *)labels->pdata, (void *)positions->data,
                   labels->len);
}

/* Series that start from different counts each have their own ideal line. */
static void draw_ideal(const Chart *chart)
{
    const char *style = chart->script->for_terminal ? "lt 0" : "dt 2 lw 1.5 " PM_GREY;
    if (!chart->is_speedup || !chart->curves->len) {
        pm_script_layer(chart->script, "1 with lines %s title 'ideal'", style);
        return;
    }
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        double ideal = number_at(chart, curve, 0, "speedup") / number_at(chart, curve, 0, "efficiency");
        char *baseline = g_strdup_printf("%.8g", number_at(chart, curve, 0, "cores") / ideal);
        if (g_hash_table_add(drawn, baseline))
            pm_script_layer(chart->script, "x / %s with lines %s %s", baseline, style,
                            c ? "notitle" : "title 'ideal'");
    }
}

static GPtrArray *curve_titles(const Chart *chart)
{
    size_t count = chart->curves->len;
    g_autofree const char **events = g_new(const char *, count + 1);
    for (size_t c = 0; c < count; c++)
        events[c] = g_array_index(chart->curves, Curve, c).event;
    g_auto(GStrv) brief = pm_names_shorten(events, count, PM_NAME_WIDTH);
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; c < count; c++) {
        g_autofree char *printable = pm_printable(g_array_index(chart->curves, Curve, c).series);
        g_autofree char *series = pm_elide(printable, SERIES_WIDTH);
        char *title = *series || *brief[c]
                          ? g_strconcat(series, *series && *brief[c] ? ": " : "", brief[c], NULL)
                          : g_strdup("measured");
        g_ptr_array_add(titles, title);
        chart->script->width = MAX(chart->script->width, 680 + 9 * (int)pm_text_width(title));
    }
    chart->script->height = MAX(chart->script->height, 140 + 24 * (int)count);
    return titles;
}

static void draw_chart(PmScript *script, const PmTable *table, bool by_event)
{
    Chart chart = {.script = script, .table = table, .value = table->pivot.value};
    chart.is_speedup = strcmp(chart.value, "speedup") == 0;
    collect_counts(&chart);
    collect_curves(&chart, by_event);
    pm_script_labels(script, table->count_label, table->value_label);
    if (chart.left_out)
        pm_script_line(script, "set title 'the first %u of %zu curves'", chart.curves->len,
                       chart.curves->len + chart.left_out);
    if (table->series_label)
        pm_script_line(script, "set key title %s", pm_script_quote(script, "%s", table->series_label));
    set_count_axis(&chart);
    set_value_axis(&chart, !by_event);

    g_autofree bool *has_interval = g_new0(bool, chart.curves->len + 1);
    for (size_t c = 0; c < chart.curves->len; c++) {
        const Curve *curve = &g_array_index(chart.curves, Curve, c);
        pm_script_begin_data(script, "curve", c);
        for (size_t i = 0; i < curve->rows->len; i++) {
            double low = by_event ? NAN : number_at(&chart, curve, i, "low");
            double high = by_event ? NAN : number_at(&chart, curve, i, "high");
            has_interval[c] |= low < high;
            pm_script_row(script, number_at(&chart, curve, i, "cores"),
                          number_at(&chart, curve, i, chart.value), low, high);
        }
        pm_script_end_data(script);
    }
    g_autoptr(GPtrArray) titles = curve_titles(&chart);
    /* Last in a legend, but characters drawn last would hide the curves. */
    if (script->for_terminal)
        draw_ideal(&chart);
    for (size_t c = 0; c < chart.curves->len; c++) {
        if (has_interval[c] && !script->for_terminal)
            pm_script_layer(script, "$curve%zu using 1:2:3:4 with yerrorbars pt -1 lw 1.2 %s notitle", c,
                            pm_colour(c));
        pm_script_layer(script, "$curve%zu using 1:2 with linespoints lw 2 pt %d ps 0.9 %s title %s", c,
                        pm_symbol(c), pm_colour(c), pm_script_quote(script, "%s", (char *)titles->pdata[c]));
    }
    if (!script->for_terminal)
        draw_ideal(&chart);
    g_array_unref(chart.curves);
    g_array_unref(chart.counts);
}

void pm_plot_scaling(PmScript *script, const PmTable *total)
{
    draw_chart(script, total, false);
}

void pm_plot_scaling_events(PmScript *script, const PmTable *events)
{
    draw_chart(script, events, true);
}
