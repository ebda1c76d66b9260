/* Fitted laws: measured points, the curve with its band, and the predictions. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"

#define FILLED_SYMBOLS 6

static const char *const PARTS[] = {"measured", "predicted", "line"};

static bool is_part(const PmTable *curves, size_t row, const char *part)
{
    return strcmp(pm_table_text_at(curves, row, "part"), part) == 0;
}

static void set_count_axis(PmScript *script, const PmTable *curves)
{
    g_autoptr(GArray) marked = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < pm_table_height(curves); row++)
        if (!is_part(curves, row, "line"))
            g_array_append_vals(marked, &(double){pm_table_number_at(curves, row, "cores")}, 1);
    pm_sort_counts(marked);
    pm_axis_of_counts(script, marked, pm_axis_is_log(script, 'x', 1, true), 1);
}

/* A wide band may leave the axis. */
static void set_value_axis(PmScript *script, const PmTable *curves)
{
    double low = INFINITY, high = 0;
    for (size_t row = 0; row < pm_table_height(curves); row++) {
        double value = pm_table_number_at(curves, row, "time");
        double room =
            pm_table_number_at(curves, row, "poor") != 0 || !pm_script_has_intervals(script) ? 1 : 3;
        if (isnan(value) || (pm_table_number_at(curves, row, "poor") != 0 && is_part(curves, row, "line")))
            continue;
        low = fmin(low, fmax(fmin(pm_table_number_at(curves, row, "low"), value), value / room));
        high = fmax(high, fmin(fmax(pm_table_number_at(curves, row, "high"), value), value * room));
    }
    low /= 1.2;
    high *= 1.2;
    if (!pm_axis_is_log(script, 'y', low, high >= 6 * low))
        pm_script_line(script, "set yrange [0:%.10g]", high);
    else
        pm_axis_of_decades(script, 'y', (PmExtent){low, high});
}

/* Writes a data block for each part of the curve that starts at `row`, and returns the row after it. */
static size_t write_curve(PmScript *script, const PmTable *curves, size_t row, size_t number)
{
    for (size_t part = 0; part < G_N_ELEMENTS(PARTS); part++) {
        pm_script_begin_data(script, PARTS[part], number);
        for (; row < pm_table_height(curves) && is_part(curves, row, PARTS[part]); row++) {
            double count = pm_table_number_at(curves, row, "cores"),
                   value = pm_table_number_at(curves, row, "time");
            pm_script_row(script, count, value, pm_table_number_at(curves, row, "low"),
                          pm_table_number_at(curves, row, "high"));
            if (!is_part(curves, row, "line") && value > 0)
                pm_script_hint(script, count, value, "%s at %g: %.4g", PARTS[part], count, value);
        }
        pm_script_end_data(script);
    }
    return row;
}

static void draw_curve(PmScript *script, size_t c, const char *title, bool poor)
{
    const char *legend = script->for_terminal
                             ? pm_script_text(script, "title %s", pm_script_quote(script, title))
                             : pm_script_legend(script, title);
    if (script->for_terminal && !script->screen.unicode)
        pm_script_layer(script, "$line%zu using 1:2 with lines lt 0 notitle", c);
    else
        pm_script_layer(script, "$line%zu using 1:2 with lines lw 2 dt %d %s notitle", c, poor ? 2 : 1,
                        pm_colour(c));
    /* An open symbol comes just before its filled one. */
    int symbol = pm_symbol(c % FILLED_SYMBOLS);
    pm_script_layer(script, "$measured%zu using 1:2 with points pt %d ps 0.9 %s %s", c, symbol, pm_colour(c),
                    legend);
    pm_script_layer(script, "$predicted%zu using 1:2 with points pt %s ps 1.1 lw 1.5 %s notitle", c,
                    script->for_terminal ? "'?'" : pm_script_text(script, "%d", symbol - 1), pm_colour(c));
}

static const char *title_of(PmScript *script, const PmTable *curves, size_t row, const char *event)
{
    const char *series = pm_script_brief(script, pm_table_text_at(curves, row, "series"), PM_SERIES_WIDTH);
    const char *formula = pm_table_text_at(curves, row, "formula");
    const char *name = *series && strcmp(event, "total") == 0 ? series : event;
    /* A formula that is cut short would be a wrong one. */
    bool fits = !script->room || pm_text_width(name) + strlen(formula) + 2 <= (size_t)script->room / 10;
    return *formula && fits ? pm_script_text(script, "%s: %s", name, formula) : name;
}

void pm_plot_models(PmScript *script, const PmTable *table)
{
    const PmTable *curves = table->plot_data;
    pm_script_labels(script, curves->count_label, curves->value_label);
    set_count_axis(script, curves);
    set_value_axis(script, curves);

    g_auto(GStrv) events = pm_short_events(curves, "event");
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    g_autoptr(GArray) poor = g_array_new(false, false, sizeof(bool));
    bool any_poor = false;
    for (size_t row = 0; row < pm_table_height(curves);) {
        const char *title = title_of(script, curves, row, events[row]);
        bool is_poor = pm_table_number_at(curves, row, "poor") != 0;
        row = write_curve(script, curves, row, titles->len);
        g_ptr_array_add(titles, (void *)title);
        g_array_append_val(poor, is_poor);
        any_poor |= is_poor;
        script->width = MAX(script->width, 680 + 8 * (int)pm_text_width(title));
    }
    pm_script_legend_title(script, curves->series_label);
    script->has_curves = true;
    if (script->for_terminal) {
        pm_script_line(script, "set key below left vertical maxcols 1");
        script->lines += titles->len;
    } else {
        pm_script_set(script, "title", "filled: measured; open: predicted%s%s",
                      pm_script_has_intervals(script) ? "; bands: 95% intervals" : "",
                      any_poor ? "; dashed: a poor fit" : "");
    }
    /* The band of an event that fits poorly would cover all else. */
    for (size_t c = 0; c < titles->len; c++)
        if (pm_script_has_intervals(script) && !g_array_index(poor, bool, c))
            pm_script_layer(
                script,
                "$line%zu using 1:3:4 with filledcurves fs transparent solid 0.18 noborder %s notitle", c,
                pm_colour(c));
    for (size_t c = 0; c < titles->len; c++)
        draw_curve(script, c, titles->pdata[c], g_array_index(poor, bool, c));
}
