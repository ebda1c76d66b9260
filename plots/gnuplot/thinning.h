/* Chooses the threads to draw when there are more than a picture can show. Rare ones are kept. */
#pragma once

#include "core/table/table.h"

#define PM_MOST_POINTS 6000

/* The rows to draw in a scatter of columns x and y: one for each occupied cell of a grid, and for each value
 * of the column `group` if that is not SIZE_MAX. Ascending. */
GArray *pm_thin_scatter(const PmTable *table, size_t x, size_t y, size_t group);

/* The same, on a grid coarse enough to leave at most `most` rows in place of PM_MOST_POINTS. */
GArray *pm_thin_scatter_to(const PmTable *table, size_t x, size_t y, size_t group, size_t most);

/* A row for each of `bins` equal stretches of the table: its middle one, unless another is unlike all the
 * middle ones in the `width` columns from `first`. That sets the bin's flag in `unusual`. */
size_t *pm_thin_rows(const PmTable *table, size_t first, size_t width, size_t bins, bool *unusual);
