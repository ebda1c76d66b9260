/* A labelled row for each counter, file, leak or routine. */
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_ROWS = 20,
    LABEL_WIDTH = 48,
    TERMINAL_COUNTER_WIDTH = 18, /* beside a routine */
    LEGEND_PIXELS = 140,
};

/* The rows of a table that are drawn, from the top down. */
typedef struct {
    const PmTable *table;
    size_t count, rows[MOST_ROWS];
} Shown;

static double value_of(const Shown *shown, size_t index, const char *column)
{
    return pm_table_number_at(shown->table, shown->rows[index], column);
}

static const char *text_of(const Shown *shown, size_t index, const char *column)
{
    return pm_table_text_at(shown->table, shown->rows[index], column);
}

static Shown first_rows(const PmTable *table)
{
    Shown shown = {.table = table, .count = MIN(pm_table_height(table), MOST_ROWS)};
    for (size_t i = 0; i < shown.count; i++)
        shown.rows[i] = i;
    return shown;
}

/* Those with the largest numbers in a column, or with a `sign` of -1 the smallest. */
static Shown extreme_rows(const PmTable *table, const char *column, double sign)
{
    Shown shown = first_rows(table);
    g_autofree double *sizes = g_new(double, pm_table_height(table));
    for (size_t row = 0; row < pm_table_height(table); row++)
        sizes[row] = fmax(sign * pm_table_number_at(table, row, column), -INFINITY);
    gsl_sort_largest_index(shown.rows, shown.count, sizes, 1, pm_table_height(table));
    return shown;
}

static void label_row(PmScript *script, size_t index, const char *name, const char *remark)
{
    const char *label = *remark ? pm_script_text(script, "%s (%s)", name, remark) : name;
    pm_script_tic(script, (double)index, "%s", pm_script_brief(script, label, LABEL_WIDTH));
}

/* `which` says how the rows were chosen. */
static void set_up_rows(PmScript *script, const Shown *shown, const char *which)
{
    pm_rows_set_up(script, 1);
    script->width = MAX(script->width - LEGEND_PIXELS, 960);
    pm_script_line(script, "unset key\nset rmargin 5");
    if (shown->count < pm_table_height(shown->table))
        pm_script_set(script, "title", "the %zu %s of %zu", shown->count, which,
                      pm_table_height(shown->table));
}

/* Each bar has its number beside it. */
static void plot_bars(PmScript *script, const Shown *shown, const char *column, double factor,
                      const char *quantity)
{
    double largest = 0;
    pm_script_begin_data(script, "bars", 0);
    for (size_t i = 0; i < shown->count; i++) {
        double value = fmax(factor * value_of(shown, i, column), 0);
        largest = fmax(largest, value);
        pm_put_bar(script, (double)i, 1, 0, value);
    }
    pm_script_end_data(script);
    for (size_t i = 0; i < shown->count; i++) {
        double value = factor * value_of(shown, i, column);
        const char *number =
            pm_script_text(script, "gprintf('%s', %.10e)", value < 1000 ? "%.3g" : "%.1s%c", value);
        pm_script_line(script, "set label %s at %.10e, %zu left offset 1,0 front",
                       isnan(value) ? "'undefined'" : number, fmax(value, 0), i);
    }
    pm_rows_values(script, (pm_script_is_narrow(script) ? 1.5 : 1.15) * largest, quantity);
    pm_script_layer(script, "$bars0 " PM_BARS " %s", pm_colour(PM_SKY_BLUE));
}

/* Counters differ in unit and by many powers of ten, so the axis is logarithmic unless a mean is negative. */
static void plot_ranges(PmScript *script, const Shown *shown)
{
    static const char *const columns[] = {"mean", "min", "max"};
    bool logarithmic = true;
    for (size_t row = 0; row < shown->count; row++)
        logarithmic &= !(value_of(shown, row, "mean") < 0);
    logarithmic = pm_axis_is_log(script, 'x', logarithmic, true);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < shown->count; i++) {
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            double value = value_of(shown, i, columns[c]);
            low = value > 0 || !logarithmic ? fmin(low, value) : low;
            high = fmax(high, value);
        }
    }
    if (low > high)
        low = high = 1;
    double margin = fmax(high - low, fabs(low)) / 20;
    low = logarithmic ? low / 3 : low - margin;
    set_up_rows(script, shown, "largest means");
    pm_script_set(script, "xlabel",
                  script->for_terminal ? "mean, and min to max"
                                       : "mean of the samples, and min to max, in each counter's own unit");
    if (logarithmic)
        pm_axis_of_decades(script, 'x', (PmExtent){low, high * 3});
    else
        pm_script_line(script, "set xrange [%.10g:%.10g]", low, high + margin);
    pm_script_line(script, "set errorbars %d", !script->for_terminal);
    pm_script_begin_data(script, "ranges", 0);
    for (size_t row = 0; row < shown->count; row++) {
        double mean = value_of(shown, row, "mean");
        double min = value_of(shown, row, "min"), max = value_of(shown, row, "max");
        min = script->options.no_intervals ? NAN : min;
        max = script->options.no_intervals ? NAN : max;
        pm_script_hint(script, fmax(mean, low), isnan(mean) ? NAN : (double)row, "%.4g, from %.4g to %.4g",
                       mean, min, max);
        /* A zero is drawn at the edge, and an undefined mean beyond the rows. */
        pm_script_row(script, fmax(mean, low), isnan(mean) ? -9 : (double)row,
                      fmax(isnan(min) ? mean : min, low), fmax(isnan(max) ? mean : max, low));
    }
    pm_script_end_data(script);
    pm_script_layer(script, "$ranges0 using 1:2:3:4 with xerrorbars pt %s %s",
                    script->for_terminal ? "'o'" : "7", pm_colour(PM_BLUE));
}

