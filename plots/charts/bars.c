/* Several bars for each event, side by side or stacked. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_EVENTS = 15,
    MOST_STACKED = PM_COLOURS - 1,
    MOST_CLUSTERS = 40,
    MOST_CORRELATED = 20,
};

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

static void title_if_cut(PmScript *script, size_t shown, size_t total, const char *what)
{
    if (shown < total)
        pm_script_set(script, "title", "the %zu largest of %zu %s", shown, total, what);
}

static const char *name_of_row(PmScript *script, const PmTable *wide, size_t row)
{
    const PmColumn *key = pm_table_column(wide, 0);
    if (key->type == PM_NUMBER)
        return pm_script_text(script, "%s %g", key->name, pm_table_cell(wide, row, 0).number);
    return pm_script_brief(script, pm_table_text_at(wide, row, key->name), PM_NAME_WIDTH);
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
    bool with_range = has_range && pm_script_has_intervals(script) && has_numbers(lows);
    size_t trials = MIN(pm_table_height(means), PM_COLOURS), total = pm_table_width(means) - 1, shown;
    g_autofree double *sizes = column_sizes(means);
    g_autofree size_t *order = largest_of(sizes, total, trials > 3 ? 8 : MOST_EVENTS, &shown);
    g_auto(GStrv) names = pm_short_columns(means, 1);
    g_autofree double *extents = column_sizes(with_range ? highs : means);
    double extent = 0;
    for (size_t i = 0; i < shown; i++) {
        order[i] = events->of_ratios ? i : order[i];
        pm_script_tic(script, (double)i, "%s", names[order[i]]);
        extent = fmax(extent, fmax(extents[order[i]], sizes[order[i]]));
    }
    pm_rows_set_up(script, trials);
    pm_rows_values(script, extent,
                   pm_script_text(script, "%s, %s", events->value_label,
                                  events->of_ratios ? "of the mean thread" : "mean over threads"));
    if (trials < pm_table_height(means))
        pm_script_set(script, "title", "%zu of %zu events, in the first %zu of %zu %ss", shown, total, trials,
                      pm_table_height(means), pivot.keys);
    else
        title_if_cut(script, shown, total, events->of_ratios ? "events, by cost" : "events");
    pm_script_line(script, "set errorbars %g", trials > 1 ? 0.4 : 1);

    for (size_t t = 0; t < trials; t++) {
        pm_script_begin_data(script, "bars", t);
        for (size_t i = 0; i < shown; i++)
            pm_put_bar(script, pm_bar_position(i, t, trials), trials, 0,
                       pm_table_cell(means, t, order[i] + 1).number);
        pm_script_end_data(script);
    }
    pm_script_begin_data(script, "range", 0);
    for (size_t t = 0; with_range && t < trials; t++)
        for (size_t i = 0; i < shown; i++)
            if (!isnan(pm_table_cell(lows, t, order[i] + 1).number))
                pm_script_row(script, pm_table_cell(means, t, order[i] + 1).number,
                              pm_bar_position(i, t, trials), pm_table_cell(lows, t, order[i] + 1).number,
                              pm_table_cell(highs, t, order[i] + 1).number);
    pm_script_end_data(script);
    for (size_t t = 0; t < trials; t++)
        pm_script_layer(script, "$bars%zu " PM_BARS " %s %s", t, pm_colour(trials > 1 ? t : PM_SKY_BLUE),
                        pm_script_legend(script, name_of_row(script, means, t)));
    if (with_range)
        pm_script_layer(script, "$range0 using 1:" PM_IF_KNOWN(3, 2) ":3:4 with xerrorbars pt -1 " PM_INK
                                                                     " title 'min to max'");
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
        largest_of(sizes, total, script->for_terminal ? PM_MOST_PARTS_IN_TERMINAL : MOST_STACKED, &shown);
    for (size_t c = 0; c < clusters; c++) {
        size_t size = (size_t)pm_table_number_at(centroids->plot_data, c, "size");
        double number = pm_table_number_at(means, c, "cluster");
        pm_script_tic(script, (double)c, "%.0f (%s%zu thread%s)", number, number > 0 ? "" : "noise, ", size,
                      pm_plural(size));
    }
    /* A terminal needs a line for each entry of the legend. */
    pm_rows_set_up(script, script->for_terminal ? PM_COLOURS / clusters + 1 : 1);
    script->width = 960;
    script->height = MAX(script->height, 420);
    pm_script_labels(script, NULL, "cluster");
    title_if_cut(script, clusters, pm_table_height(means), "clusters");

    g_autofree double *reached = g_new0(double, clusters);
    for (size_t i = 0; i < MIN(shown + 1, total); i++) {
        pm_script_begin_data(script, "part", i);
        for (size_t c = 0; c < clusters; c++) {
            double end = i < shown ? reached[c] + pm_table_cell(means, c, order[i] + 1).number : 0;
            for (size_t e = 0; i == shown && e < total; e++)
                end += pm_table_cell(means, c, e + 1).number;
            pm_put_bar(script, (double)c, 1, reached[c], end);
            reached[c] = end;
        }
        pm_script_end_data(script);
    }
    pm_rows_values(script, gsl_stats_max(reached, 1, clusters),
                   pm_script_text(script, "%s, mean over the cluster", centroids->value_label));
    g_auto(GStrv) names = pm_short_columns(means, 1);
    for (size_t i = 0; i < shown; i++)
        pm_script_layer(script, "$part%zu " PM_BARS " %s %s", i, pm_colour(i),
                        pm_script_legend(script, names[order[i]]));
    if (shown < total)
        pm_script_layer(script, "$part%zu " PM_BARS " " PM_LIGHT_GREY " title 'other'", shown);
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
    for (size_t i = 0; i < shown; i++) {
        const char *metric = with_metric ? pm_table_text_at(loadings, order[i], "metric") : "";
        pm_script_tic(script, (double)i, "%s%s%s", names[order[i]], *metric ? ": " : "",
                      pm_script_brief(script, metric, PM_NAME_WIDTH));
    }
    pm_rows_set_up(script, components);
    title_if_cut(script, shown, total, "loadings");
    pm_script_labels(script, "loading", NULL);
    pm_script_line(script, "set xrange [*<0:*]\nset xtics %g\nset yzeroaxis lt 1 " PM_INK,
                   script->for_terminal || pm_script_is_narrow(script) ? 0.5 : 0.2);
    for (size_t pc = 0; pc < components; pc++) {
        pm_script_begin_data(script, "pc", pc + 1);
        for (size_t i = 0; i < shown; i++)
            pm_put_bar(script, pm_bar_position(i, pc, components), components, 0,
                       pm_table_cell(loadings, order[i], pc + 1).number);
        pm_script_end_data(script);
    }
    for (size_t pc = 0; pc < components; pc++)
        pm_script_layer(script, "$pc%zu " PM_BARS " %s title 'PC%zu (%.1f%%)'", pc + 1, pm_colour(pc), pc + 1,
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
    for (size_t i = 0; i < shown; i++)
        pm_script_tic(script, (double)i, "%s", names[i]);
    pm_rows_set_up(script, series);
    if (shown < pm_table_height(wide) || series < pm_table_width(wide) - 1)
        pm_script_set(script, "title", "the first %zu of %zu events%s", shown, pm_table_height(wide),
                      series < pm_table_width(wide) - 1 ? ", in the first series" : "");
    pm_script_labels(script, total->value_label, NULL);
    pm_script_line(script, "set xrange [-1:1]\nset xtics 0.5\nset yzeroaxis lt 1 " PM_INK);
    if (!total->pivot.keys)
        pm_script_line(script, "unset key");
    else
        pm_script_legend_title(script, total->series_label);
    for (size_t s = 0; s < series; s++) {
        pm_script_begin_data(script, "series", s);
        for (size_t i = 0; i < shown; i++) {
            double r = pm_table_cell(wide, i, s + 1).number;
            pm_put_bar(script, pm_bar_position(i, s, series), series, 0, isnan(r) ? 0 : r);
        }
        pm_script_end_data(script);
    }
    for (size_t s = 0; s < series; s++)
        pm_script_layer(script, "$series%zu " PM_BARS " %s %s", s, pm_colour(s),
                        pm_script_legend(script, pm_script_brief(script, pm_table_column(wide, s + 1)->name,
                                                                 PM_NAME_WIDTH)));
}
