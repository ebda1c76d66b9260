/* Recognises the files that belong to one traced run, so that a study counts that run once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The OTF2 anchor file that this file or folder would be a part of. */
char *pm_trace_anchor(const char *path);

/* Removes from the paths of one directory those that are read through an OTF2 anchor file and, with a note,
 * all but one of the results that Score-P and Scalasca give of a run. */
void pm_drop_trace_parts(GPtrArray *paths, bool keep_trace);
