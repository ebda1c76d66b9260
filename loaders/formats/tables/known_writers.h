/* Recognises the tables of sacct and hyperfine by their columns, and marks what those columns mean. */
#pragma once

#include "core/trial/request.h"
#include "loaders/tables/grid.h"

/* Leaves any other grid as it is. `separator` is that of its text, or 0. */
bool pm_grid_know_writer(PmGrid *grid, char separator, const PmRequest *request, GError **error);
