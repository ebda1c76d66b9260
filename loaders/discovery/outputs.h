/* The last resort of the search: the outputs of programs that have no description. */
#pragma once

#include "loaders/discovery/location.h"

/* For a study in which nothing else was found. If one of the `unread` files states a time, moves all that may
 * be outputs into the array that it returns. */
GPtrArray *pm_take_outputs(GPtrArray *unread, bool is_forced);

/* True for a file that looks like a table, but cannot be read as one and states a run. */
bool pm_table_is_output(PmTrialLocation *location);

/* The loader of a table that names no count, where `name`, which is the end of its path, gives one; or NULL.
 */
const PmLoader *pm_loader_of_counted_table(const char *path, const char *name);

/* Gives the named files that are outputs their loader, and then makes one location of all outputs. */
void pm_gather_outputs(GPtrArray *locations);
