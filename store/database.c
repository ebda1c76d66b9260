#include "store/database.h"

#include <math.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/progress.h"

enum {
    /* perfmine holds a lock for moments, but a writer may queue behind the imports of many jobs. */
    READER_PATIENCE_S = 60,
    WRITER_PATIENCE_S = 900,
    LONGEST_READER_NAP_US = 2000,
    LONGEST_WRITER_NAP_US = 25000,
    SHORTEST_PAUSE_US = 2000,
    /* A writer that waits for readers to leave shuts out new ones, so after this long it steps back. */
    WRITER_TURN_US = 200000,
};

static int patience(const PmStore *store)
{
    return store->access == PM_ACCESS_READ ? READER_PATIENCE_S : WRITER_PATIENCE_S;
}

static bool is_patient(const PmStore *store, gint64 since)
{
    gint64 waited = g_get_monotonic_time() - since;
    if (waited > G_USEC_PER_SEC)
        pm_progress_stage("waiting for a lock on %s", store->path);
    return waited < (gint64)patience(store) * G_USEC_PER_SEC;
}

/* Naps are short, to catch the gaps between a writer's transactions, and uneven, so that jobs that started
 * together do not keep meeting. */
static int wait_for_lock(void *data, int attempts)
{
    PmStore *store = data;
    if (!attempts)
        store->waiting_since = g_get_monotonic_time();
    int longest = store->access == PM_ACCESS_READ ? LONGEST_READER_NAP_US : LONGEST_WRITER_NAP_US;
    g_usleep((gulong)g_random_int_range(100, MIN(1000 + 200 * attempts, longest)));
    return store->takes_turn ? g_get_monotonic_time() - store->waiting_since < WRITER_TURN_US
                             : is_patient(store, store->waiting_since);
}

static char *explain(const PmStore *store, int status)
{
    int cause = sqlite3_system_errno(store->connection);
    switch (status) {
    case SQLITE_READONLY_ROLLBACK:
        return g_strdup("a write to it was interrupted, and undoing that needs write permission; have its "
                        "owner run 'perfmine info' on it, or copy it together with its -journal file");
    case SQLITE_IOERR_LOCK:
    case SQLITE_IOERR_RDLOCK:
        return g_strdup(
            "its file system gives no locks; keep it on one that does (Lustre: mounted with flock)");
    default:
        break;
    }
    switch (status & 0xff) {
    case SQLITE_BUSY:
        return g_strdup_printf(
            "is still locked after %d s; end the program that holds a transaction open in it",
            patience(store));
    case SQLITE_FULL:
        return g_strdup("the disk is full; make room, and run the command again");
    case SQLITE_IOERR:
        return g_strdup_printf("cannot be %s: %s; check the disk, the quota and ulimit -f",
                               store->access == PM_ACCESS_READ ? "read" : "written",
                               cause ? g_strerror(cause) : sqlite3_errstr(status));
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
        return g_strdup("cannot be changed; that needs write permission on the file and on its folder");
    case SQLITE_NOMEM:
        return g_strdup("memory is short; run it where there is more");
    default:
        return g_strdup_printf("is damaged (%s); restore it from a copy, or import into a new store",
                               sqlite3_errmsg(store->connection));
    }
}

bool pm_store_check(PmStore *store, int status)
{
    if (!store->fault && status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        g_autofree char *cause = explain(store, status);
        pm_fail(&store->fault, "%s: %s", store->path, cause);
    }
    return !store->fault;
}

static void free_statement(void *statement)
{
    sqlite3_finalize(statement);
}

