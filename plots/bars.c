/* Horizontal bars, which leave room for long names. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "plots/plots.h"

enum {
    MOST_EVENTS = 15,
    MOST_STACKED = PM_COLOURS - 1,
    MOST_STACKED_IN_TEXT = 6, /* gnuplot has seven characters to draw with */
    MOST_CLUSTERS = 40,
    MOST_CORRELATED = 20,
};

#define BAR "using 1:2:3:4:5:6 with boxxyerror"

static void set_up_bars(PmScript *script, const char *const *labels, size_t count, size_t bars_each)
{
    script->width = 880;
    for (size_t i = 0; i < count; i++)
        script->width = MAX(script->width, 700 + 11 * (int)pm_text_width(labels[i]));
    script->height = (int)MIN(130 + count * MAX(26, 9 * bars_each), 1400);
    pm_script_line(script, "set style fill %s\nset grid noytics",
                   script->for_terminal ? "empty" : "solid noborder");
    pm_script_rows(script, labels, count, bars_each > 1 ? bars_each + 1 : 1);
    pm_script_line(script, "set ytics scale 0");
}

/* The middle of bar `index` of the `count` that share a label. */
static double bar_position(size_t label, size_t index, size_t count)
{
    return (double)label + 0.76 * (((double)index + 0.5) / (double)count - 0.5);
}

static void put_bar(PmScript *script, double position, size_t bars_each, double from, double to)
{
    double half = script->for_terminal ? 0 : 0.38 / (double)bars_each;
    pm_script_row(script, to, position, from, to, position - half, position + half);
}

/* The positions of the at most `most` largest sizes, the largest first. */
static size_t *largest_of(const double *sizes, size_t total, size_t most, size_t *count)
{
    *count = MIN(total, most);
    size_t *order = g_new(size_t, *count + 1);
    gsl_sort_largest_index(order, *count, sizes, 1, total);
    return order;
}

/* For each event column of a pivoted table, its largest magnitude. */
static double *column_sizes(const PmTable *wide)
{
    double *sizes = g_new0(double, pm_table_width(wide));
    for (size_t row = 0; row < pm_table_height(wide); row++)
        for (size_t e = 0; e + 1 < pm_table_width(wide); e++)
            sizes[e] = fmax(sizes[e], fabs(pm_table_cell(wide, row, e + 1).number));
    return sizes;
}

/* About five tics: counters run into the billions, and their labels need the room. */
static void set_value_axis(PmScript *script, double largest)
{
    pm_script_line(script, "set xrange [*<0:*]");
    if (largest > 0) {
        double widest_step = largest / (largest >= 1e5 ? 2 : 3);
        double power = pow(10, floor(log10(widest_step))), steps = widest_step / power;
        pm_script_line(script, "set xtics %g", power * (steps < 5 ? MIN(floor(steps), 2) : 5));
    }
    if (largest >= 1e5)
        pm_script_line(script, "set format x '%%.1s%%c'");
}

static const char **pick_names(GStrv names, const size_t *order, size_t count)
{
    const char **picked = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        picked[i] = names[order[i]];
    return picked;
}

static void title_if_cut(PmScript *script, size_t shown, size_t total, const char *what)
{
    if (shown < total)
        pm_script_line(script, "set title 'the %zu largest of %zu %s'", shown, total, what);
}

static const char *quote_key(PmScript *script, const PmTable *wide, size_t row)
{
    PmTableCell key = pm_table_cell(wide, row, 0);
    if (pm_table_column(wide, 0)->type == PM_NUMBER)
        return pm_script_quote(script, "%s %g", pm_table_column(wide, 0)->name, key.number);
    return pm_script_quote(script, "%s", key.text ? key.text : "");
}

static bool has_numbers(const PmTable *wide)
{
    for (size_t row = 0; row < pm_table_height(wide); row++)
        for (size_t column = 1; column < pm_table_width(wide); column++)
            if (!isnan(pm_table_cell(wide, row, column).number))
                return true;
    return false;
}

