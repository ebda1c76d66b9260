/* A labelled row for each counter, file, leak or routine. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "plots/plots.h"

enum {
    MOST_ROWS = 20,
    LABEL_WIDTH = 48,
    TERMINAL_LABEL_WIDTH = 32,
};

static GPtrArray *new_labels(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* "name (remark)", or whichever of the two is not empty. */
static void add_label(GPtrArray *labels, const PmScript *script, const char *name, const char *remark)
{
    g_autofree char *text =
        *name && *remark ? g_strdup_printf("%s (%s)", name, remark) : g_strconcat(name, remark, NULL);
    g_autofree char *printable = pm_printable(text);
    g_ptr_array_add(labels, pm_elide(printable, script->for_terminal ? TERMINAL_LABEL_WIDTH : LABEL_WIDTH));
}

static size_t rows_shown(const PmTable *table)
{
    return MIN(pm_table_height(table), MOST_ROWS);
}

static void set_up_rows(PmScript *script, const PmTable *table, const GPtrArray *labels, const char *quantity)
{
    script->width = 960;
    for (size_t i = 0; i < labels->len; i++)
        script->width = MAX(script->width, 520 + 10 * (int)pm_text_width(labels->pdata[i]));
    script->height = 130 + 24 * (int)labels->len;
    pm_script_rows(script, (const char *const *)labels->pdata, labels->len, 1);
    pm_script_line(script, "unset key\nset grid noytics\nset ytics scale 0\nset rmargin 5");
    pm_script_labels(script, quantity, NULL);
    if (labels->len < pm_table_height(table))
        pm_script_line(script, "set title 'the first %u of %zu rows'", labels->len, pm_table_height(table));
}

static void plot_bars(PmScript *script, const PmTable *table, const GPtrArray *labels, const char *column,
                      const char *quantity)
{
    set_up_rows(script, table, labels, quantity);
    double largest = 1;
    pm_script_begin_data(script, "bars", 0);
    for (size_t row = 0; row < labels->len; row++) {
        double value = pm_table_number_at(table, row, column);
        largest = fmax(largest, value);
        pm_script_row(script, isnan(value) ? 0 : value, (double)row, isnan(value) ? 0 : 1);
    }
    pm_script_end_data(script);
    double half = script->for_terminal ? 0 : 0.38;
    pm_script_line(script, "set xrange [0:%.10g]\nset format x '%%.1s%%c'", largest * 1.2);
    if (script->for_terminal)
        pm_script_line(script, "set xtics %g",
                       pow(10, floor(log10(largest))) * (fmod(log10(largest), 1) > 0.6 ? 2 : 1));
    pm_script_layer(script, "$bars0 using 1:2:(0):1:($2-%g):($2+%g) with boxxyerror fill %s %s", half, half,
                    script->for_terminal ? "empty" : "solid noborder", pm_colour(4));
    pm_script_layer(script,
                    "$bars0 using 1:2:($3 > 0 ? gprintf($1 < 1000 ? '%%.0f' : '%%.1s%%c', $1) : 'undefined') "
                    "with labels left offset 1,0");
}

/* Counters differ in unit and by many powers of ten, so the axis is logarithmic unless a mean is negative. */
static void plot_ranges(PmScript *script, const PmTable *table, const GPtrArray *labels)
{
    static const char *const columns[] = {"mean", "min", "max"};
    bool logarithmic = true;
    for (size_t row = 0; row < labels->len; row++)
        logarithmic &= !(pm_table_number_at(table, row, "mean") < 0);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < labels->len * G_N_ELEMENTS(columns); i++) {
        double value =
            pm_table_number_at(table, i / G_N_ELEMENTS(columns), columns[i % G_N_ELEMENTS(columns)]);
        low = value > 0 || !logarithmic ? fmin(low, value) : low;
        high = fmax(high, value);
    }
    if (low > high)
        low = high = 1;
    double margin = fmax(high - low, fabs(low)) / 20;
    low = logarithmic ? low / 3 : low - margin;
    set_up_rows(script, table, labels,
                script->for_terminal ? "mean, and min to max"
                                     : "mean of the samples, and min to max, in each counter's own unit");
    pm_script_line(script, "set xrange [%.10g:%.10g]", low, logarithmic ? high * 3 : high + margin);
    if (logarithmic)
        pm_script_line(script, "set logscale x\nset format x '%%g'\nunset mxtics%s",
                       script->for_terminal ? "\nset xtics 100" : "");
    pm_script_line(script, "set errorbars %d", !script->for_terminal);
    pm_script_begin_data(script, "ranges", 0);
    for (size_t row = 0; row < labels->len; row++) {
        double mean = pm_table_number_at(table, row, "mean");
        double min = pm_table_number_at(table, row, "min"), max = pm_table_number_at(table, row, "max");
        /* A zero is drawn at the edge, and an undefined mean beyond the rows. */
        pm_script_row(script, fmax(mean, low), isnan(mean) ? -9 : (double)row,
                      fmax(isnan(min) ? mean : min, low), fmax(isnan(max) ? mean : max, low));
    }
    pm_script_end_data(script);
    pm_script_layer(script, "$ranges0 using 1:2:3:4 with xerrorbars pt %s %s",
                    script->for_terminal ? "'o'" : "7", pm_colour(0));
}

