#include "loaders/parse/database.h"

#include <sys/stat.h>

#include "core/base/limits.h"
#include "loaders/parse/database_file.h"

enum {
    PROBED_BYTES = 1 << 20,
    STEPS_A_TURN = 1000, /* of SQLite's machine, between two calls of take_turn */
    STEPS_A_BYTE = 20,   /* a scan takes about 1 */
    SHORTEST_ROW = 8,    /* in bytes */
};

/* Where an SQLite file's header has its fields. */
enum {
    PAGE_SIZE_AT = 16,
    CHANGES_AT = 24,
    PAGES_AT = 28,
    APPLICATION_AT = 68,
    CHANGES_WHEN_COUNTED_AT = 92,
    HEADER_BYTES = 100,
};

struct PmDatabase {
    const char *path;
    PmFile file;
    sqlite3 *connection;
    sqlite3_stmt *scan;
    const char *table;
    int64_t size, row, turns_left;
    bool is_cut;
    GError *fault;
};

static bool is_database(PmStream *stream)
{
    static const char magic[] = "SQLite format 3";
    size_t length;
    const char *start = pm_stream_peek(stream, sizeof magic, &length);
    return length >= sizeof magic && memcmp(start, magic, sizeof magic) == 0;
}

bool pm_is_foreign_database(PmStream *stream)
{
    size_t length;
    if (!is_database(stream))
        return false;
    const char *start = pm_stream_peek(stream, HEADER_BYTES, &length);
    return length < HEADER_BYTES || memcmp(start + APPLICATION_AT, "PfMn", 4) != 0;
}

static uint32_t header_field(const uint8_t *header, size_t offset, size_t length)
{
    uint32_t value = 0;
    for (size_t i = 0; i < length; i++)
        value = value << 8 | header[offset + i];
    return value;
}

/* The size that the file had when it was last written whole, or 0. */
static int64_t stated_size(PmFile file)
{
    uint8_t header[HEADER_BYTES];
    if (pread(file, header, sizeof header, 0) != sizeof header ||
        header_field(header, CHANGES_AT, 4) != header_field(header, CHANGES_WHEN_COUNTED_AT, 4))
        return 0;
    int64_t page_size = header_field(header, PAGE_SIZE_AT, 2);
    return (page_size == 1 ? 1 << 16 : page_size) * header_field(header, PAGES_AT, 4);
}

static int allow_only_reading(G_GNUC_UNUSED void *data, int action, G_GNUC_UNUSED const char *table,
                              G_GNUC_UNUSED const char *column, G_GNUC_UNUSED const char *file,
                              G_GNUC_UNUSED const char *view)
{
    return action == SQLITE_SELECT || action == SQLITE_READ ? SQLITE_OK : SQLITE_DENY;
}

static int take_turn(void *database)
{
    return --((PmDatabase *)database)->turns_left < 0;
}

static void refuse_table(PmDatabase *database, const char *cause)
{
    if (!database->fault)
        pm_fail(&database->fault, "%s: table %s %s", database->path, database->table, cause);
}

static void check_status(PmDatabase *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE || database->fault)
        return;
    if (status == SQLITE_NOMEM)
        pm_fail(&database->fault, "%s: cannot be read: out of memory", database->path);
    else if (database->table &&
             (status == SQLITE_INTERRUPT || status == SQLITE_AUTH || status == SQLITE_CANTOPEN))
        refuse_table(database, "is computed in a way that no profiler uses; export the trace again");
    else if (database->is_cut && status == SQLITE_IOERR_SEEK)
        pm_fail(&database->fault, "%s: is cut off before the list of its tables; copy or export it again",
                database->path);
    else
        pm_fail(&database->fault, "%s: is a damaged SQLite file (%.80s); copy or export it again",
                database->path, sqlite3_errmsg(database->connection));
}

static PmDatabase *connect_to(const char *path, PmFile file)
{
    struct stat status = {0};
    fstat(file, &status);
    int64_t whole = MAX(stated_size(file), status.st_size);
    PmDatabase *database = g_new(PmDatabase, 1);
    *database =
        (PmDatabase){.path = path, .file = file, .size = status.st_size, .is_cut = whole > status.st_size};
    check_status(database, pm_database_connect(file, whole, &database->connection));
    if (database->fault)
        return database;
    sqlite3_extended_result_codes(database->connection, true);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
    sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, PM_LONGEST_LINE);
    check_status(database, sqlite3_exec(database->connection,
                                        "PRAGMA cell_size_check = ON; PRAGMA trusted_schema = OFF; "
                                        "SELECT 1 FROM sqlite_master LIMIT 1",
                                        NULL, NULL, NULL));
    sqlite3_set_authorizer(database->connection, allow_only_reading, NULL);
    sqlite3_progress_handler(database->connection, STEPS_A_TURN, take_turn, database);
    return database;
}

PmDatabase *pm_database_open(const PmSource *file, GError **error)
{
    if (!is_database(file->stream)) {
        pm_fail(error, "%s: is no SQLite file; is it damaged, or of another format?", file->path);
        return NULL;
    }
    PmFile copy = pm_stream_salvage(file->stream, error);
    g_autoptr(PmDatabase) database = copy < 0 ? NULL : connect_to(file->path, copy);
    return database && pm_database_finish(database, error) ? g_steal_pointer(&database) : NULL;
}

