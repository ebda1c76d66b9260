/* Gives each run its count, which is its place on the x axis of a scaling study. */
#pragma once

#include "stats/study/runs.h"

/* `by` is NULL or "cores", "ranks", "name", or a metadata key. A row of a timing table has its count already.
 */
bool pm_runs_count(const GPtrArray *runs, const char *by, GError **error);

/* What is counted: "cores", "nodes", "GPUs", or the name of a key. */
const char *pm_runs_count_label(const GPtrArray *runs, const char *by);

/* The key to count where the user names none, or NULL for the cores. Logs count their GPUs if runs on equal
 * cores differ in those, and their nodes if they tell no cores. */
const char *pm_runs_default_count(const GPtrArray *runs);
