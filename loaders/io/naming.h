/* Derives short, distinct trial names from paths. Functions that return arrays give one new string for each
 * path, and no end mark. */
#pragma once

#include <glib.h>

/* a/p1/tau and a/p2/tau give p1 and p2; a/p1 and b/p1 give a and b. Standard input is "stdin". */
char **pm_distinct_names(const GPtrArray *paths);

/* The last components of each path's parent: as few as tell different parents apart. */
char **pm_distinct_folders(const GPtrArray *paths);

/* The name of the innermost folder that all the paths lie in, or NULL if there is none but the root. */
char *pm_common_folder(const GPtrArray *paths);

/* Without . and .., and with links left as they are. */
char *pm_absolute_path(const char *path);
