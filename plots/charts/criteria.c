/* The charts by which people judge a number of clusters or of components. */
#include <math.h>

#include "plots/charts/plots.h"
#include "plots/gnuplot/rows.h"

enum {
    MOST_COMPONENTS = 20
};

void pm_plot_scores_by_k(PmScript *script, const PmTable *scores)
{
    size_t rows = pm_table_height(scores);
    double last = pm_table_number_at(scores, rows - 1, "k"), lowest = 0, largest = 0;
    pm_script_begin_data(script, "scores", 0);
    for (size_t row = 0; row < rows; row++) {
        double inertia = pm_table_number_at(scores, row, "inertia");
        double silhouette = pm_table_number_at(scores, row, "silhouette");
        pm_script_row(script, pm_table_number_at(scores, row, "k"), inertia, silhouette);
        lowest = fmin(lowest, silhouette);
        largest = fmax(largest, inertia);
    }
    pm_script_end_data(script);
    pm_script_labels(script, "number of clusters, k", "inertia (scaled space)");
    pm_script_line(script, "set border 11\nset key outside center top horizontal");
    pm_script_line(script, "set xrange [0.5:%g]\nset xtics %g\nset yrange [0:%g]", last + 0.5,
                   ceil(last / 20), largest > 0 ? 1.05 * largest : 1);
    pm_script_line(script, "set y2label 'silhouette'\nset y2tics nomirror\nset y2range [%g:1.05]", lowest);
    for (size_t row = 0; row < rows; row++) {
        double k = pm_table_number_at(scores, row, "k");
        if (pm_table_number_at(scores, row, "chosen") == 0)
            continue;
        pm_script_line(script, "set arrow from %g, graph 0 to %g, graph 1 nohead dt 2 lw 1.5 " PM_GREY, k, k);
        pm_script_layer(script, "NaN with lines dt 2 lw 1.5 " PM_GREY " title 'chosen: %g'", k);
    }
    pm_script_layer(script, "$scores0 using 1:2 with linespoints lw 2 pt 7 %s title 'inertia'",
                    pm_colour(PM_BLUE));
    if (rows > 1)
        pm_script_layer(script,
                        "$scores0 using 1:3 axes x1y2 with linespoints lw 2 pt 5 %s title 'silhouette'",
                        pm_colour(PM_ORANGE));
}

void pm_plot_scores_by_eps(PmScript *script, const PmTable *scores)
{
    size_t rows = pm_table_height(scores);
    double most_clusters = 1, most_noise = 1, chosen = 0;
    pm_script_begin_data(script, "scores", 0);
    for (size_t row = 0; row < rows; row++) {
        double k = pm_table_number_at(scores, row, "k"), noise = pm_table_number_at(scores, row, "noise");
        pm_script_row(script, (double)row, k, noise, pm_table_number_at(scores, row, "eps"));
        most_clusters = fmax(most_clusters, k);
        most_noise = fmax(most_noise, noise);
        chosen += pm_table_number_at(scores, row, "chosen") * (double)row;
    }
    pm_script_end_data(script);
    pm_script_labels(script, "eps (scaled space)", "clusters");
    pm_script_line(script, "set border 11\nset key outside center top horizontal");
    pm_script_line(script, "set xrange [-0.5:%zu.5]\nset yrange [0:%g]\nset ytics %g", rows - 1,
                   1.05 * most_clusters, ceil(most_clusters / 10));
    pm_script_line(script, "set y2label 'threads that are noise'\nset y2tics nomirror\nset y2range [0:%g]",
                   1.05 * fmax(most_noise, 5));
    pm_script_line(script, "set arrow from %g, graph 0 to %g, graph 1 nohead dt 2 lw 1.5 " PM_GREY, chosen,
                   chosen);
    pm_script_layer(script, "NaN with lines dt 2 lw 1.5 " PM_GREY " title 'chosen'");
    pm_script_layer(script, "$scores0 using 1:2:xtic(4) with linespoints lw 2 pt 7 %s title 'clusters'",
                    pm_colour(PM_BLUE));
    pm_script_layer(script, "$scores0 using 1:3 axes x1y2 with linespoints lw 2 pt 5 %s title 'noise'",
                    pm_colour(PM_ORANGE));
}

void pm_plot_scree(PmScript *script, const PmTable *variance)
{
    size_t shown =
        MIN(pm_table_height(variance), script->for_terminal ? MOST_COMPONENTS / 2 : MOST_COMPONENTS);
    pm_script_begin_data(script, "variance", 0);
    for (size_t row = 0; row < shown; row++)
        pm_script_row(script, (double)(row + 1), 100 * pm_table_number_at(variance, row, "ratio"),
                      100 * pm_table_number_at(variance, row, "cumulative"));
    pm_script_end_data(script);
    for (size_t row = 0; row < shown; row++)
        pm_script_hint(script, (double)(row + 1), 100 * pm_table_number_at(variance, row, "cumulative"),
                       "%.1f%%, and %.1f%% with those before",
                       100 * pm_table_number_at(variance, row, "ratio"),
                       100 * pm_table_number_at(variance, row, "cumulative"));
    pm_script_labels(script, "principal component", "variance explained (%)");
    pm_rows_cut(script, shown, pm_table_height(variance), "components");
    pm_script_line(script, "set xrange [0.4:%zu.6]\nset xtics 1\nset yrange [0:105]\nset grid noxtics",
                   shown);
    pm_script_line(script, "set boxwidth 0.7\nset style fill solid noborder");
    pm_script_layer(script, "$variance0 using 1:2 with boxes %s title 'component'", pm_colour(PM_BLUE));
    pm_script_layer(script, "$variance0 using 1:3 with linespoints lw 2 pt 7 ps 0.8 %s title 'cumulative'",
                    pm_colour(PM_ORANGE));
}
