/* Puts the runs of a history in order, the oldest first. */
#pragma once

#include "stats/study/runs.h"

/* By the values of `key`, which are numbers, dates or versions; for NULL, by their recorded dates; and
 * otherwise by name. Fails if the values are of no such kind. */
bool pm_runs_order(GPtrArray *runs, const char *key, GError **error);
