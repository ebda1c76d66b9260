/* Reshapes a grid so that each row is one run, and each key one column. */
#pragma once

#include "core/trial/request.h"
#include "loaders/tables/grid.h"

/* True for the name of a time, a rate or a cost per unit of work. */
bool pm_names_a_measure(const char *name);

/* Turns counts that run across the header into rows, and a row for each metric into columns. */
bool pm_grid_reshape(PmGrid *grid, const PmRequest *request, GError **error);

/* Replaces some columns by a row for each, with its label in a new column `key` and its cell in a new column
 * `value`, which it returns. Empty cells give no row. `labels` are interned. */
PmGridColumn *pm_grid_melt(PmGrid *grid, const GPtrArray *columns, const GPtrArray *labels, const char *key,
                           const char *value, GError **error);
