/* Correlates each event with the run time across trials. */
#pragma once

#include "stats/scaling/scaling.h"

/* Within each series, with every run as a point: r, and the line of the event's mean against the run time.
 * Named series add a last column `series`. The runs must have their events; see pm_large_events. */
PmTable *pm_correlate_total_table(const PmStudy *study, size_t default_top, bool spearman, GError **error);
