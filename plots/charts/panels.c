/* Threads or trials against measured values, in one panel or a triangle of them. */
#include <math.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/axes.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/thinning.h"

enum {
    FIRST_AXIS = 3,   /* in a table of points, after rank, thread and cluster */
    MOST_GROUPS = 12, /* smaller clusters are drawn as one more */
    MOST_TICS = 32,
};

enum {
    X,
    Y,
    GROUP
};

static size_t group_of(const PmTable *points, size_t row, size_t column)
{
    return column == SIZE_MAX ? 0 : MIN((size_t)pm_table_cell(points, row, column).number - 1, MOST_GROUPS);
}

/* Writes the blocks $name0, $name1... with the thinned points of each group that have both values. */
static void write_groups(PmScript *script, const char *name, const PmTable *points, const size_t *columns,
                         size_t groups, size_t most)
{
    g_autoptr(PmTable) plane = pm_table_new("plane");
    pm_table_columns(plane, PM_NUMBER, "x,y,group");
    for (size_t row = 0; row < pm_table_height(points); row++) {
        double x = pm_table_cell(points, row, columns[X]).number,
               y = pm_table_cell(points, row, columns[Y]).number;
        if (!isnan(x) && !isnan(y))
            pm_table_put(plane, x, y, (double)group_of(points, row, columns[GROUP]));
    }
    g_autoptr(GArray) rows = pm_table_height(plane) ? pm_thin_scatter_to(plane, X, Y, GROUP, most) : NULL;
    for (size_t group = 0; group < groups; group++) {
        pm_script_begin_data(script, name, group);
        pm_script_row(script, NAN, NAN); /* gnuplot refuses an empty block */
        for (size_t i = 0; rows && i < rows->len; i++) {
            size_t row = g_array_index(rows, size_t, i);
            if (pm_table_cell(plane, row, GROUP).number == (double)group)
                pm_script_row(script, pm_table_cell(plane, row, X).number,
                              pm_table_cell(plane, row, Y).number);
        }
        pm_script_end_data(script);
    }
}

typedef struct {
    size_t count, sizes[MOST_GROUPS + 1];
} Groups;

static Groups count_groups(const PmTable *points)
{
    Groups groups = {0};
    for (size_t row = 0, column = pm_table_find(points, "cluster"); row < pm_table_height(points); row++) {
        size_t group = group_of(points, row, column);
        groups.sizes[group]++;
        groups.count = MAX(groups.count, group + 1);
    }
    return groups;
}

/* Small clusters come last and larger, so a lone thread is never hidden. `remark` is NULL for no legend. */
static void draw_group(PmScript *script, const char *name, const Groups *groups, size_t group,
                       const char *remark)
{
    size_t size = groups->sizes[group];
    const char *title =
        pm_script_text(script, "title '%zu%s: %zu thread%s%s'", group + 1, group == MOST_GROUPS ? " on" : "",
                       size, pm_plural(size), remark ? remark : "");
    pm_script_layer(script, "$%s%zu with points pt %d ps %g %s %s", name, group, pm_symbol(group),
                    size <= 500 ? (size <= 4 ? 1.2 : 0.8) : 0.4,
                    group == MOST_GROUPS ? PM_GREY : pm_colour(group), remark ? title : "notitle");
}

static GStrv axis_labels(const PmTable *axes, const char **shared)
{
    size_t count = pm_table_height(axes);
    bool one_event = true, one_quantity = true;
    for (size_t i = 1; i < count; i++) {
        one_event &= g_str_equal(pm_table_text_at(axes, i, "event"), pm_table_text_at(axes, 0, "event"));
        one_quantity &=
            g_str_equal(pm_table_text_at(axes, i, "quantity"), pm_table_text_at(axes, 0, "quantity"));
    }
    GStrv labels = pm_short_events(axes, "event");
    *shared = one_quantity ? pm_table_text_at(axes, 0, "quantity") : "";
    if (one_event)
        *shared = *pm_table_text_at(axes, 0, "event") ? pm_intern(labels[0]) : "whole threads";
    for (size_t i = 0; !one_quantity && i < count; i++) {
        g_autofree char *event = labels[i];
        labels[i] = g_strconcat(one_event ? "" : event, one_event ? "" : ": ",
                                pm_table_text_at(axes, i, "quantity"), NULL);
    }
    return labels;
}

/* Of a triangle with `side` panels along its left and lower edges, which alone have labels. */
static void place_panel(PmScript *script, size_t across, size_t down, size_t side)
{
    const double left = pm_script_is_narrow(script) ? 0.2 : 0.12, bottom = left - 0.04, gap = 0.025,
                 width = (0.98 - left) / (double)side, height = (0.94 - bottom) / (double)side;
    double x = left + (double)across * width, y = bottom + (double)(side - 1 - down) * height;
    pm_script_line(script, "set lmargin at screen %g\nset rmargin at screen %g", x, x + width - gap);
    pm_script_line(script, "set bmargin at screen %g\nset tmargin at screen %g", y, y + height - gap);
    pm_script_line(script, "set ylabel offset -1.5"); /* gnuplot leaves no room for a tic's prefix letter */
    if (across)
        pm_script_line(script, "unset ylabel\nset format y ''");
    if (down + 1 < side)
        pm_script_line(script, "unset xlabel\nset format x ''");
}

