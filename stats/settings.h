/* Looks in the metadata of a scaling study for runs that are compared or averaged but are not alike. */
#pragma once

#include "stats/series.h"

/* Warns if repeats differ in a setting, and names the --series that parts them. Under strong scaling, also
 * warns if a problem size changes with the count. `by` may be NULL. */
void pm_warn_of_mixed_settings(const GPtrArray *all_series, const char *by, bool weak);
