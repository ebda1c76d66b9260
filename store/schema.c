#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/text.h"

#define APPLICATION_ID 0x50664d6e /* "PfMn" */

/* clang-format off */
static const char version_1[] =
    "CREATE TABLE trial (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  state TEXT NOT NULL, -- importing, ready or removed\n"
    "  app TEXT NOT NULL, experiment TEXT NOT NULL, name TEXT NOT NULL,\n"
    "  format TEXT NOT NULL, source TEXT NOT NULL, imported TEXT NOT NULL, fingerprint TEXT NOT NULL,\n"
    "  detail TEXT NOT NULL, fields TEXT NOT NULL, kinds TEXT NOT NULL,\n"
    "  cores REAL NOT NULL, ranks INTEGER NOT NULL, threads INTEGER NOT NULL,\n"
    "  blocks INTEGER NOT NULL, has_gaps INTEGER NOT NULL, count_name TEXT,\n"
    "  address_checksum INTEGER, checksum INTEGER, pairs BLOB);\n"
    "CREATE UNIQUE INDEX trial_address ON trial (app, experiment, name) WHERE state = 'ready';\n"
    "CREATE INDEX trial_fingerprint ON trial (fingerprint);\n"
    "CREATE INDEX trial_unready ON trial (id) WHERE state != 'ready';\n"
    "CREATE TABLE pair (\n"
    "  trial_id INTEGER, position INTEGER, key TEXT NOT NULL, value TEXT NOT NULL, number REAL,\n"
    "  PRIMARY KEY (trial_id, position)) WITHOUT ROWID;\n"
    "CREATE TABLE metric (\n"
    "  trial_id INTEGER, number INTEGER, name TEXT NOT NULL, kind TEXT NOT NULL,\n"
    "  is_default INTEGER NOT NULL, events INTEGER NOT NULL, max REAL, mean REAL,\n"
    "  PRIMARY KEY (trial_id, number)) WITHOUT ROWID;\n"
    "CREATE TABLE event (\n"
    "  trial_id INTEGER, kind TEXT, number INTEGER,\n"
    "  name TEXT NOT NULL, routine TEXT NOT NULL, group_names TEXT NOT NULL, throttled INTEGER NOT NULL,\n"
    "  checksum INTEGER NOT NULL,\n"
    "  PRIMARY KEY (trial_id, kind, number)) WITHOUT ROWID;\n"
    "CREATE TABLE summary (\n"
    "  trial_id INTEGER, kind TEXT, event INTEGER, metric INTEGER,\n"
    "  calls REAL, exclusive REAL, inclusive REAL, min REAL, max REAL, stddev REAL, present INTEGER,\n"
    "  PRIMARY KEY (trial_id, kind, event, metric)) WITHOUT ROWID;\n"
    "CREATE TABLE chunk (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  trial_id INTEGER NOT NULL, content TEXT NOT NULL, metric INTEGER NOT NULL, kind TEXT NOT NULL,\n"
    "  block INTEGER NOT NULL, size INTEGER NOT NULL, data BLOB NOT NULL,\n"
    "  UNIQUE (trial_id, block, metric, kind, content));\n"
    "CREATE VIEW trials AS\n"
    "  SELECT t.id, app, experiment, t.name AS trial, format, cores, ranks, threads,\n"
    "         m.name AS metric, m.max AS time, m.mean AS mean_time, source, imported\n"
    "  FROM trial t LEFT JOIN metric m ON m.trial_id = t.id AND is_default WHERE state = 'ready';\n"
    "CREATE VIEW metadata AS\n"
    "  SELECT t.id, app, experiment, name AS trial, key, value, number\n"
    "  FROM trial t JOIN pair ON trial_id = t.id WHERE state = 'ready';\n"
    "CREATE VIEW events AS\n"
    "  SELECT t.id, app, experiment, t.name AS trial, cores, m.name AS metric, is_default, e.kind,\n"
    "         e.name AS event, routine, group_names, calls, exclusive, inclusive,\n"
    "         s.min, s.max, stddev, present\n"
    "  FROM trial t JOIN event e ON e.trial_id = t.id\n"
    "  JOIN summary s ON s.trial_id = t.id AND s.kind = e.kind AND s.event = e.number\n"
    "  JOIN metric m ON m.trial_id = t.id AND m.number = s.metric WHERE state = 'ready';\n";

