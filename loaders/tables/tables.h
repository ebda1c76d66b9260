/* Turns the grids of one file into runs. Each format of tables finds its grids, and leaves the rest to this:
 * tidy.h cleans them, reshape.h makes a row of each run, and table_runs.h reads the rows. */
#pragma once

#include "loaders/loader.h"
#include "loaders/tables/grid.h"

/* Appends a file's grids to an array that owns them. It need not leave out those that hold no runs. */
typedef bool (*PmGridFinder)(const PmSource *source, const PmRequest *request, GPtrArray *grids,
                             GError **error);

GPtrArray *pm_grids_new(void);

/* The `load` of such a format. */
bool pm_tables_load(PmGridFinder find, const PmSource *source, const PmRequest *request, GPtrArray *trials,
                    GError **error);

/* For a `probe`: likely if the names of some grid have a count and a measure, and possible if it has two rows
 * of numbers or names a measure. */
PmMatch pm_grids_match(const GPtrArray *grids);

/* The tests behind that, for a source that looks for a header. `names` is an array of text. */
bool pm_names_have_measure(const GPtrArray *names);
bool pm_names_have_count_and_measure(const GPtrArray *names);