void pm_database_free(PmDatabase *database)
{
    sqlite3_finalize(database->scan);
    sqlite3_close(database->connection);
    close(database->file);
    g_clear_error(&database->fault);
    g_free(database);
}

bool pm_database_shows(PmStream *stream, const char *table)
{
    if (!pm_is_foreign_database(stream))
        return false;
    PmFile file = pm_stream_is_plain_file(stream) ? pm_stream_to_file(stream, NULL) : -1;
    g_autoptr(PmDatabase) database = file < 0 ? NULL : connect_to("", file);
    if (database && !database->fault)
        return pm_database_has(database, table);
    /* The list of tables has each name twice in a row. It mostly lies near the start. */
    size_t length;
    const char *start = pm_stream_peek(stream, PROBED_BYTES, &length);
    g_autofree char *entry = g_strconcat(table, table, NULL);
    return memmem(start, length, entry, strlen(entry)) != NULL;
}

static void prepare(PmDatabase *database, const char *query)
{
    g_clear_pointer(&database->scan, sqlite3_finalize);
    database->row = 0;
    database->turns_left = 100 + database->size * STEPS_A_BYTE / STEPS_A_TURN;
    if (!database->fault)
        check_status(database, sqlite3_prepare_v2(database->connection, query, -1, &database->scan, NULL));
}

bool pm_database_has(PmDatabase *database, const char *table)
{
    database->table = table;
    prepare(database, "SELECT 1 FROM sqlite_master WHERE name = ?1 AND type IN ('table', 'view')");
    if (database->scan)
        sqlite3_bind_text(database->scan, 1, table, -1, SQLITE_STATIC);
    return pm_database_next(database);
}

static bool has_column(sqlite3_stmt *query, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(query); i++)
        if (sqlite3_column_name(query, i) && g_ascii_strcasecmp(sqlite3_column_name(query, i), name) == 0)
            return true;
    return false;
}

/* The names are the loader's own, and never from the file. */
void pm_database_scan(PmDatabase *database, const char *table, const char *columns)
{
    if (!pm_database_has(database, table))
        return;
    g_autofree char *everything = g_strdup_printf("SELECT * FROM [%s]", table);
    prepare(database, everything);
    g_auto(GStrv) names = g_strsplit(columns, " ", -1);
    g_autoptr(GString) query = g_string_new("SELECT ");
    for (char **name = names; database->scan && *name; name++) {
        bool is_optional = g_str_has_suffix(*name, "?");
        (*name)[strcspn(*name, "?")] = '\0';
        bool is_there = **name && has_column(database->scan, *name);
        g_string_append_printf(query, is_there ? "[%s]" : "NULL%.0s", *name);
        g_string_append(query, name[1] ? ", " : "");
        g_autofree char *cause = g_strdup_printf(
            "has no column '%s', so its version is not one that perfmine knows; export it as CSV", *name);
        if (!is_there && !is_optional)
            refuse_table(database, cause);
    }
    g_string_append_printf(query, " FROM [%s]", table);
    prepare(database, query->str);
}

bool pm_database_next(PmDatabase *database)
{
    if (!database->scan || database->fault)
        return false;
    int status = sqlite3_step(database->scan);
    if (status == SQLITE_ROW && ++database->row <= database->size / SHORTEST_ROW)
        return true;
    if (status != SQLITE_IOERR_SEEK || !database->is_cut)
        check_status(database, status == SQLITE_ROW ? SQLITE_INTERRUPT : status);
    g_clear_pointer(&database->scan, sqlite3_finalize);
    return false;
}

void pm_database_refuse(PmDatabase *database, const char *cause)
{
    if (!database->fault)
        pm_fail(&database->fault, "%s: row %" G_GINT64_FORMAT " of %s: %s", database->path, database->row,
                database->table, cause);
}

bool pm_database_is_null(PmDatabase *database, int column)
{
    return sqlite3_column_type(database->scan, column) == SQLITE_NULL;
}

static void refuse_cell(PmDatabase *database, int column, const char *wanted)
{
    g_autofree char *cause = g_strdup_printf("its '%s' is no %s; is the file damaged?",
                                             sqlite3_column_name(database->scan, column), wanted);
    pm_database_refuse(database, cause);
}

int64_t pm_database_integer(PmDatabase *database, int column)
{
    sqlite3_value *cell = sqlite3_column_value(database->scan, column);
    int type = sqlite3_value_type(cell);
    if (type != SQLITE_INTEGER && type != SQLITE_NULL)
        refuse_cell(database, column, "whole number");
    return sqlite3_value_int64(cell);
}

double pm_database_number(PmDatabase *database, int column)
{
    int type = sqlite3_column_type(database->scan, column);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        refuse_cell(database, column, "number");
    return sqlite3_column_double(database->scan, column);
}

const char *pm_database_text(PmDatabase *database, int column)
{
    const char *text = (const char *)sqlite3_column_text(database->scan, column);
    return text ? text : "";
}

bool pm_database_is_cut(const PmDatabase *database)
{
    return database->is_cut;
}

bool pm_database_finish(const PmDatabase *database, GError **error)
{
    return !database->fault || pm_fail(error, "%s", database->fault->message);
}
