/* Adds the count or the time to a table that only implies it. */
#pragma once

#include "loaders/tables/grid.h"

#define PM_START_NAMES "start|started|begin|start time|start_time|starttime"
#define PM_END_NAMES "end|finished|finish|stop|end time|end_time|endtime"

/* Adds the count for a column of layouts such as 2x4, whose factors are ranks and threads, or a grid's sides.
 */
void pm_grid_take_counts_from_layouts(PmGrid *grid);

/* Adds the difference of a start and an end, unless a column names a time or a rate. */
void pm_grid_take_times_from_moments(PmGrid *grid);
