/* The last resort of the search: the outputs of programs that have no description. */
#pragma once

#include "loaders/discovery/location.h"

/* For a study in which nothing else was found. If one of the `unread` files states a time, moves all that may
 * be outputs into the array that it returns. */
GPtrArray *pm_take_outputs(GPtrArray *unread, bool is_forced);

/* True for a file that looks like a table, but cannot be read as one and states a run. */
bool pm_table_is_output(PmTrialLocation *location);

/* What speaks for a table whose header leaves it in doubt, the strongest first. */
typedef enum {
    PM_COUNT_IN_NAME, /* as in result_4procs.csv */
    PM_COUNT_IN_COLUMN,
    PM_ONLY_FILE,
} PmTableSign;

/* The loader of a table with that sign, or NULL. `name` is the end of its path. */
const PmLoader *pm_loader_of_likely_table(const char *path, const char *name, PmTableSign sign);

/* Gives the named files that are outputs their loader, and then makes one location of all outputs. */
void pm_gather_outputs(GPtrArray *locations);
