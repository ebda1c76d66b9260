/* An open store, and SQL on it.
 *
 * All SQL runs between a pm_store_begin_* and pm_store_end. After the first failure every call does nothing,
 * and pm_store_end rolls back and reports it.
 */
#pragma once

#include <sqlite3.h>

#include "core/base/error.h"

typedef enum {
    PM_ACCESS_READ,
    PM_ACCESS_WRITE,
    PM_ACCESS_CREATE, /* write, and make the file if it is missing */
} PmStoreAccess;

typedef struct {
    char *path;
    PmStoreAccess access;
    uint32_t version; /* of the format, as it was last read */
    int descriptor;   /* the file once more, for locks of our own */
    sqlite3 *connection;
    GHashTable *statements; /* by the address of their text */
    GError *fault;
    gint64 waiting_since, began;
    bool takes_turn; /* a writer is trying for the lock, and will try again */
    GMutex lock;     /* held during a transaction */
    int users;
} PmStore;

/* Knows nothing of the schema; see pm_store_open. Takes the descriptor over. */
PmStore *pm_store_connect(const char *path, int descriptor, PmStoreAccess access, GError **error);
PmStore *pm_store_ref(PmStore *store);
void pm_store_unref(PmStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStore, pm_store_unref)

void pm_store_begin_reading(PmStore *store);
void pm_store_begin_writing(PmStore *store);
bool pm_store_end(PmStore *store, GError **error);

/* Commits, leaves the lock to others for a moment, and begins again. */
void pm_store_pause(PmStore *store);

/* Fails the transaction for a reason of the caller's. */
#define pm_store_fail(store, ...) ((store)->fault ? pm_failed() : pm_fail(&(store)->fault, __VA_ARGS__))

/* Fails the transaction if an SQLite call has. Returns true if all is well so far. */
bool pm_store_check(PmStore *store, int status);

typedef struct {
    int type;
    gint64 whole; /* or a blob's length */
    double real;  /* NAN is NULL */
    const void *bytes;
} PmSqlValue;

#define PM_SQL_WHOLE(number) ((PmSqlValue){SQLITE_INTEGER, .whole = (gint64)(number)})
#define PM_SQL_REAL(number) ((PmSqlValue){SQLITE_FLOAT, .real = (number)})
#define PM_SQL_TEXT(text) ((PmSqlValue){SQLITE_TEXT, .bytes = (text)})
#define PM_SQL_BLOB(data, length) ((PmSqlValue){SQLITE_BLOB, .whole = (gint64)(length), .bytes = (data)})

/* `sql` is a literal; the values, which end with one of type 0, are bound to it and must outlive its rows. */
sqlite3_stmt *pm_sql_bind(PmStore *store, const char *sql, const PmSqlValue *values);
#define pm_sql_query(store, sql, ...) pm_sql_bind(store, sql, (const PmSqlValue[]){__VA_ARGS__, {0}})

/* Moves to the next row. False after the last, and on a failure. */
bool pm_sql_next(PmStore *store, sqlite3_stmt *query);

/* Runs a statement, and returns how many rows it changed. */
size_t pm_sql_finish(PmStore *store, sqlite3_stmt *query);
#define pm_sql_change(store, sql, ...) pm_sql_finish(store, pm_sql_query(store, sql, __VA_ARGS__))

/* Runs statements that take no values. */
void pm_sql_script(PmStore *store, const char *sql);

/* A column of the current row. NULL gives "" and NAN. */
const char *pm_sql_text(sqlite3_stmt *query, int column);
double pm_sql_real(sqlite3_stmt *query, int column);

/* SQLite does not notice a changed byte in a row. This goes on with a CRC-32 over some of its columns. */
uint32_t pm_sql_checksum(sqlite3_stmt *query, int first, int count, uint32_t earlier);