/* For each event, a bar for each trial or cluster. */
static void plot_side_by_side(PmScript *script, const PmTable *events, bool has_range)
{
    PmPivot pivot = events->pivot;
    g_autoptr(PmTable) means = pm_table_pivot(events, pivot);
    g_autoptr(PmTable) lows = pm_table_pivot(events, (PmPivot){pivot.keys, pivot.across, "min"});
    g_autoptr(PmTable) highs = pm_table_pivot(events, (PmPivot){pivot.keys, pivot.across, "max"});
    bool with_range = has_range && !script->for_terminal && has_numbers(lows);
    size_t trials = MIN(pm_table_height(means), PM_COLOURS), total = pm_table_width(means) - 1, shown;
    g_autofree double *sizes = column_sizes(means);
    g_autofree size_t *order = largest_of(sizes, total, trials > 3 ? 8 : MOST_EVENTS, &shown);
    g_auto(GStrv) names = pm_short_columns(means, 1);
    for (size_t i = 0; events->of_ratios && i < shown; i++)
        order[i] = i;
    g_autofree const char **labels = pick_names(names, order, shown);
    set_up_bars(script, labels, shown, trials);
    g_autofree char *first = g_strdup_printf("events, in the first %ss", pivot.keys);
    const char *what = events->of_ratios ? "events, by cost" : "events";
    title_if_cut(script, shown, total, trials < pm_table_height(means) ? first : what);
    g_autofree char *quantity = g_strdup_printf(
        "%s, %s", events->value_label, events->of_ratios ? "of the mean thread" : "mean over threads");
    pm_script_labels(script, quantity, NULL);
    g_autofree double *extents = column_sizes(with_range ? highs : means);
    double extent = 0;
    for (size_t i = 0; i < shown; i++)
        extent = fmax(extent, fmax(extents[order[i]], sizes[order[i]]));
    set_value_axis(script, extent);
    pm_script_line(script, "set errorbars %g", trials > 1 ? 0.4 : 1);

    for (size_t t = 0; t < trials; t++) {
        pm_script_begin_data(script, "bars", t);
        for (size_t i = 0; i < shown; i++)
            put_bar(script, bar_position(i, t, trials), trials, 0,
                    pm_table_cell(means, t, order[i] + 1).number);
        pm_script_end_data(script);
    }
    pm_script_begin_data(script, "range", 0);
    for (size_t t = 0; with_range && t < trials; t++)
        for (size_t i = 0; i < shown; i++)
            if (!isnan(pm_table_cell(lows, t, order[i] + 1).number))
                pm_script_row(script, pm_table_cell(means, t, order[i] + 1).number,
                              bar_position(i, t, trials), pm_table_cell(lows, t, order[i] + 1).number,
                              pm_table_cell(highs, t, order[i] + 1).number);
    pm_script_end_data(script);
    for (size_t t = 0; t < trials; t++)
        pm_script_layer(script, "$bars%zu " BAR " %s title %s", t, pm_colour(trials > 1 ? t : 4),
                        quote_key(script, means, t));
    if (with_range)
        pm_script_layer(script,
                        "$range0 using 1:2:3:4 with xerrorbars pt -1 lc rgb '#303030' title 'min to max'");
}

void pm_plot_profile(PmScript *script, const PmTable *events)
{
    plot_side_by_side(script, events, strcmp(events->pivot.value, "exclusive") == 0);
}

void pm_plot_centroids(PmScript *script, const PmTable *centroids)
{
    if (centroids->of_ratios) {
        plot_side_by_side(script, centroids, true);
        return;
    }
    g_autoptr(PmTable) means = pm_table_pivot(centroids, centroids->pivot);
    size_t clusters = CLAMP(pm_table_height(means), 1, MOST_CLUSTERS), total = pm_table_width(means) - 1,
           shown;
    g_autofree double *sizes = column_sizes(means);
    g_autofree size_t *order =
        largest_of(sizes, total, script->for_terminal ? MOST_STACKED_IN_TEXT : MOST_STACKED, &shown);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; c < clusters; c++) {
        size_t size = (size_t)pm_table_number_at(centroids->plot_data, c, "size");
        double number = pm_table_number_at(means, c, "cluster");
        g_ptr_array_add(labels, g_strdup_printf("%.0f (%s%zu thread%s)", number, number > 0 ? "" : "noise, ",
                                                size, pm_plural(size)));
    }
    /* A terminal needs a line for each entry of the legend. */
    set_up_bars(script, (const char *const *)labels->pdata, clusters,
                script->for_terminal ? PM_COLOURS / clusters + 1 : 1);
    script->width = 960;
    script->height = MAX(script->height, 420);
    title_if_cut(script, clusters, pm_table_height(means), "clusters");
    g_autofree char *quantity = g_strdup_printf("%s, mean over the cluster", centroids->value_label);
    pm_script_labels(script, quantity, "cluster");

    g_autofree double *reached = g_new0(double, clusters);
    for (size_t i = 0; i < MIN(shown + 1, total); i++) {
        pm_script_begin_data(script, "part", i);
        for (size_t c = 0; c < clusters; c++) {
            double end = i < shown ? reached[c] + pm_table_cell(means, c, order[i] + 1).number : 0;
            for (size_t e = 0; i == shown && e < total; e++)
                end += pm_table_cell(means, c, e + 1).number;
            put_bar(script, (double)c, 1, reached[c], end);
            reached[c] = end;
        }
        pm_script_end_data(script);
    }
    set_value_axis(script, gsl_stats_max(reached, 1, clusters));
    g_auto(GStrv) names = pm_short_columns(means, 1);
    for (size_t i = 0; i < shown; i++)
        pm_script_layer(script, "$part%zu " BAR " %s title %s", i, pm_colour(i),
                        pm_script_quote(script, "%s", names[order[i]]));
    if (shown < total)
        pm_script_layer(script, "$part%zu " BAR " lc rgb '#c8c8c8' title 'other'", shown);
}