static void set_up_panels(PmScript *script, size_t side, const char *title)
{
    script->width = side > 1 ? 960 : 880;
    script->height = side == 1 ? 560 : script->room ? script->room : 860;
    pm_script_line(script, "set key title 'cluster'");
    if (side == 1) {
        pm_script_set(script, "title", "%s", title);
        return;
    }
    pm_script_line(script, "set key at screen 0.97, screen 0.93 right top vertical");
    pm_script_panels(script, "", title);
}

void pm_plot_scatter(PmScript *script, const PmTable *points)
{
    const char *shared;
    g_auto(GStrv) labels = axis_labels(points->plot_data, &shared);
    size_t side = script->for_terminal ? 1 : pm_table_height(points->plot_data) - 1;
    Groups groups = count_groups(points);
    set_up_panels(script, side, shared);
    for (size_t down = 0; down < side; down++) {
        for (size_t across = 0; across <= down; across++) {
            const size_t columns[] = {FIRST_AXIS + across, FIRST_AXIS + down + 1,
                                      pm_table_find(points, "cluster")};
            write_groups(script, "cluster", points, columns, groups.count,
                         PM_MOST_POINTS / MAX(side * (side + 1) / 2, 1));
            pm_script_labels(script, labels[across], labels[down + 1]);
            pm_axis_around(script, 'x', pm_column_extent(points, columns[X]), side > 1 ? 2.2 : 3.5);
            pm_axis_around(script, 'y', pm_column_extent(points, columns[Y]), side > 1 ? 3 : 4);
            if (side > 1)
                place_panel(script, across, down, side);
            for (size_t group = 0; group < groups.count; group++)
                draw_group(script, "cluster", &groups, group, down ? NULL : "");
            pm_script_end_panel(script);
            pm_script_line(script, "unset key");
        }
    }
    if (side > 1)
        pm_script_line(script, "unset multiplot");
}

void pm_plot_pair_by_cluster(PmScript *script, const PmTable *points, const PmTable *lines)
{
    const size_t columns[] = {FIRST_AXIS, FIRST_AXIS + 1, pm_table_find(points, "cluster")};
    Groups groups = count_groups(points);
    g_auto(GStrv) names = pm_short_columns(points, FIRST_AXIS);
    const char *across = pm_script_text(script, "%s: %s", names[0], points->value_label);
    const char *up = pm_script_text(script, "%s: %s", names[1], points->value_label);
    script->width = 980;
    script->height = 560;
    pm_script_labels(script, across, up);
    pm_script_set(script, "key title", "%s over all = %.3f", lines->value_label,
                  pm_table_number_at(lines, 0, "overall_r"));
    pm_axis_around(script, 'x', pm_column_extent(points, columns[X]), 3.5);
    pm_axis_around(script, 'y', pm_column_extent(points, columns[Y]), 4);
    write_groups(script, "cluster", points, columns, groups.count, PM_MOST_POINTS);
    for (size_t group = 0; group < groups.count; group++) {
        double r =
            group < MIN(pm_table_height(lines), MOST_GROUPS) ? pm_table_number_at(lines, group, "r") : NAN;
        const char *remark = isnan(r) ? "" : pm_script_text(script, ", r = %.3f", r);
        draw_group(script, "cluster", &groups, group, remark);
        if (!isnan(r) && !script->for_terminal)
            pm_script_layer(
                script, "$cluster%zu using 1:(%.17e + %.17e * $1) smooth unique with lines lw 2 %s notitle",
                group, pm_table_number_at(lines, group, "intercept"),
                pm_table_number_at(lines, group, "slope"), pm_colour(group));
    }
}

static void label_levels(PmScript *script, const PmTable *levels)
{
    size_t count = pm_table_height(levels), step = (count + MOST_TICS - 1) / MOST_TICS;
    for (size_t level = 0; level < count; level += step)
        pm_script_tic(script, (double)level, "%s",
                      pm_script_brief(script, pm_table_text_at(levels, level, "value"), PM_NAME_WIDTH));
    pm_script_line(script, "set xrange [-0.5:%zu.5]%s", count - 1,
                   count > 3 ? "\nset xtics rotate by 60 right" : "");
    pm_script_tics(script, "x");
}

void pm_plot_against_key(PmScript *script, const PmTable *metadata)
{
    const PmTable *points = metadata->plot_data;
    g_auto(GStrv) names = pm_short_events(metadata, "event");
    const char *up = pm_script_text(script, "%s: %s", names[0], points->value_label);
    script->height = 560;
    pm_script_line(script, "unset key");
    pm_script_set(script, "title", "explains %.1f%% of the variance over %s",
                  100 * pm_table_number_at(metadata, 0, "explained"), metadata->count_label);
    pm_script_labels(script, pm_table_text_at(metadata, 0, "key"), up);
    if (points->plot_data)
        label_levels(script, points->plot_data);
    else
        pm_axis_around(script, 'x', pm_column_extent(points, X), 3.5);
    pm_axis_around(script, 'y', pm_column_extent(points, Y), 4);
    write_groups(script, "points", points, (const size_t[]){X, Y, SIZE_MAX}, 1, PM_MOST_POINTS);
    if (!points->plot_data)
        pm_script_layer(script, "%.17e + %.17e * x with lines lw 2 %s",
                        pm_table_number_at(metadata, 0, "intercept"),
                        pm_table_number_at(metadata, 0, "slope"), pm_colour(PM_RED));
    pm_script_layer(script, "$points0 with points pt 7 ps %g %s", pm_table_height(points) > 500 ? 0.4 : 0.9,
                    pm_colour(PM_BLUE));
}
