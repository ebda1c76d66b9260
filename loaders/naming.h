/* Short names for paths. Both return one new string for each path, in an array without an end mark. */
#pragma once

#include <glib.h>

/* a/p1/tau and a/p2/tau give p1 and p2; a/p1 and b/p1 give a and b. Standard input is "stdin". */
char **pm_distinct_names(const GPtrArray *paths);

/* The last components of each path's parent: as few as tell different parents apart. */
char **pm_distinct_folders(const GPtrArray *paths);
