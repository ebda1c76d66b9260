/* Speedup, efficiency and rate against the count. */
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
};

typedef struct {
    const char *series, *event;
    size_t series_number, event_number; /* in the order of the table */
    GArray *rows;
} Curve;

typedef enum {
    EFFICIENCY,
    SPEEDUP,
    RATE,
} Quantity;

typedef struct {
    PmScript *script;
    const PmTable *table;
    const char *value;
    Quantity quantity;
    bool by_event, logarithmic;
    GArray *curves;
    size_t left_out;
} Chart;

static double number_at(const Chart *chart, const Curve *curve, size_t index, const char *column)
{
    return pm_table_number_at(chart->table, g_array_index(curve->rows, size_t, index), column);
}

static double ideal_at(const Chart *chart, const Curve *curve, size_t index)
{
    if (chart->quantity == RATE)
        return pm_table_number_at(chart->table->plot_data, g_array_index(curve->rows, size_t, index),
                                  "ideal");
    if (chart->quantity == SPEEDUP)
        return number_at(chart, curve, index, "speedup") / number_at(chart, curve, index, "efficiency");
    return 1;
}

/* "low" or "high"; only the tables of whole runs have them. */
static double bound_at(const Chart *chart, const Curve *curve, size_t index, const char *column)
{
    return chart->by_event || chart->quantity == RATE ? NAN : number_at(chart, curve, index, column);
}

static void clear_curve(void *curve)
{
    g_array_unref(((Curve *)curve)->rows);
}

/* The axes are logarithmic if most counts about double the one before. */
static void set_count_axis(Chart *chart)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < pm_table_height(chart->table); row++)
        g_array_append_vals(counts, &(double){pm_table_number_at(chart->table, row, "cores")}, 1);
    pm_sort_counts(counts);
    unsigned doublings = 0;
    for (size_t i = 1; i < counts->len; i++)
        doublings += g_array_index(counts, double, i) >= 1.7 * g_array_index(counts, double, i - 1);
    chart->logarithmic = counts->len >= 3 && 3 * doublings >= 2 * (counts->len - 1);
    pm_axis_of_counts(chart->script, counts, chart->logarithmic);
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
            if (curve.event_number < MOST_EVENT_CURVES && chart->curves->len < MOST_CURVES) {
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
        step = (last - first) / 13 + 1;
    for (int power = first; power <= last; power++)
        if (power % step == 0)
            pm_script_tic(script, exp2(power), power < 0 ? "1/%.10g" : "%.10g", exp2(abs(power)));
    pm_script_line(script, "set logscale y 2\nset yrange [%.10g:%.10g]", extent.low, extent.high);
    pm_script_tics(script, "y");
}

static void set_value_axis(const Chart *chart)
{
    double low = chart->quantity == RATE ? INFINITY : 1;
    double high = chart->quantity == RATE || shows_ratios(chart) ? DBL_MIN : 1;
    for (size_t c = 0; c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        for (size_t i = 0; i < curve->rows->len; i++) {
            double value = number_at(chart, curve, i, chart->value);
            double ideal = shows_ratios(chart) ? value : ideal_at(chart, curve, i);
            /* Two noisy repeats give a vast interval, which may leave the chart. */
            double above = fmin(bound_at(chart, curve, i, "high"), 2 * value);
            double below = fmax(bound_at(chart, curve, i, "low"), value / 2);
            bool has_interval = !isnan(bound_at(chart, curve, i, "high"));
            high = fmax(high, fmax(has_interval ? above : value, ideal));
            low = fmin(low, fmin(has_interval ? below : value, ideal));
        }
    }
    if (chart->quantity == EFFICIENCY || !chart->logarithmic || low <= 0 ||
        (chart->quantity == RATE && high < 10 * low))
        pm_script_line(chart->script, "set yrange [%.10g:%.10g]", fmin(1.08 * low, 0), 1.08 * high);
    else if (chart->quantity == RATE)
        pm_axis_of_decades(chart->script, (PmExtent){low / 1.15, high * 1.15});
    else
        set_doubling_axis(chart->script, (PmExtent){low / 1.15, high * 1.15});
}

/* Series that start from different counts each have their own ideal line. */
static void draw_ideal(const Chart *chart)
{
    const char *style = chart->script->for_terminal ? "lt 0" : "dt 2 lw 1.5 " PM_GREY;
    if (shows_ratios(chart))
        return;
    if (chart->quantity == EFFICIENCY || !chart->curves->len) {
        pm_script_layer(chart->script, "1 with lines %s title 'ideal'", style);
        return;
    }
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; c < chart->curves->len; c++) {
        const Curve *curve = &g_array_index(chart->curves, Curve, c);
        double ideal = ideal_at(chart, curve, 0);
        size_t last = curve->rows->len - 1;
        if (chart->quantity == RATE && (isnan(ideal) || !last))
            continue;
        /* Under weak scaling the ideal rate is level. */
        char *line = last && ideal_at(chart, curve, last) == ideal
                         ? g_strdup_printf("%.8e", ideal)
                         : g_strdup_printf("x / %.8g", number_at(chart, curve, 0, "cores") / ideal);
        if (g_hash_table_add(drawn, line))
            pm_script_layer(chart->script, "%s with lines %s %s", line, style,
                            g_hash_table_size(drawn) > 1 ? "notitle" : "title 'ideal'");
    }
}

