/* How many threads have each range of values. */
#include <math.h>

#include "core/base/rounding.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"

/* Past this ratio of the tallest bar to the lowest, a linear axis would hide the outliers. */
#define MOST_LINEAR_RATIO 200

void pm_plot_histogram(PmScript *script, const PmTable *bins)
{
    size_t count = pm_table_height(bins);
    double tallest = 0, lowest = INFINITY;
    for (size_t bin = 0; bin < count; bin++) {
        double threads = pm_table_number_at(bins, bin, "threads");
        tallest = fmax(tallest, threads);
        lowest = threads > 0 ? fmin(lowest, threads) : lowest;
    }
    bool logarithmic = pm_axis_is_log(script, 'y', 1, tallest > MOST_LINEAR_RATIO * lowest);
    double low = pm_table_number_at(bins, 0, "low"), high = pm_table_number_at(bins, count - 1, "high");
    bool constant = count == 1 && !pm_clearly_below(low, high);
    /* gnuplot's tics could not tell the bins apart. */
    double origin = !constant && high - low < 1e-4 * fabs(high) ? low : 0;
    low -= origin;
    high -= origin;
    double pad = constant ? 0.05 * (high != 0 ? fabs(high) : 1) : 0,
           margin = constant ? 8 * pad : 0.02 * (high - low);
    g_auto(GStrv) names = pm_short_events(bins, "event");
    const char *across = pm_script_text(script, origin != 0 ? "%s: %s above %.16g" : "%s: %s", names[0],
                                        bins->value_label, origin);
    pm_script_labels(script, across, logarithmic ? "threads (log scale)" : "threads");
    pm_script_line(script, "unset key\nset grid noxtics\nset style fill %s",
                   script->for_terminal ? "empty" : "solid border lc rgb '#ffffff'");
    pm_script_line(script, "set xrange [%.17g:%.17g]", low - margin, high + margin);
    if (fabs(high) >= 1e5 && high - low > 0.1 * fabs(high))
        pm_script_line(script, "set format x '%%.2s%%c'");
    pm_script_line(script, logarithmic ? "set logscale y\nset yrange [0.5:%g]" : "set yrange [0:%g]",
                   tallest * (logarithmic ? 2 : 1.05));
    if (tallest < 10)
        pm_script_line(script, "set ytics 1");
    pm_script_begin_data(script, "bins", 0);
    for (size_t bin = 0; bin < count; bin++)
        if (pm_table_number_at(bins, bin, "threads") > 0)
            pm_script_row(script, pm_table_number_at(bins, bin, "low") - origin - pad,
                          pm_table_number_at(bins, bin, "high") - origin + pad, logarithmic ? 0.5 : 0,
                          pm_table_number_at(bins, bin, "threads"));
    pm_script_end_data(script);
    pm_script_layer(script, "$bins0 using 1:4:1:2:3:4 with boxxyerror %s notitle", pm_colour(PM_BLUE));
}
