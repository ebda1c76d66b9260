/* The loader of applications' own logs. A report may stand anywhere in a file, so the search of a study reads
 * whole files, and hands each PmLog to the loader as the source's `parsed`. */
#pragma once

#include "loaders/formats/log/scan.h"
#include "loaders/loader.h"

extern const PmLoader pm_loader_log;

/* The runs in a regular file, or NULL if it is no log. Unless `is_named`, a very large file is read only if
 * its start or its end is recognised. */
PmLog *pm_log_read_file(const char *path, bool is_named);

/* For a pipe, which can be read only once: true if it is worth reading as a log. */
bool pm_log_may_be_in(PmStream *stream);
