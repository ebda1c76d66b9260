/* Clusters, or one event, on the process grid. */
#include <math.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/grid_layout.h"
#include "plots/gnuplot/labels.h"

enum {
    MOST_CELLS = 4096,
    LONGEST_SIDE = 256,
    MOST_TILES = 64,
    LONGEST_TERMINAL_SIDE = 40,
    MOST_TERMINAL_TILES = 4,
    MOST_OUTLINED = 1024,
    MOST_NUMBERED_SIDE = 16,
    MOST_MARKED = 32, /* threads in a cluster that is marked where its cell shows another */
    MOST_TICS = 8,
    CLUSTER_COLUMN = 5,
    VALUE_COLUMN = 6,
};

typedef struct {
    PmSpot spot;
    size_t length; /* of a run of like cells */
    double value;
} Cell;

typedef struct {
    const PmTable *table;
    const PmGridLayout *layout;
    bool of_event, coarse, threaded;
    GArray *sizes;        /* of the clusters, by their number */
    GArray *cells, *rare; /* of Cell */
} Picture;

static size_t cluster_at(const Picture *picture, size_t row)
{
    return (size_t)pm_table_cell(picture->table, row, CLUSTER_COLUMN).number;
}

static size_t size_of(const Picture *picture, size_t cluster)
{
    return g_array_index(picture->sizes, size_t, cluster);
}

/* The largest value of a cell's threads, or their commonest cluster. At the grid's edge only the outermost
 * vote, or a boundary one place wide would vanish. `votes` is all 0, and is left so. */
static double sum_up(Picture *picture, const PmSpot *spots, size_t count, size_t *votes)
{
    double largest = -INFINITY;
    size_t commonest = cluster_at(picture, spots[0].row);
    bool at_edge = false;
    for (size_t i = 0; i < count; i++)
        at_edge |= spots[i].at_edge;
    for (size_t i = 0; i < count; i++) {
        size_t cluster = cluster_at(picture, spots[i].row);
        votes[cluster] += !at_edge || spots[i].at_edge;
        commonest = votes[cluster] > votes[commonest] ? cluster : commonest;
        if (picture->of_event)
            largest = fmax(largest, pm_table_cell(picture->table, spots[i].row, VALUE_COLUMN).number);
    }
    for (size_t i = 0; i < count; i++) {
        size_t cluster = cluster_at(picture, spots[i].row);
        if (cluster != commonest && size_of(picture, cluster) <= MOST_MARKED)
            g_array_append_vals(picture->rare, &(Cell){spots[i], 1, (double)cluster}, 1);
        votes[cluster] = 0;
    }
    return picture->of_event ? largest : (double)commonest;
}

static void fill_cells(Picture *picture, bool joins_runs)
{
    const PmSpot *spots = (const void *)picture->layout->spots->data;
    size_t count = picture->layout->spots->len;
    g_autofree size_t *votes = g_new0(size_t, picture->sizes->len);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spots[end].x == spots[first].x && spots[end].y == spots[first].y)
            end++;
        Cell cell = {spots[first], 1, sum_up(picture, spots + first, end - first, votes)};
        Cell *last = first ? &g_array_index(picture->cells, Cell, picture->cells->len - 1) : NULL;
        if (joins_runs && last && last->value == cell.value && last->spot.y == cell.spot.y &&
            last->spot.x + last->length == cell.spot.x)
            last->length++;
        else
            g_array_append_val(picture->cells, cell);
    }
}

/* x, y, half the length, value, rank and thread of the cells with this value, or of all for NAN. */
static size_t write_cells(PmScript *script, const Picture *picture, const char *name, const GArray *cells,
                          double value)
{
    size_t written = 0;
    pm_script_begin_data(script, name, isnan(value) ? 0 : (size_t)value);
    for (size_t i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i);
        double half = 0.5 * (double)cell.length;
        if (!isnan(value) && cell.value != value)
            continue;
        pm_script_row(script, (double)cell.spot.x + half - 0.5, (double)cell.spot.y, half, cell.value,
                      pm_table_cell(picture->table, cell.spot.row, 0).number,
                      pm_table_cell(picture->table, cell.spot.row, 1).number);
        written++;
    }
    pm_script_end_data(script);
    return written;
}

/* Tics name places, beside the tiles of the first column and the last row. The more tiles there are, the
 * fewer each gets. */
static void label_axis(PmScript *script, const PmGridLayout *layout, size_t axis)
{
    size_t extent = (size_t)layout->extent[axis], step = 1, pitch = layout->cells[axis] + layout->gap;
    size_t tiles = ((axis ? layout->height : layout->width) + layout->gap) / pitch;
    while (extent > step * MAX(MOST_TICS / tiles, 1))
        step *= 2;
    size_t labelled = axis ? tiles : (layout->cells[2] - 1) % layout->across + 1;
    for (size_t tile = 0; tile < labelled; tile++) {
        for (size_t place = 0; place < extent; place += step) {
            double inside =
                ((double)place + 0.5) * (double)layout->split[axis] / (double)layout->block[axis] - 0.5;
            double position = (double)(tile * pitch) + (script->for_terminal ? round(inside) : inside);
            pm_script_tic(script, position, "%.0f", layout->low[axis] + (double)place);
        }
    }
    pm_script_tics(script, axis ? "y" : "x");
}