void pm_plot_counters(PmScript *script, const PmTable *counters)
{
    g_autoptr(GPtrArray) labels = new_labels();
    for (size_t row = 0; row < rows_shown(counters); row++)
        add_label(labels, script, pm_table_text_at(counters, row, "counter"), "");
    plot_ranges(script, counters, labels);
}

void pm_plot_contexts(PmScript *script, const PmTable *contexts)
{
    g_autoptr(GPtrArray) labels = new_labels();
    g_auto(GStrv) paths = pm_short_events(contexts, "path");
    const char *first = pm_table_text_at(contexts, 0, "counter");
    bool one_counter = true;
    for (size_t row = 0; row < pm_table_height(contexts); row++)
        one_counter &= strcmp(pm_table_text_at(contexts, row, "counter"), first) == 0;
    for (size_t row = 0; row < rows_shown(contexts); row++) {
        add_label(labels, script, one_counter ? paths[row] : pm_table_text_at(contexts, row, "counter"), "");
        if (!one_counter && !script->for_terminal) {
            g_autofree char *counter = labels->pdata[row];
            labels->pdata[row] = g_strconcat(counter, " : ", paths[row], NULL);
        }
    }
    if (one_counter && !script->for_terminal)
        pm_script_line(script, "set x2label %s", pm_script_quote(script, "%s", first));
    plot_ranges(script, contexts, labels);
}

void pm_plot_io(PmScript *script, const PmTable *io)
{
    g_autoptr(GPtrArray) labels = new_labels();
    for (size_t row = 0; row < rows_shown(io); row++) {
        const char *file = pm_table_text_at(io, row, "file"),
                   *interface = pm_table_text_at(io, row, "interface");
        double rate = pm_table_number_at(io, row, "mean_mb_s");
        g_autoptr(GString) remark = g_string_new(strcmp(interface, "POSIX") == 0 ? "" : "MPI-IO ");
        g_string_append(remark, pm_table_text_at(io, row, "operation"));
        if (!isnan(rate) && !script->for_terminal)
            g_string_append_printf(remark, rate < 100 ? ", %.3g MB/s" : ", %.0f MB/s", rate);
        add_label(labels, script, *file ? file : "no file named", remark->str);
    }
    plot_bars(script, io, labels, "bytes", "bytes, over all ranks");
}

void pm_plot_leaks(PmScript *script, const PmTable *leaks)
{
    g_autoptr(GPtrArray) labels = new_labels();
    g_auto(GStrv) paths = pm_short_events(leaks, "path");
    for (size_t row = 0; row < rows_shown(leaks); row++) {
        bool has_path = *pm_table_text_at(leaks, row, "path");
        add_label(labels, script, has_path ? paths[row] : pm_table_text_at(leaks, row, "allocation"), "");
    }
    plot_bars(script, leaks, labels, "bytes", "bytes never freed, over all ranks");
}

void pm_plot_overhead(PmScript *script, const PmTable *routines)
{
    g_autoptr(GPtrArray) labels = new_labels();
    g_auto(GStrv) names = pm_short_events(routines, "event");
    for (size_t row = 0; row < rows_shown(routines); row++) {
        double each = 1e6 * pm_table_number_at(routines, row, "time_per_call");
        g_autoptr(GString) remark = g_string_new(NULL);
        if (strcmp(pm_table_text_at(routines, row, "reason"), "throttled") == 0)
            g_string_append(remark, "throttled");
        if (!isnan(each))
            g_string_append_printf(remark, each < 10 ? "%s%.2g us" : "%s%.0f us", remark->len ? ", " : "",
                                   each);
        add_label(labels, script, names[row], script->for_terminal ? "" : remark->str);
    }
    plot_bars(script, routines, labels, "calls", "timed calls, over all threads");
}