void pm_plot_loadings(PmScript *script, const PmTable *loadings)
{
    size_t components = MIN(pm_table_height(loadings->plot_data), 2), total = pm_table_height(loadings),
           shown;
    g_autofree double *sizes = g_new0(double, total);
    for (size_t e = 0; e < total; e++)
        for (size_t pc = 0; pc < components; pc++)
            sizes[e] = hypot(sizes[e], pm_table_cell(loadings, e, pc + 1).number);
    g_autofree size_t *order = largest_of(sizes, total, MOST_EVENTS, &shown);
    g_auto(GStrv) names = pm_short_events(loadings, "event");
    bool with_metric = pm_table_column(loadings, pm_table_width(loadings) - 1)->type == PM_TEXT;
    for (size_t e = 0; with_metric && e < total; e++) {
        g_autofree char *event = names[e], *metric = pm_printable(pm_table_text_at(loadings, e, "metric"));
        names[e] = g_strdup_printf("%s: %s", event, metric);
    }
    g_autofree const char **labels = pick_names(names, order, shown);
    set_up_bars(script, labels, shown, components);
    title_if_cut(script, shown, total, "loadings");
    pm_script_labels(script, "loading", NULL);
    pm_script_line(script, "set xrange [*<0:*]\nset xtics %g\nset yzeroaxis lt 1 lc rgb '#404040'",
                   script->for_terminal ? 0.5 : 0.2);
    for (size_t pc = 0; pc < components; pc++) {
        pm_script_begin_data(script, "pc", pc + 1);
        for (size_t i = 0; i < shown; i++)
            put_bar(script, bar_position(i, pc, components), components, 0,
                    pm_table_cell(loadings, order[i], pc + 1).number);
        pm_script_end_data(script);
    }
    for (size_t pc = 0; pc < components; pc++)
        pm_script_layer(script, "$pc%zu " BAR " %s title 'PC%zu (%.1f%%)'", pc + 1, pm_colour(pc), pc + 1,
                        100 * pm_table_number_at(loadings->plot_data, pc, "ratio"));
}

/* The column r, or one for each series, after the column event. */
static PmTable *r_by_series(const PmTable *total)
{
    if (total->pivot.keys)
        return pm_table_pivot(total, total->pivot);
    PmTable *wide = pm_table_new(total->name);
    pm_table_columns(wide, PM_EVENT, "event");
    pm_table_columns(wide, PM_NUMBER, "r");
    for (size_t row = 0; row < pm_table_height(total); row++) {
        pm_table_text(wide, pm_table_text_at(total, row, "event"));
        pm_table_put(wide, pm_table_number_at(total, row, "r"));
    }
    return wide;
}

void pm_plot_total_correlation(PmScript *script, const PmTable *total)
{
    g_autoptr(PmTable) wide = r_by_series(total);
    size_t series = MIN(pm_table_width(wide) - 1, PM_COLOURS);
    size_t shown = MIN(pm_table_height(wide), series > 3 ? 8 : MOST_CORRELATED);
    g_auto(GStrv) names = pm_short_events(wide, "event");
    set_up_bars(script, (const char *const *)names, shown, series);
    if (shown < pm_table_height(wide) || series < pm_table_width(wide) - 1)
        pm_script_line(script, "set title 'the first %zu of %zu events%s'", shown, pm_table_height(wide),
                       series < pm_table_width(wide) - 1 ? ", in the first series" : "");
    pm_script_labels(script, total->value_label, NULL);
    pm_script_line(script, "set xrange [-1:1]\nset xtics 0.5\nset yzeroaxis lt 1 lc rgb '#404040'");
    if (!total->pivot.keys)
        pm_script_line(script, "unset key");
    else if (total->series_label)
        pm_script_line(script, "set key title %s", pm_script_quote(script, "%s", total->series_label));
    for (size_t s = 0; s < series; s++) {
        pm_script_begin_data(script, "series", s);
        for (size_t i = 0; i < shown; i++) {
            double r = pm_table_cell(wide, i, s + 1).number;
            put_bar(script, bar_position(i, s, series), series, 0, isnan(r) ? 0 : r);
        }
        pm_script_end_data(script);
    }
    for (size_t s = 0; s < series; s++) {
        g_autofree char *printable = pm_printable(pm_table_column(wide, s + 1)->name);
        g_autofree char *title = pm_elide(printable, PM_NAME_WIDTH);
        pm_script_layer(script, "$series%zu " BAR " %s title %s", s, pm_colour(s),
                        pm_script_quote(script, "%s", title));
    }
}