static void label_tiles(PmScript *script, const PmGridLayout *layout)
{
    for (size_t tile = 0; tile < layout->cells[2]; tile++) {
        PmSpot corner = pm_tile_corner(layout, tile);
        double x = (double)corner.x - 0.5, y = (double)corner.y - 0.5;
        double z = layout->low[2] + (double)(tile * layout->block[2]);
        double last = fmin(z + (double)layout->block[2], layout->low[2] + layout->extent[2]) - 1;
        const char *label = pm_script_text(script, last > z ? "z = %.0f-%.0f" : "z = %.0f", z, last);
        if (!script->for_terminal)
            pm_script_line(script,
                           "set object rect from %g,%g rto %zu,%zu behind fc rgb '#f0f0f0' fs solid noborder",
                           x, y, layout->cells[0], layout->cells[1]);
        if (layout->extent[2] > 1)
            pm_script_line(script, "set label '%s' at %g,%g %s", label, x + (script->for_terminal ? 0.5 : 0),
                           y - (script->for_terminal ? 0.5 : 0),
                           script->for_terminal ? "" : "offset 0,0.45 font ',8'");
    }
}

static void set_up_frame(PmScript *script, const Picture *picture)
{
    const PmGridLayout *layout = picture->layout;
    double width = (double)layout->width, height = (double)layout->height;
    pm_script_line(script, "unset grid\nunset border\nset tics scale 0");
    if (script->for_terminal) {
        script->lines = layout->height + 9;
        pm_script_line(script, "unset colorbox\nunset key\nset tmargin 3\nset bmargin 4");
        pm_script_line(script, "set xrange [-1:%g]\nset yrange [%g:-1]", width, height);
    } else {
        /* Places are square, unless that would make a thin strip. */
        double ratio = height * (double)(layout->block[1] * layout->split[0]) /
                       (width * (double)(layout->block[0] * layout->split[1]));
        ratio = CLAMP(ratio, 0.15, 3);
        double side = layout->cells[2] > 4 ? 720 : 440, across = fmin(side / sqrt(ratio), 900);
        script->width = MAX((int)across + 300, 640);
        script->height = MAX((int)(across * ratio) + 130, 320);
        pm_script_line(script, "set size ratio %g\nset xrange [-0.5:%g]\nset yrange [%g:-0.5]", ratio,
                       width - 0.5, height - 0.5);
    }
    pm_script_labels(script, "x", script->for_terminal ? NULL : "y");
    label_axis(script, layout, 0);
    label_axis(script, layout, 1);
    label_tiles(script, layout);
}

static void set_title(PmScript *script, const Picture *picture, const char *key)
{
    const char *what = picture->of_event ? picture->table->series_label : "clusters";
    const char *coarse = picture->of_event ? ": the largest in each block" : ": the commonest in each block";
    pm_script_set(script, "title", "%s on %s%s%s", what, picture->table->count_label,
                  picture->coarse ? coarse : "", key);
}

#define BOXES "using 1:2:3:(0.5)"

/* White lines part the places, and small grids have their ranks written in: in white where the expression
 * `dark` holds. */
static void draw_places(PmScript *script, const Picture *picture, const char *dark)
{
    const PmGridLayout *layout = picture->layout;
    if (picture->coarse || layout->spots->len > MOST_OUTLINED)
        return;
    pm_script_layer(script,
                    "$places0 using 1:2:(%g):(%g) with boxxyerror fs empty lw 1.2 lc rgb 'white' notitle",
                    0.5 * (double)layout->split[0], 0.5 * (double)layout->split[1]);
    if (MAX(layout->width, layout->height) <= MOST_NUMBERED_SIDE)
        pm_script_layer(script,
                        "$cells0 using 1:2:(sprintf(%s)):(%s ? 0xffffff : 0) with labels font ',8' "
                        "textcolor rgb variable notitle",
                        picture->threaded ? "'%.0f,%.0f', $5, $6" : "'%.0f', $5", dark);
}

static void write_places(PmScript *script, const Picture *picture)
{
    const PmGridLayout *layout = picture->layout;
    pm_script_begin_data(script, "places", 0);
    for (size_t i = 0; !picture->coarse && layout->spots->len <= MOST_OUTLINED && i < layout->spots->len;
         i++) {
        PmSpot spot = g_array_index(layout->spots, PmSpot, i);
        if (spot.x % (layout->cells[0] + layout->gap) % layout->split[0] == 0 &&
            spot.y % (layout->cells[1] + layout->gap) % layout->split[1] == 0)
            pm_script_row(script, (double)spot.x + 0.5 * (double)(layout->split[0] - 1),
                          (double)spot.y + 0.5 * (double)(layout->split[1] - 1));
    }
    pm_script_end_data(script);
}

