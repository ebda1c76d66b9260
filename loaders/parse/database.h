/* Reads the tables of a profiler's SQLite file. The file is not trusted: it is never written or locked, none
 * of its functions run, and a view may work only as long as the file's size explains.
 *
 * The first failure sticks. Scans then give no rows, and pm_database_finish says why. */
#pragma once

#include "loaders/loader.h"

#define PM_DATABASE_IS_CUT "is cut off, so some of its events are missing; copy or export it again"

typedef struct PmDatabase PmDatabase;

/* For a probe: true if the stream is an SQLite file with this table or view. Consumes nothing. */
bool pm_database_shows(PmStream *stream, const char *table);

/* True for an SQLite file, unless it is one of perfmine's stores. Consumes nothing. */
bool pm_is_foreign_database(PmStream *stream);

/* Consumes a stream that is piped or gzipped. */
PmDatabase *pm_database_open(const PmSource *file, GError **error);
void pm_database_free(PmDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDatabase, pm_database_free)

bool pm_database_has(PmDatabase *database, const char *table);

/* Starts on the rows of a table, which has none if it is missing. `columns` are parted by blanks. One that
 * ends in '?' is NULL if the table lacks it, and a lone '?' is always NULL. */
void pm_database_scan(PmDatabase *database, const char *table, const char *columns);
bool pm_database_next(PmDatabase *database);

/* The cells of the current row. Anything but a whole number or NULL in an integer's place is a failure. */
bool pm_database_is_null(PmDatabase *database, int column);
int64_t pm_database_integer(PmDatabase *database, int column); /* 0 for NULL */
double pm_database_number(PmDatabase *database, int column);
const char *pm_database_text(PmDatabase *database, int column); /* "" for NULL */

/* A failure of the caller's, in the current row. */
void pm_database_refuse(PmDatabase *database, const char *cause);

/* True if the file is cut off, so that scans may have ended early. That is no failure. */
bool pm_database_is_cut(const PmDatabase *database);

bool pm_database_finish(const PmDatabase *database, GError **error);
