/* Lays out the process grid of the table topology in a picture: a tile for each slice, side by side. */
#pragma once

#include "core/table/table.h"

typedef struct {
    size_t row;   /* of the table */
    size_t x, y;  /* in the picture's cells */
    bool at_edge; /* of the grid, along an axis that is drawn in blocks */
} PmSpot;

/* The arrays hold x, y and z. */
typedef struct {
    double low[3], extent[3]; /* of the grid */
    size_t split[3];          /* parts of a place, so that threads which share it lie side by side */
    size_t block[3];          /* parts that make one cell, where there are too many to draw */
    size_t cells[3];          /* a tile's width and height, and the number of tiles */
    size_t across, gap;       /* tiles in a row, and cells between tiles */
    size_t width, height;
    GArray *spots; /* of PmSpot, line by line; none for a thread without a place */
} PmGridLayout;

/* At least one thread has a place. */
PmGridLayout *pm_grid_layout_new(const PmTable *topology, size_t most_cells, size_t longest_side,
                                 size_t most_tiles);
void pm_grid_layout_free(PmGridLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmGridLayout, pm_grid_layout_free)

/* The top left cell of a tile. */
PmSpot pm_tile_corner(const PmGridLayout *layout, size_t tile);
