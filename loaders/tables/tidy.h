/* Cleans a grid of what people add for the eye: emphasis, footnote marks, merged cells, titles between the
 * rows, and rows of totals. */
#pragma once

#include "loaders/tables/skipped_rows.h"

/* What starts the name of the column that takes the deviations from cells such as "12.3 ± 0.2". */
#define PM_SPREAD_OF "stddev of "

/* Afterwards every column has a name of its own. `given_mark` is the user's decimal mark, or 0. */
void pm_grid_tidy(PmGrid *grid, char given_mark, PmSkips *skips);
