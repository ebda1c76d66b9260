#include "plots/gnuplot/axes.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum {
    DIGITS_ACROSS = 60, /* that fit along an x axis */
};

PmExtent pm_column_extent(const PmTable *table, size_t column)
{
    PmExtent extent = {INFINITY, -INFINITY};
    for (size_t row = 0; row < pm_table_height(table); row++) {
        extent.low = fmin(extent.low, pm_table_cell(table, row, column).number);
        extent.high = fmax(extent.high, pm_table_cell(table, row, column).number);
    }
    return extent.low <= extent.high ? extent : (PmExtent){0, 0};
}

double pm_round_step(double widest)
{
    double power = pow(10, floor(log10(widest))), steps = widest / power;
    return power * (steps < 5 ? CLAMP(floor(steps), 1, 2) : 5);
}

bool pm_axis_is_log(PmScript *script, char axis, double least, bool suited)
{
    PmAxisScale scale = script->options.scales[axis == 'y'];
    script->heeds_scale[axis == 'y'] |= least > 0;
    return least > 0 && (scale == PM_AXIS_SUITED ? suited : scale == PM_AXIS_LOG);
}

void pm_axis_around(PmScript *script, char axis, PmExtent extent, double tics)
{
    if (pm_axis_is_log(script, axis, extent.low, false)) {
        pm_axis_of_decades(script, axis, (PmExtent){extent.low / 1.15, extent.high * 1.15});
        return;
    }
    if (script->options.scales[axis == 'y'] == PM_AXIS_LOG) /* as it may be in the panel before */
        pm_script_line(script, "unset logscale %c", axis);
    tics *= axis == 'x' && pm_script_is_narrow(script) ? 0.7 : 1;
    double size = fmax(fabs(extent.low), fabs(extent.high)), width = extent.high - extent.low;
    double margin = width > 1e-9 * size ? 0.06 * width : 0.1 * (size > 0 ? size : 1);
    double step = pm_round_step((width + 2 * margin) / tics);
    pm_script_line(script, "set %crange [%.17g:%.17g]\nset %ctics %g", axis, extent.low - margin,
                   extent.high + margin, axis, step);
    double unit = pow(1000, floor(log10(fmax(size, 1)) / 3));
    if (size >= 1e5)
        pm_script_line(script, "set format %c '%%.%ds%%c'", axis,
                       (int)fmax(ceil(log10(unit / step) - 1e-9), 0));
    else
        pm_script_line(script, "set format %c '%%.9g'", axis);
}

void pm_axis_of_decades(PmScript *script, char axis, PmExtent extent)
{
    double span = extent.high / extent.low;
    pm_script_line(script, "set %crange [%.10g:%.10g]\nset logscale %c\nset format %c '%%g'\nunset m%ctics",
                   axis, extent.low, extent.high, axis, axis, axis);
    bool is_short = script->for_terminal || pm_script_is_narrow(script);
    if (span > (axis == 'y' ? 2000 : is_short ? 20 : 200)) {
        pm_script_line(script, "set %ctics %g", axis,
                       pow(10, ceil(log10(span) / (axis == 'y' ? 8
                                                   : is_short  ? 2.5
                                                               : 6))));
        return;
    }
    /* Within a decade, 1, 2 and 5 might leave it without any. */
    double step = pm_round_step((extent.high - extent.low) / 3);
    g_autoptr(GString) tics = g_string_new(NULL);
    for (int i = (int)ceil(extent.low / step); span < 5 && i * step <= extent.high; i++)
        g_string_append_printf(tics, ", %g", i * step);
    for (int i = 3 * (int)floor(log10(extent.low)); span >= 5 && pow(10, floor(i / 3.0)) <= extent.high; i++)
        g_string_append_printf(tics, ", %g",
                               (const double[]){1, 2, 5}[(i % 3 + 3) % 3] * pow(10, floor(i / 3.0)));
    pm_script_line(script, "set %ctics (%s)", axis, tics->str + MIN(tics->len, 2));
}

void pm_sort_counts(GArray *counts)
{
    double *all = &g_array_index(counts, double, 0);
    gsl_sort(all, 1, counts->len);
    unsigned distinct = 0;
    for (size_t i = 0; i < counts->len; i++)
        if (!distinct || all[i] != all[distinct - 1])
            all[distinct++] = all[i];
    g_array_set_size(counts, distinct);
}

static double place_of(const GArray *counts, size_t index, bool logarithmic)
{
    double count = g_array_index(counts, double, index);
    return logarithmic ? log2(count) : count;
}

void pm_axis_of_counts(PmScript *script, const GArray *counts, bool logarithmic, double share)
{
    double digits = script->room ? (share * script->room - 80) / 11
                    : share < 1  ? DIGITS_ACROSS / 2
                                 : DIGITS_ACROSS;
    digits = MIN(digits, DIGITS_ACROSS);
    double low = place_of(counts, 0, logarithmic), high = place_of(counts, counts->len - 1, logarithmic);
    double span = high > low ? high - low : 1, free_from = -INFINITY;
    for (size_t i = 0; i < counts->len; i++) {
        const char *label = pm_script_text(script, "%.10g", g_array_index(counts, double, i));
        double at = place_of(counts, i, logarithmic);
        double half = span / digits * ((double)strlen(label) + (script->room ? 1.2 : 0.6)) / 2;
        bool has_room = at - half >= free_from;
        free_from = has_room ? at + half : free_from;
        pm_script_tic(script, g_array_index(counts, double, i), "%s", has_room ? label : "");
    }
    low -= 0.03 * span;
    high += 0.03 * span;
    if (logarithmic)
        pm_script_line(script, "set logscale x 2\nset xrange [%.10g:%.10g]", exp2(low), exp2(high));
    else
        pm_script_line(script, "set xrange [%.10g:%.10g]", low, high);
    pm_script_tics(script, "x");
}