/* Both columns stay NULL in the trials of version 1, whose counts and sums are over all threads. */
static const char version_2[] =
    "ALTER TABLE trial ADD COLUMN helpers INTEGER;\n"
    "ALTER TABLE trial ADD COLUMN streams INTEGER;\n"
    "DROP VIEW trials;\n"
    "CREATE VIEW trials AS\n"
    "  SELECT t.id, app, experiment, t.name AS trial, format, cores, ranks, threads,\n"
    "         m.name AS metric, m.max AS time, m.mean AS mean_time, source, imported, helpers, streams\n"
    "  FROM trial t LEFT JOIN metric m ON m.trial_id = t.id AND is_default WHERE state = 'ready';\n";
/* clang-format on */

/* Migrations go here: step n leads from version n to n + 1, and a released step never changes. Only writers
 * take them, so the readers must go on reading each earlier version, as tests/store/test_store_format.c
 * checks. */
static const char *const steps[] = {version_1, version_2};

#define NEWEST_VERSION ((int)G_N_ELEMENTS(steps))

typedef struct {
    uint32_t application, version;
    bool is_blank; /* nothing was ever defined in it */
} Identity;

static bool check_identity(const char *path, Identity identity, GError **error)
{
    if (identity.is_blank && !identity.application && !identity.version)
        return true;
    if (identity.application != APPLICATION_ID || !identity.version)
        return pm_fail(
            error,
            "%s: is the SQLite file of another program; make a store with 'perfmine import' under a new name",
            path);
    return identity.version <= NEWEST_VERSION ||
           pm_fail(error, "%s: is a version %u store, and this perfmine knows up to %d; use a newer perfmine",
                   path, identity.version, NEWEST_VERSION);
}

/* The start of an SQLite file. */
typedef struct {
    char magic[16], unused[24];
    uint32_t schema_cookie, more[4], user_version, vacuum, application_id;
} Header;

static bool read_header(int descriptor, Header *header)
{
    return pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
           memcmp(header->magic, "SQLite format 3", sizeof header->magic) == 0;
}

static bool is_sqlite_file(const char *path, Header *header)
{
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    /* SQLite leaves a new file empty until its first write. */
    bool is_new = g_str_has_suffix(path, ".db") && lseek(descriptor, 0, SEEK_END) == 0;
    bool found = is_new || read_header(descriptor, header);
    close(descriptor);
    return found;
}

bool pm_is_sqlite_file(const char *path)
{
    return is_sqlite_file(path, &(Header){0});
}

bool pm_is_store_file(const char *path)
{
    Header header = {0};
    return is_sqlite_file(path, &header) &&
           (GUINT32_FROM_BE(header.application_id) == APPLICATION_ID || !header.schema_cookie);
}

/* SQLite would already change someone else's file as it opens it, if that has a journal or a log. */
static bool check_header(const char *path, int descriptor, GError **error)
{
    Header header;
    if (lseek(descriptor, 0, SEEK_END) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!read_header(descriptor, &header))
        return pm_fail(error, "%s: is no store; name the store first, as in 'perfmine import runs.db INPUT'",
                       path);
    return check_identity(path,
                          (Identity){GUINT32_FROM_BE(header.application_id),
                                     GUINT32_FROM_BE(header.user_version), !header.schema_cookie},
                          error);
}

static uint32_t read_pragma(PmStore *store, const char *sql)
{
    sqlite3_stmt *query = pm_sql_bind(store, sql, &(PmSqlValue){0});
    uint32_t value = pm_sql_next(store, query) ? (uint32_t)sqlite3_column_int(query, 0) : 0;
    sqlite3_reset(query);
    return value;
}

