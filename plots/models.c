/* Fitted laws: measured points, the curve with its band, and the predictions. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "plots/plots.h"

enum {
    SERIES_WIDTH = 36,
    AXIS_CHARACTERS = 56,
};

static const char *const PARTS[] = {"measured", "predicted", "line"};

static bool is_part(const PmTable *curves, size_t row, const char *part)
{
    return strcmp(pm_table_text_at(curves, row, "part"), part) == 0;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A tic at each count that is measured or predicted, where there is room for its label. */
static void set_count_axis(PmScript *script, const PmTable *curves)
{
    g_autoptr(GArray) marked = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < pm_table_height(curves); row++)
        if (!is_part(curves, row, "line"))
            g_array_append_vals(marked, &(double){pm_table_number_at(curves, row, "cores")}, 1);
    g_array_sort(marked, ascending);
    double *counts = &g_array_index(marked, double, 0);
    double low = counts[0], high = counts[marked->len - 1], span = log(high / low), free_from = -INFINITY;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < marked->len; i++) {
        g_autofree char *label = g_strdup_printf("%.10g", counts[i]);
        double half = span / AXIS_CHARACTERS * ((double)strlen(label) + 0.6) / 2;
        if (log(counts[i]) - half < free_from)
            continue;
        free_from = log(counts[i]) + half;
        counts[labels->len] = counts[i];
        g_ptr_array_add(labels, g_steal_pointer(&label));
    }
    pm_script_line(script, "set logscale x\nset xrange [%.10g:%.10g]", low / exp(0.03 * span),
                   high * exp(0.03 * span));
    pm_script_tics(script, "x", (const char *const *)labels->pdata, counts, labels->len);
}

/* Logarithmic, with tics at 1, 2 and 5 or as near to that as suits the range. A wide band may leave it. */
static void set_value_axis(PmScript *script, const PmTable *curves)
{
    double low = INFINITY, high = 0;
    for (size_t row = 0; row < pm_table_height(curves); row++) {
        double value = pm_table_number_at(curves, row, "time");
        double room = pm_table_number_at(curves, row, "poor") != 0 ? 1 : 3;
        if (isnan(value) || (room == 1 && is_part(curves, row, "line")))
            continue;
        low = fmin(low, fmax(fmin(pm_table_number_at(curves, row, "low"), value), value / room));
        high = fmax(high, fmin(fmax(pm_table_number_at(curves, row, "high"), value), value * room));
    }
    low /= 1.2;
    high *= 1.2;
    if (high < 6 * low) {
        pm_script_line(script, "set yrange [0:%.10g]", high);
        return;
    }
    pm_script_line(script, "set logscale y\nset yrange [%.10g:%.10g]", low, high);
    if (high > 2000 * low)
        return;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(double));
    for (int power = (int)floor(log10(low)); power <= (int)floor(log10(high)); power++) {
        for (int i = 0; i < 3; i++) {
            double position = (const double[]){1, 2, 5}[i] * pow(10, power);
            g_ptr_array_add(labels, g_strdup_printf("%g", position));
            g_array_append_val(positions, position);
        }
    }
    pm_script_tics(script, "y", (const char *const *)labels->pdata, (void *)positions->data, labels->len);
}

/* Writes a data block for each part of the curve that starts at `row`, and returns the row after it. */
static size_t write_curve(PmScript *script, const PmTable *curves, size_t row, size_t number)
{
    for (size_t part = 0; part < G_N_ELEMENTS(PARTS); part++) {
        pm_script_begin_data(script, PARTS[part], number);
        for (; row < pm_table_height(curves) && is_part(curves, row, PARTS[part]); row++)
            pm_script_row(script, pm_table_number_at(curves, row, "cores"),
                          pm_table_number_at(curves, row, "time"), pm_table_number_at(curves, row, "low"),
                          pm_table_number_at(curves, row, "high"));
        pm_script_end_data(script);
    }
    return row;
}

static void draw_curve(PmScript *script, size_t c, const char *title, bool poor)
{
    const char *quoted = pm_script_quote(script, "%s", title);
    if (script->for_terminal) {
        pm_script_layer(script, "$line%zu using 1:2 with lines lt 0 notitle", c);
        pm_script_layer(script, "$measured%zu using 1:2 with points pt %zu title %s", c, c + 1, quoted);
        pm_script_layer(script, "$predicted%zu using 1:2 with points pt '?' notitle", c);
        return;
    }
    pm_script_layer(script, "$line%zu using 1:2 with lines lw 2 dt %d %s title %s", c, poor ? 2 : 1,
                    pm_colour(c), quoted);
    pm_script_layer(script, "$measured%zu using 1:2 with points pt 7 ps 0.9 %s notitle", c, pm_colour(c));
    pm_script_layer(script, "$predicted%zu using 1:2 with points pt 6 ps 1.1 lw 1.5 %s notitle", c,
                    pm_colour(c));
}

static char *title_of(const PmTable *curves, size_t row, const char *event)
{
    g_autofree char *printable = pm_printable(pm_table_text_at(curves, row, "series"));
    g_autofree char *series = pm_elide(printable, SERIES_WIDTH);
    return g_strdup_printf("%s: %s", *series && strcmp(event, "total") == 0 ? series : event,
                           pm_table_text_at(curves, row, "formula"));
}

void pm_plot_models(PmScript *script, const PmTable *table)
{
    const PmTable *curves = table->plot_data;
    pm_script_labels(script, curves->count_label, curves->value_label);
    set_count_axis(script, curves);
    set_value_axis(script, curves);

    g_auto(GStrv) events = pm_short_events(curves, "event");
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) poor = g_array_new(false, false, sizeof(bool));
    bool any_poor = false;
    for (size_t row = 0; row < pm_table_height(curves);) {
        char *title = title_of(curves, row, events[row]);
        bool is_poor = pm_table_number_at(curves, row, "poor") != 0;
        row = write_curve(script, curves, row, titles->len);
        g_ptr_array_add(titles, title);
        g_array_append_val(poor, is_poor);
        any_poor |= is_poor;
        script->width = MAX(script->width, 680 + 8 * (int)pm_text_width(title));
    }
    if (curves->series_label)
        pm_script_line(script, "set key title %s", pm_script_quote(script, "%s", curves->series_label));
    if (script->for_terminal) {
        pm_script_line(script, "set key below left vertical maxcols 1");
        script->lines += titles->len;
    } else {
        pm_script_line(script, "set title 'dots: measured; rings: predicted; bands: 95%% intervals%s'",
                       any_poor ? "; dashed: a poor fit" : "");
    }
    /* The band of an event that fits poorly would cover all else. */
    for (size_t c = 0; c < titles->len; c++)
        if (!script->for_terminal && !g_array_index(poor, bool, c))
            pm_script_layer(
                script,
                "$line%zu using 1:3:4 with filledcurves fs transparent solid 0.18 noborder %s notitle", c,
                pm_colour(c));
    for (size_t c = 0; c < titles->len; c++)
        draw_curve(script, c, titles->pdata[c], g_array_index(poor, bool, c));
}
