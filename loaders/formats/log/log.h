/* The loader of applications' own logs. A report may stand anywhere in a file, so the search of a study reads
 * whole files, and hands each PmLog to the loader as the source's `parsed`. */
#pragma once

#include "loaders/formats/log/scan.h"
#include "loaders/loader.h"

extern const PmLoader pm_loader_log;

/* How many bytes at each end of a large file are searched for a log. */
#define PM_LOG_SEARCH ((size_t)8 << 20)
#define PM_LOG_SEARCH_OF_TABLE ((size_t)512 << 10) /* if it starts as a table does */

/* The runs in a regular file, or NULL if it is no log. It is read only if the `searched` bytes at its start
 * or its end are recognised. */
PmLog *pm_log_read_file(const char *path, size_t searched);

/* For a pipe, which can be read only once: true if it is worth reading as a log. */
bool pm_log_may_be_in(PmStream *stream);