/* Also makes room for them. */
static void name_curves(const Chart *chart, const char **titles)
{
    PmScript *script = chart->script;
    size_t count = chart->curves->len;
    const char *events[MOST_CURVES] = {NULL};
    for (size_t c = 0; c < count; c++)
        events[c] = g_array_index(chart->curves, Curve, c).event;
    g_auto(GStrv) brief = pm_names_shorten(events, count, PM_NAME_WIDTH);
    for (size_t c = 0; c < count; c++) {
        const char *series =
            pm_script_brief(script, g_array_index(chart->curves, Curve, c).series, PM_SERIES_WIDTH);
        titles[c] = *series || *brief[c]
                        ? pm_script_text(script, "%s%s%s", series, *series && *brief[c] ? ": " : "", brief[c])
                        : "measured";
        script->width = MAX(script->width, 680 + 9 * (int)pm_text_width(titles[c]));
    }
    script->height = MAX(script->height, 140 + 24 * (int)count);
}

/* By event, the colour tells the event and the dashes the series. */
static void draw_curve(const Chart *chart, size_t c, bool has_interval, const char *title)
{
    static const char *const dashes[] = {"1", "(8,5)", "(2,4)", "(10,4,2,4)", "(16,6)"};
    PmScript *script = chart->script;
    const Curve *curve = &g_array_index(chart->curves, Curve, c);
    const char *colour = strcmp(curve->event, "other") == 0
                             ? "lc rgb '#a8a8a8'"
                             : pm_colour(chart->by_event ? curve->event_number : c);
    if (has_interval && !script->for_terminal)
        pm_script_layer(script, "$curve%zu using 1:2:3:4 with yerrorbars pt -1 lw 1.2 %s notitle", c, colour);
    pm_script_layer(script, "$curve%zu using 1:2 with linespoints lw 2 dt %s pt %d ps 0.9 %s %s", c,
                    dashes[chart->by_event ? curve->series_number % G_N_ELEMENTS(dashes) : 0], pm_symbol(c),
                    colour, pm_script_legend(script, title));
}

static void draw_chart(PmScript *script, const PmTable *table, bool by_event)
{
    Chart chart = {.script = script, .table = table, .value = table->pivot.value, .by_event = by_event};
    int quantity = pm_word_index(chart.value, "efficiency|speedup|steps_per_second");
    chart.quantity = quantity < 0 ? EFFICIENCY : (Quantity)quantity; /* a ratio has the same plain axis */
    collect_curves(&chart);
    pm_script_labels(script, table->count_label, table->value_label);
    if (chart.left_out)
        pm_script_line(script, "set title 'the first %u of %zu curves'", chart.curves->len,
                       chart.curves->len + chart.left_out);
    pm_script_legend_title(script, table->series_label);
    set_count_axis(&chart);
    set_value_axis(&chart);

    bool has_interval[MOST_CURVES] = {false};
    for (size_t c = 0; c < chart.curves->len; c++) {
        const Curve *curve = &g_array_index(chart.curves, Curve, c);
        pm_script_begin_data(script, "curve", c);
        for (size_t i = 0; i < curve->rows->len; i++) {
            double low = bound_at(&chart, curve, i, "low");
            double high = bound_at(&chart, curve, i, "high");
            has_interval[c] |= low < high;
            pm_script_row(script, number_at(&chart, curve, i, "cores"),
                          number_at(&chart, curve, i, chart.value), low, high);
        }
        pm_script_end_data(script);
    }
    const char *titles[MOST_CURVES] = {NULL};
    name_curves(&chart, titles);
    /* Last in a legend, but characters drawn last would hide the curves. */
    if (script->for_terminal)
        draw_ideal(&chart);
    for (size_t c = 0; c < chart.curves->len; c++)
        draw_curve(&chart, c, has_interval[c], titles[c]);
    if (!script->for_terminal)
        draw_ideal(&chart);
    g_array_unref(chart.curves);
}

static void draw_with_floor(PmScript *script, const PmTable *total)
{
    size_t rings = 0;
    pm_script_begin_data(script, "largest", 0);
    for (size_t row = 0; row < pm_table_height(total); row++) {
        if (pm_table_number_at(total, row, "largest_above_floor") != 0) {
            pm_script_row(script, pm_table_number_at(total, row, "cores"),
                          pm_table_number_at(total, row, "efficiency"));
            rings++;
        }
    }
    pm_script_end_data(script);
    draw_chart(script, total, false);
    double least = pm_table_number_at(total, 0, "floor");
    pm_script_layer(script, "%.10e with lines lw 1.2 lc rgb '#404040' title 'floor %g'", least, least);
    if (rings)
        pm_script_layer(script, "$largest0 with points pt 6 ps 2 lc rgb '#000000' title 'largest above'");
}

void pm_plot_scaling(PmScript *script, const PmTable *total)
{
    if (pm_table_has(total, "largest_above_floor"))
        draw_with_floor(script, total);
    else
        draw_chart(script, total, false);
}

void pm_plot_floor(PmScript *script, const PmTable *floor)
{
    draw_with_floor(script, floor->plot_data);
}

void pm_plot_rate(PmScript *script, const PmTable *rate)
{
    draw_chart(script, rate, false);
}

void pm_plot_scaling_events(PmScript *script, const PmTable *events)
{
    draw_chart(script, events, true);
}

void pm_plot_speedup_and_losses(PmScript *script, const PmTable *events)
{
    gssize start = (gssize)script->text->len;
    size_t upper_lines = script->lines;
    draw_chart(script, events, true);
    if (isnan(pm_table_number_at(events, 0, "loss")))
        return; /* the metric does not add up */
    int upper_height = script->height, lower_height = 420;
    pm_script_end_panel(script);
    pm_script_line(script,
                   "unset logscale\nunset title\nset key title ''\nset xtics autofreq\nset ytics autofreq");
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
    draw_chart(script, curves, true);
}