static void draw_event(PmScript *script, const Picture *picture)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < picture->cells->len; i++) {
        low = fmin(low, g_array_index(picture->cells, Cell, i).value);
        high = fmax(high, g_array_index(picture->cells, Cell, i).value);
    }
    high = high - low > 1e-8 * fabs(low) ? high : low + fmax(fabs(low), 1);
    const char *key = pm_script_text(script, "; '.:-=+*%%#' from %.3g to %.3g", low, high);
    set_title(script, picture, script->for_terminal ? key : "");
    pm_script_line(script, "part(v) = (v - (%.10e)) / %.10e", low, high - low);
    if (script->for_terminal) {
        pm_script_layer(
            script, "$cells0 using 1:2:(substr('.:-=+*%%#', n = 1 + int(7.9 * part($4)), n)) with labels");
        return;
    }
    pm_script_line(script,
                   "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')");
    pm_script_line(script, "set cbrange [%.10e:%.10e]", low, high);
    pm_script_set(script, "cblabel", "%s", picture->table->value_label);
    pm_script_layer(script, "$cells0 " BOXES ":4 with boxxyerror lc palette fs solid border notitle");
    draw_places(script, picture, "part($4) < 0.6");
}

static void draw_clusters(PmScript *script, const Picture *picture)
{
    set_title(script, picture, "");
    if (script->for_terminal) {
        pm_script_layer(script, "$cells0 using 1:2:(sprintf('%%.0f', $4)) with labels");
        return;
    }
    size_t count = picture->sizes->len;
    g_autofree size_t *filled = g_new0(size_t, 2 * count);
    for (size_t c = 0; c < count; c++) {
        filled[c] = write_cells(script, picture, "cluster", picture->cells, (double)c);
        filled[count + c] = write_cells(script, picture, "rare", picture->rare, (double)c);
    }
    pm_script_line(script, "set key title '%s'",
                   count > PM_MOST_IN_LEGEND + 1 ? "largest clusters" : "cluster");
    for (size_t c = 0; c < count; c++) {
        size_t size = size_of(picture, c);
        const char *colour = c ? pm_colour(c - 1) : PM_GREY;
        if (filled[c])
            pm_script_layer(script, "$cluster%zu " BOXES " with boxxyerror %s fs solid border notitle", c,
                            colour);
        if (size && c <= PM_MOST_IN_LEGEND)
            pm_script_layer(script, "NaN with points pt 5 ps 1.4 %s title '%zu%s: %zu thread%s'", colour, c,
                            c ? "" : " (noise)", size, pm_plural(size));
    }
    for (size_t c = 0; c < count; c++)
        if (filled[count + c])
            pm_script_layer(script,
                            "$rare%zu with points pt 7 ps 1.3 lc rgb 'white' notitle, '' with points pt 7 ps "
                            "0.9 %s notitle",
                            c, c ? pm_colour(c - 1) : PM_GREY);
    /* Clusters 2 and 5 have the palette's light colours. */
    draw_places(script, picture, "int($4) % 10 != 2 && int($4) % 10 != 5");
}

void pm_plot_topology(PmScript *script, const PmTable *topology)
{
    g_autoptr(PmGridLayout) layout =
        script->for_terminal
            ? pm_grid_layout_new(topology, MOST_CELLS, LONGEST_TERMINAL_SIDE, MOST_TERMINAL_TILES)
            : pm_grid_layout_new(topology, MOST_CELLS, LONGEST_SIDE, MOST_TILES);
    g_autoptr(GArray) sizes = g_array_new(false, true, sizeof(size_t));
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Cell));
    g_autoptr(GArray) rare = g_array_new(false, false, sizeof(Cell));
    bool coarse = layout->block[0] > 1 || layout->block[1] > 1 || layout->block[2] > 1;
    Picture picture = {.table = topology,
                       .layout = layout,
                       .of_event = pm_table_width(topology) > VALUE_COLUMN,
                       .coarse = coarse,
                       .threaded = pm_is_threaded(topology),
                       .sizes = sizes,
                       .cells = cells,
                       .rare = rare};
    for (size_t row = 0; row < pm_table_height(topology); row++) {
        size_t cluster = cluster_at(&picture, row);
        g_array_set_size(sizes, MAX(sizes->len, (unsigned)cluster + 1));
        g_array_index(sizes, size_t, cluster)++;
    }
    bool numbered = !coarse && MAX(layout->width, layout->height) <= MOST_NUMBERED_SIDE;
    fill_cells(&picture, !script->for_terminal && !numbered);
    set_up_frame(script, &picture);
    if (picture.of_event || script->for_terminal || numbered)
        write_cells(script, &picture, "cells", cells, NAN);
    write_places(script, &picture);
    (picture.of_event ? draw_event : draw_clusters)(script, &picture);
}