/* By name as in the table, unless there are too many. */
static Shown choose_counters(const PmTable *table)
{
    return pm_table_height(table) > MOST_ROWS ? extreme_rows(table, "mean", 1) : first_rows(table);
}

void pm_plot_counters(PmScript *script, const PmTable *counters)
{
    Shown shown = choose_counters(counters);
    for (size_t i = 0; i < shown.count; i++)
        label_row(script, i, text_of(&shown, i, "counter"), "");
    plot_ranges(script, &shown);
}

void pm_plot_contexts(PmScript *script, const PmTable *contexts)
{
    Shown shown = choose_counters(contexts);
    g_autoptr(PmTable) drawn = pm_table_new(contexts->name);
    pm_table_columns(drawn, PM_EVENT, "path");
    bool one_counter = true;
    for (size_t i = 0; i < shown.count; i++) {
        one_counter &= strcmp(text_of(&shown, i, "counter"), text_of(&shown, 0, "counter")) == 0;
        pm_table_text(drawn, text_of(&shown, i, "path"));
    }
    g_auto(GStrv) paths = pm_short_events(drawn, "path");
    for (size_t i = 0; i < shown.count; i++) {
        const char *counter = pm_script_brief(script, text_of(&shown, i, "counter"),
                                              script->for_terminal ? TERMINAL_COUNTER_WIDTH : LABEL_WIDTH);
        if (one_counter)
            pm_script_tic(script, (double)i, "%s", paths[i]);
        else
            pm_script_tic(script, (double)i, "%s : %s", counter,
                          script->for_terminal ? pm_name_leaf(paths[i]) : paths[i]);
    }
    if (one_counter)
        pm_script_set(script, "x2label", "%s", text_of(&shown, 0, "counter"));
    plot_ranges(script, &shown);
}

void pm_plot_io(PmScript *script, const PmTable *io)
{
    Shown shown = first_rows(io);
    for (size_t i = 0; i < shown.count; i++) {
        const char *file = text_of(&shown, i, "file");
        double rate = value_of(&shown, i, "mean_mb_s");
        g_autoptr(GString) remark =
            g_string_new(strcmp(text_of(&shown, i, "interface"), "POSIX") == 0 ? "" : "MPI-IO ");
        g_string_append(remark, text_of(&shown, i, "operation"));
        if (!isnan(rate) && !script->for_terminal)
            g_string_append_printf(remark, rate < 100 ? ", %.3g MB/s" : ", %.0f MB/s", rate);
        label_row(script, i, *file ? file : "no file named", remark->str);
    }
    set_up_rows(script, &shown, "largest");
    plot_bars(script, &shown, "bytes", 1, "bytes, over all ranks");
}

void pm_plot_leaks(PmScript *script, const PmTable *leaks)
{
    Shown shown = first_rows(leaks);
    g_auto(GStrv) paths = pm_short_events(leaks, "path");
    for (size_t i = 0; i < shown.count; i++)
        label_row(script, i, *text_of(&shown, i, "path") ? paths[i] : text_of(&shown, i, "allocation"), "");
    set_up_rows(script, &shown, "largest");
    plot_bars(script, &shown, "bytes", 1, "bytes never freed, over all ranks");
}

static bool is_throttled(const PmTable *routines, size_t row)
{
    return strcmp(pm_table_text_at(routines, row, "reason"), "throttled") == 0;
}

/* TAU stops counting every throttled routine at the same number of calls, so only time tells those apart. */
void pm_plot_overhead(PmScript *script, const PmTable *routines)
{
    bool by_time = true;
    for (size_t row = 0; row < pm_table_height(routines); row++)
        by_time &= is_throttled(routines, row) && !isnan(pm_table_number_at(routines, row, "time_per_call"));
    Shown shown = by_time ? extreme_rows(routines, "time_per_call", -1) : first_rows(routines);
    g_auto(GStrv) names = pm_short_events(routines, "event");
    for (size_t i = 0; i < shown.count; i++) {
        double each = 1e6 * value_of(&shown, i, "time_per_call");
        g_autoptr(GString) remark = g_string_new(is_throttled(routines, shown.rows[i]) ? "throttled" : "");
        if (!isnan(each))
            g_string_append_printf(remark, each < 10 ? "%s%.2g us" : "%s%.0f us", remark->len ? ", " : "",
                                   each);
        label_row(script, i, names[shown.rows[i]], by_time || script->for_terminal ? "" : remark->str);
    }
    set_up_rows(script, &shown, by_time ? "shortest" : "most called");
    if (by_time)
        plot_bars(script, &shown, "time_per_call", 1e6, "microseconds a call; all are throttled");
    else
        plot_bars(script, &shown, "calls", 1, "timed calls, over all threads");
}
