/* Tells from their names which files are the ranks of one run, and which are runs of their own. */
#pragma once

#include "loaders/discovery/location.h"

/* Makes one location of each run's files among the locations from `first` on. For a study, `unread` has the
 * paths that no loader took; one whose name belongs to a run moves there, as a damaged rank. With NULL, this
 * is about the files that were named. Files of different commands are separate runs, unless `one_run`. */
void pm_gather_ranks(GPtrArray *locations, unsigned first, GPtrArray *unread, bool one_run);

/* Once all locations are known: a run that has its folder to itself goes by the folder's path. */
void pm_settle_rank_locations(const GPtrArray *locations);
