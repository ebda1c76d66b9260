/* Keeps the search of a study from taking one traced run for several things. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Removes from the paths of one directory those that are read through an OTF2 anchor file. With
 * `prefer_profile` the anchor goes too, with a note, if Score-P's profile of the same run is there. */
void pm_drop_trace_parts(GPtrArray *paths, bool prefer_profile);
