/* Lets SQLite read an open file that has no name, such as a member of a tar file, and nothing beside it. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "loaders/io/scratch.h"

/* Opens a connection as sqlite3_open_v2 does. The file must outlast it. It is taken to have `size` bytes, and
 * reading those that it lacks gives SQLITE_IOERR_SEEK. */
int pm_database_connect(PmFile file, int64_t size, sqlite3 **connection);
