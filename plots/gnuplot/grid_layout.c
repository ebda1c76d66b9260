#include "plots/gnuplot/grid_layout.h"

#include <math.h>

enum {
    AXES = 3,
    X_COLUMN = 2,
};

static double coordinate(const PmTable *topology, size_t row, size_t axis)
{
    return pm_table_cell(topology, row, X_COLUMN + axis).number;
}

static int compare_places(const PmTable *topology, size_t a, size_t b)
{
    for (size_t axis = 0; axis < AXES; axis++)
        if (coordinate(topology, a, axis) != coordinate(topology, b, axis))
            return coordinate(topology, a, axis) < coordinate(topology, b, axis) ? -1 : 1;
    return 0;
}

static int by_place(const void *a, const void *b, void *topology)
{
    return compare_places(topology, ((const PmSpot *)a)->row, ((const PmSpot *)b)->row);
}

static int line_by_line(const void *a, const void *b)
{
    const PmSpot *left = a, *right = b;
    if (left->y != right->y)
        return left->y < right->y ? -1 : 1;
    return (left->x > right->x) - (left->x < right->x);
}

static void measure_grid(PmGridLayout *layout, const PmTable *topology)
{
    for (size_t axis = 0; axis < AXES; axis++) {
        double size = pm_table_cell(topology->plot_data, axis, 0).number;
        double low = size > 0 ? 0 : INFINITY, high = size > 0 ? size - 1 : -INFINITY;
        for (size_t row = 0; row < pm_table_height(topology); row++) {
            low = fmin(low, coordinate(topology, row, axis));
            high = fmax(high, coordinate(topology, row, axis));
        }
        layout->low[axis] = low;
        layout->extent[axis] = high - low + 1;
    }
}

/* Lists the spots, each with its turn among the threads of its place as x. */
static void split_places(PmGridLayout *layout, const PmTable *topology)
{
    for (size_t row = 0; row < pm_table_height(topology); row++)
        if (!isnan(coordinate(topology, row, 0)))
            g_array_append_vals(layout->spots, &(PmSpot){.row = row}, 1);
    g_array_sort_with_data(layout->spots, by_place, (void *)topology);
    size_t most = 1;
    for (size_t i = 1; i < layout->spots->len; i++) {
        PmSpot *spot = &g_array_index(layout->spots, PmSpot, i);
        spot->x = compare_places(topology, spot[-1].row, spot->row) ? 0 : spot[-1].x + 1;
        most = MAX(most, spot->x + 1);
    }
    size_t across = most <= 3 ? most : (size_t)ceil(sqrt((double)most));
    layout->split[0] = across;
    layout->split[1] = (most + across - 1) / across;
    layout->split[2] = 1;
}

static void count_cells(PmGridLayout *layout)
{
    for (size_t axis = 0; axis < AXES; axis++)
        layout->cells[axis] =
            ((size_t)layout->extent[axis] * layout->split[axis] - 1) / layout->block[axis] + 1;
    layout->across = (size_t)ceil(sqrt((double)layout->cells[2]));
    layout->gap = MAX((MAX(layout->cells[0], layout->cells[1]) * layout->across + 12) / 24, 1);
    size_t down = (layout->cells[2] - 1) / layout->across + 1;
    layout->width = layout->across * (layout->cells[0] + layout->gap) - layout->gap;
    layout->height = down * (layout->cells[1] + layout->gap) - layout->gap;
}

PmSpot pm_tile_corner(const PmGridLayout *layout, size_t tile)
{
    return (PmSpot){.x = tile % layout->across * (layout->cells[0] + layout->gap),
                    .y = tile / layout->across * (layout->cells[1] + layout->gap)};
}

PmGridLayout *pm_grid_layout_new(const PmTable *topology, size_t most_cells, size_t longest_side,
                                 size_t most_tiles)
{
    PmGridLayout *layout = g_new0(PmGridLayout, 1);
    layout->spots = g_array_new(false, false, sizeof(PmSpot));
    measure_grid(layout, topology);
    split_places(layout, topology);
    layout->block[0] = layout->block[1] = 1;
    layout->block[2] = ((size_t)layout->extent[2] - 1) / most_tiles + 1;
    for (count_cells(layout); MAX(layout->width, layout->height) > longest_side ||
                              layout->cells[0] * layout->cells[1] * layout->cells[2] > most_cells;
         count_cells(layout))
        layout->block[layout->cells[1] > layout->cells[0]] *= 2;

    for (size_t i = 0; i < layout->spots->len; i++) {
        PmSpot *spot = &g_array_index(layout->spots, PmSpot, i);
        size_t cell[AXES], part[AXES] = {spot->x % layout->split[0], spot->x / layout->split[0], 0};
        bool at_edge = false;
        for (size_t axis = 0; axis < AXES; axis++) {
            size_t place = (size_t)(coordinate(topology, spot->row, axis) - layout->low[axis]);
            cell[axis] = (place * layout->split[axis] + part[axis]) / layout->block[axis];
            at_edge |= layout->block[axis] > 1 && (place == 0 || place + 1 == (size_t)layout->extent[axis]);
        }
        PmSpot corner = pm_tile_corner(layout, cell[2]);
        *spot = (PmSpot){spot->row, corner.x + cell[0], corner.y + cell[1], at_edge};
    }
    g_array_sort(layout->spots, line_by_line);
    return layout;
}

void pm_grid_layout_free(PmGridLayout *layout)
{
    g_array_unref(layout->spots);
    g_free(layout);
}
