/* Looks in the metadata of a scaling study for runs that are compared or averaged but are not alike. */
#pragma once

#include "stats/series.h"

/* Warns if repeats differ in a setting, and names the --series that parts them. Under strong scaling, also
 * warns if a problem size changes with the count. `by` may be NULL. */
void pm_warn_of_mixed_settings(const GPtrArray *all_series, const char *by, bool weak);

/* True if the key says where, when or by whom a run was made, and not what was run. */
bool pm_key_is_incidental(const char *key);

/* True if the key's name suggests a result or a moment, such as "stddev" or "date". */
bool pm_key_names_result(const char *key);
