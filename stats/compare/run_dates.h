/* Finds when runs were made, from the dates in their metadata. */
#pragma once

#include "stats/study/runs.h"

/* Sets the `moment` of the runs from a key that dates them all and varies, and returns it; or NULL. It tries
 * `preferred` first, then the date of a commit. Warns of a date that it cannot use. */
const char *pm_runs_read_dates(const GPtrArray *runs, const char *preferred);
