/* The files that a tracing tool writes beside those that perfmine reads: closed formats, lists of names, and
 * summaries. A study must count their run once. */
#pragma once

#include "loaders/discovery/location.h"

/* Fails if the file is of a format that cannot be read, with the command that exports it. */
bool pm_check_not_closed(const char *path, PmStream *stream, GError **error);

/* Among the locations that a study gave, from `first` on, removes those that restate another, with a note. */
void pm_drop_restatements(GPtrArray *locations, unsigned first);

/* Removes the paths that only accompany one of the locations. */
void pm_drop_unread_companions(GPtrArray *unread, const GPtrArray *locations);

/* The same for files that were named, as by run/report.* */
void pm_drop_named_companions(GPtrArray *locations);