PmStore *pm_store_connect(const char *path, int descriptor, PmStoreAccess access, GError **error)
{
    g_autoptr(PmStore) store = g_new(PmStore, 1);
    *store = (PmStore){.path = g_strdup(path),
                       .access = access,
                       .descriptor = descriptor,
                       .statements = g_hash_table_new_full(NULL, NULL, NULL, free_statement),
                       .users = 1};
    g_mutex_init(&store->lock);
    /* SQLite would take "file:..." for a URI. Readers ask to write too, or it could not undo an interrupted
     * write; where the file is protected, it opens it for reading. */
    g_autofree char *file = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    int status = sqlite3_open_v2(file, &store->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (pm_store_check(store, status)) {
        sqlite3_extended_result_codes(store->connection, true);
        sqlite3_busy_handler(store->connection, wait_for_lock, store);
        sqlite3_db_config(store->connection, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
    }
    pm_sql_script(store, access == PM_ACCESS_READ ? "PRAGMA query_only = ON" : "PRAGMA secure_delete = FAST");
    if (!store->fault)
        return g_steal_pointer(&store);
    g_propagate_error(error, g_steal_pointer(&store->fault));
    return NULL;
}

PmStore *pm_store_ref(PmStore *store)
{
    store->users++;
    return store;
}

void pm_store_unref(PmStore *store)
{
    if (--store->users)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->connection);
    close(store->descriptor); /* last, as closing any descriptor drops SQLite's locks on the file */
    g_mutex_clear(&store->lock);
    g_free(store->path);
    g_free(store);
}

static void begin_writing(PmStore *store)
{
    gint64 start = g_get_monotonic_time();
    int status = SQLITE_OK;
    store->takes_turn = true;
    while (!store->fault &&
           (status = sqlite3_exec(store->connection, "BEGIN EXCLUSIVE", NULL, NULL, NULL)) == SQLITE_BUSY &&
           is_patient(store, start))
        g_usleep(WRITER_TURN_US);
    store->takes_turn = false;
    store->began = g_get_monotonic_time();
    pm_store_check(store, status);
}

static void commit(PmStore *store)
{
    /* A query that is not at its end would keep the lock. */
    for (sqlite3_stmt *query = NULL; (query = sqlite3_next_stmt(store->connection, query));)
        sqlite3_reset(query);
    pm_sql_script(store, "COMMIT");
}

void pm_store_begin_reading(PmStore *store)
{
    g_mutex_lock(&store->lock);
    pm_sql_script(store, "BEGIN");
}

void pm_store_begin_writing(PmStore *store)
{
    g_mutex_lock(&store->lock);
    begin_writing(store);
}

void pm_store_pause(PmStore *store)
{
    commit(store);
    gint64 turn = g_get_monotonic_time() - store->began;
    g_usleep((gulong)CLAMP(turn / 4, SHORTEST_PAUSE_US, LONGEST_WRITER_NAP_US / 2));
    begin_writing(store);
}

bool pm_store_end(PmStore *store, GError **error)
{
    commit(store);
    bool ok = !store->fault;
    if (!ok) {
        sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
        g_propagate_error(error, g_steal_pointer(&store->fault));
    }
    g_mutex_unlock(&store->lock);
    return ok;
}

static int bind(sqlite3_stmt *query, int position, const PmSqlValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(query, position, value->whole);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(query, position, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(query, position, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(query, position, value->bytes, (sqlite3_uint64)value->whole,
                                   SQLITE_STATIC);
    }
}

sqlite3_stmt *pm_sql_bind(PmStore *store, const char *sql, const PmSqlValue *values)
{
    if (store->fault)
        return NULL;
    sqlite3_stmt *query = g_hash_table_lookup(store->statements, sql);
    if (query)
        sqlite3_reset(query);
    else if (pm_store_check(store, sqlite3_prepare_v2(store->connection, sql, -1, &query, NULL)))
        g_hash_table_insert(store->statements, (void *)sql, query);
    for (int i = 0; !store->fault && values[i].type; i++)
        pm_store_check(store, bind(query, i + 1, &values[i]));
    return query;
}

bool pm_sql_next(PmStore *store, sqlite3_stmt *query)
{
    int status = store->fault ? SQLITE_DONE : sqlite3_step(query);
    return pm_store_check(store, status) && status == SQLITE_ROW;
}

size_t pm_sql_finish(PmStore *store, sqlite3_stmt *query)
{
    pm_sql_next(store, query);
    return store->fault ? 0 : (size_t)sqlite3_changes(store->connection);
}

void pm_sql_script(PmStore *store, const char *sql)
{
    if (!store->fault)
        pm_store_check(store, sqlite3_exec(store->connection, sql, NULL, NULL, NULL));
}

const char *pm_sql_text(sqlite3_stmt *query, int column)
{
    const unsigned char *text = sqlite3_column_text(query, column);
    return text ? (const char *)text : "";
}

double pm_sql_real(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NAN : sqlite3_column_double(query, column);
}

uint32_t pm_sql_checksum(sqlite3_stmt *query, int first, int count, uint32_t earlier)
{
    uLong sum = earlier;
    for (int column = first; column < first + count; column++) {
        int type = sqlite3_column_type(query, column);
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            union {
                double number;
                uint64_t bits;
            } word = {sqlite3_column_double(query, column)};
            word.bits = GUINT64_TO_LE(word.bits);
            sum = crc32(sum, (const Bytef *)&word, sizeof word);
            continue;
        }
        const Bytef *bytes = sqlite3_column_blob(query, column);
        if (bytes)
            sum = crc32(sum, bytes, (uInt)sqlite3_column_bytes(query, column));
        sum = crc32(sum, (const Bytef *)"", 1);
    }
    return (uint32_t)sum;
}