static uint32_t read_version(PmStore *store)
{
    Identity identity = {.application = read_pragma(store, "PRAGMA application_id")};
    identity.version = read_pragma(store, "PRAGMA user_version");
    identity.is_blank = !read_pragma(store, "PRAGMA schema_version");
    if (!store->fault)
        check_identity(store->path, identity, &store->fault);
    return store->version = identity.version;
}

bool pm_store_has_tables(PmStore *store)
{
    return read_version(store) > 0;
}

static bool bring_up_to_date(PmStore *store, GError **error)
{
    /* The first two count only in a new file. WAL needs memory that hosts do not share. */
    if (!read_pragma(store, "PRAGMA schema_version"))
        pm_sql_script(store, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL");
    pm_sql_script(store, "PRAGMA journal_mode = DELETE");
    pm_store_begin_writing(store);
    for (uint32_t version = read_version(store); version < NEWEST_VERSION; version++) {
        g_autofree char *identity = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %u",
                                                    APPLICATION_ID, version + 1);
        pm_sql_script(store, steps[version]);
        pm_sql_script(store, identity);
    }
    store->version = NEWEST_VERSION;
    return pm_store_end(store, error);
}

PmStore *pm_store_open(const char *path, PmStoreAccess access, GError **error)
{
    bool creates = access == PM_ACCESS_CREATE && !g_file_test(path, G_FILE_TEST_IS_DIR);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | (creates ? O_CREAT : 0), 0666);
    if (descriptor < 0) {
        pm_fail(error, "%s: cannot be opened as a store: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!check_header(path, descriptor, error)) {
        close(descriptor);
        return NULL;
    }
    g_autoptr(PmStore) store = pm_store_connect(path, descriptor, access, error);
    return store && (access == PM_ACCESS_READ || bring_up_to_date(store, error)) ? g_steal_pointer(&store)
                                                                                 : NULL;
}

const size_t pm_stored_extremes[] = {offsetof(PmExtremes, min), offsetof(PmExtremes, max),
                                     offsetof(PmExtremes, inclusive_max)};
const char *const pm_stored_details[] = {[PM_DETAIL_RUN_TIME] = "run_time",
                                         [PM_DETAIL_STATISTICS] = "statistics",
                                         [PM_DETAIL_THREADS] = "threads",
                                         NULL};
const char *const pm_stored_metric_kinds[] = {[PM_METRIC_WALL_TIME] = "wall_time",
                                              [PM_METRIC_OTHER_TIME] = "other_time",
                                              [PM_METRIC_CPU_TIME] = "cpu_time",
                                              [PM_METRIC_COUNTER] = "count",
                                              NULL};
const char *const pm_stored_fields[] = {[PM_EXCLUSIVE] = "exclusive",
                                        [PM_INCLUSIVE] = "inclusive",
                                        [PM_CALLS] = "calls",
                                        [PM_CHILD_CALLS] = "child_calls",
                                        NULL};
const char *const pm_stored_event_kinds[] = {"flat", "path", "sample", "other", "below_mpi", NULL};
G_STATIC_ASSERT(PM_ALL_KINDS == (1 << PM_KIND_COUNT) - 1);

int pm_stored_word_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

char *pm_stored_set_text(const char *const *words, unsigned set)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; words[i]; i++)
        if (set & 1U << i)
            g_string_append(text->len ? g_string_append_c(text, '|') : text, words[i]);
    return g_string_free(text, false);
}

unsigned pm_stored_set(const char *const *words, const char *text)
{
    unsigned set = 0;
    for (unsigned i = 0; words[i]; i++)
        set |= (unsigned)(pm_word_index(words[i], text) >= 0) << i;
    return set;
}

uint32_t pm_event_checksum(const PmEvent *event)
{
    uLong sum = crc32(event->throttled, (const Bytef *)event->name, (uInt)strlen(event->name) + 1);
    return (uint32_t)crc32(sum, (const Bytef *)event->groups, (uInt)strlen(event->groups) + 1);
}
