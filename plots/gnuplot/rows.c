#include "plots/gnuplot/rows.h"

#include <math.h>

#include "plots/gnuplot/axes.h"

/* The part of a row's height that its bars fill. */
#define FILLED 0.76

void pm_rows_axis(PmScript *script, size_t lines_each)
{
    size_t count = script->tics.count;
    script->has_rows = true;
    double margin = script->for_terminal ? 0.5 + 0.5 / (double)lines_each : 0.5;
    if (script->for_terminal) {
        script->lines = count * lines_each + 9;
        pm_script_line(script, "set tmargin 3\nset bmargin 4");
    }
    pm_script_line(script, "set yrange [%g:%g]\nset ytics scale 0", (double)count - 1 + margin, -margin);
    pm_script_tics(script, "y");
}

void pm_rows_set_up(PmScript *script, size_t bars_each)
{
    script->width = (int)MAX(880, 700 + 10 * script->tics.widest);
    script->tics.wraps = script->room && script->tics.widest > pm_script_tic_width(script);
    script->height =
        (int)CLAMP(130 + script->tics.count * MAX(script->tics.wraps ? 42 : 26, 9 * bars_each), 220, 1400);
    pm_script_line(script, "set style fill %s\nset grid noytics",
                   script->for_terminal ? "empty" : "solid noborder");
    pm_rows_axis(script, bars_each > 1 ? bars_each + 1 : 1);
}

void pm_rows_value_tics(PmScript *script, double span)
{
    bool has_prefix = span >= (pm_script_is_narrow(script) ? 5e3 : 1e5);
    pm_script_line(
        script, "set xtics %g",
        pm_round_step(span / (has_prefix || script->for_terminal || pm_script_is_narrow(script) ? 2 : 3)));
    if (has_prefix)
        pm_script_line(script, "set format x '%%.1s%%c'");
}

void pm_rows_values(PmScript *script, double largest, const char *label)
{
    largest = largest > 0 ? largest : 1;
    pm_script_labels(script, label, NULL);
    if (pm_axis_is_log(script, 'x', largest, false)) {
        pm_axis_of_decades(script, 'x', (PmExtent){largest / 1000, 1.5 * largest});
        return;
    }
    pm_script_line(script, "set xrange [*<0:%.10g]", 1.04 * largest);
    pm_rows_value_tics(script, largest);
}

void pm_rows_cut(PmScript *script, size_t shown, size_t total, const char *things)
{
    if (shown < total)
        pm_script_set(script, "title", "the first %zu of %zu %s", shown, total, things);
}

double pm_bar_position(size_t row, size_t index, size_t bars_each)
{
    return (double)row + FILLED * (((double)index + 0.5) / (double)bars_each - 0.5);
}

void pm_put_bar(PmScript *script, double position, size_t bars_each, double from, double to)
{
    double half = script->for_terminal ? 0 : FILLED / 2 / (double)bars_each;
    script->has_bars = true;
    pm_script_hint(script, (from + to) / 2, position, "%.4g", to - from);
    /* A logarithmic axis has no 0, so there a bar starts beyond the edge. */
    if (script->options.scales[0] == PM_AXIS_LOG && from == 0 && to > 0) {
        from = PM_NEARLY_ZERO;
        script->least_bar = script->least_bar > 0 ? fmin(script->least_bar, to) : to;
    }
    pm_script_row(script, to, position, from, to, position - half, position + half);
}

const char *pm_define_shades(PmScript *script, const char *quantity, double largest)
{
    const char *shades = script->screen.unicode ? " ·░░▒▒▓▓█" : " .:-=+*%#";
    pm_script_set(script, "title", "%s: '%s' from 0 to %.3g", quantity, shades, largest);
    pm_script_line(script, "shade(v) = substr('%s', n = 1 + int(8.99 * sqrt(abs(v) / %.10g)), n)", shades,
                   largest * 1.0001);
    return "shade";
}
