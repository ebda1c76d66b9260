/* Finds the logs of applications among the files that are no profiles, and counts each run in them once. */
#pragma once

#include "loaders/discovery/location.h"

/* Reads these files side by side; those in the set `tables` look like such. Returns a PmLog for each that
 * holds runs, and NULL for the others. */
GPtrArray *pm_read_logs(const GPtrArray *paths, GHashTable *tables);

/* For a study whose `paths` are taken for tables, but for those in `unread`. A stray log does not displace a
 * table of results: true if the logs hold two finished runs, or if all the tables are logs. */
bool pm_logs_displace_tables(const GPtrArray *logs, const GPtrArray *paths, GPtrArray *unread);

/* Gives the named files that are logs their loader, and beside several drops those that nothing reads. Then
 * drops each run that another file tells better, and the locations that this leaves empty. */
void pm_settle_logs(GPtrArray *locations);
