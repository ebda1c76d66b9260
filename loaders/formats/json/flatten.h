/* Turns JSON values into grids. A row has the scalars of its own object and of all the objects around it. */
#pragma once

#include "loaders/parse/json_values.h"

/* `values` is an array of PmJsonValue. */
bool pm_json_flatten(const char *path, const GArray *values, GPtrArray *grids, GError **error);
