#include "store/description.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/trial/missing_ranks.h"
#include "store/address.h"

/* The columns of select_trial. */
enum {
    ADDRESS_CHECKSUM,
    ID,
    STATE,
    APP,
    EXPERIMENT,
    NAME,
    CHECKSUM,
    FORMAT,
    FINGERPRINT,
    DETAIL,
    FIELDS,
    KINDS,
    CORES,
    RANKS,
    THREADS,
    BLOCKS,
    HAS_GAPS,
    COUNT_NAME,
    PAIRS,
    HELPERS, /* from here on NULL in a trial of version 1 */
    STREAMS,
    COLUMN_COUNT,
};

#define SELECT_TRIAL(of_version_2) \
    "SELECT " PM_ADDRESS_COLUMNS ", checksum, format, fingerprint, detail, fields, kinds, cores, ranks, " \
    "threads, blocks, has_gaps, count_name, pairs, " of_version_2 " FROM trial WHERE id = ?1"

static sqlite3_stmt *select_trial(PmStore *store, gint64 trial_id)
{
    sqlite3_stmt *query = pm_sql_query(
        store, store->version < 2 ? SELECT_TRIAL("NULL, NULL") : SELECT_TRIAL("helpers, streams"),
        PM_SQL_WHOLE(trial_id));
    return pm_sql_next(store, query) ? query : NULL;
}

static const char *interned_text(sqlite3_stmt *query, int column)
{
    return pm_intern(pm_sql_text(query, column));
}

PmAddress pm_sql_address(sqlite3_stmt *query)
{
    return (PmAddress){interned_text(query, APP), interned_text(query, EXPERIMENT),
                       interned_text(query, NAME)};
}

static uint32_t address_checksum(sqlite3_stmt *query)
{
    return pm_sql_checksum(query, ID, CHECKSUM - ID, 0);
}

bool pm_sql_address_is_sound(sqlite3_stmt *query)
{
    return address_checksum(query) == sqlite3_column_int64(query, ADDRESS_CHECKSUM);
}

static bool is_of_version_1(sqlite3_stmt *trial)
{
    return sqlite3_column_type(trial, HELPERS) == SQLITE_NULL;
}

/* Returns the checksum of the trial's row and of its metrics, or -1 if one of those has an unknown kind. */
static gint64 read_metrics(PmStore *store, sqlite3_stmt *trial, GArray *metrics)
{
    uint32_t checksum =
        pm_sql_checksum(trial, FORMAT, (is_of_version_1(trial) ? HELPERS : COLUMN_COUNT) - FORMAT, 0);
    sqlite3_stmt *query = pm_sql_query(
        store, "SELECT name, kind, events, max, mean, number FROM metric WHERE trial_id = ?1 ORDER BY number",
        PM_SQL_WHOLE(sqlite3_column_int64(trial, ID)));
    while (pm_sql_next(store, query)) {
        checksum = pm_sql_checksum(query, 0, sqlite3_column_count(query), checksum);
        int kind = pm_stored_word_index(pm_stored_metric_kinds, pm_sql_text(query, 1));
        if (kind < 0)
            return -1;
        PmStoredMetric metric = {
            interned_text(query, 0),
            (PmMetricKind)kind,
            {(size_t)sqlite3_column_int64(query, 2), pm_sql_real(query, 3), pm_sql_real(query, 4)}};
        g_array_append_val(metrics, metric);
    }
    return checksum;
}

/* Moves past a text, and interns it unless it is `likely`. */
static const char *take_text(const char **at, const char *likely)
{
    const char *text = *at;
    *at += strlen(text) + 1;
    return likely && strcmp(text, likely) == 0 ? likely : pm_intern(text);
}

static void read_pairs(sqlite3_stmt *query, const PmMetadata *similar, PmMetadata *metadata)
{
    const char *at = sqlite3_column_blob(query, PAIRS);
    size_t length = (size_t)sqlite3_column_bytes(query, PAIRS);
    if (!length || at[length - 1])
        return;
    for (const char *end = at + length; at < end;) {
        PmPair pair =
            similar && metadata->len < similar->len ? pm_metadata_at(similar, metadata->len) : (PmPair){0};
        pair.key = take_text(&at, pair.key);
        pair.value = at < end ? take_text(&at, pair.value) : pm_intern("");
        g_array_append_val(metadata, pair);
    }
}

static void read_columns(sqlite3_stmt *query, PmStoredTrial *trial)
{
    bool is_sound = pm_sql_address_is_sound(query) && read_metrics(trial->store, query, trial->metrics) ==
                                                          sqlite3_column_int64(query, CHECKSUM);
    int detail = pm_stored_word_index(pm_stored_details, pm_sql_text(query, DETAIL));
    trial->detail = (PmDetail)MAX(detail, 0);
    trial->format = interned_text(query, FORMAT);
    trial->fingerprint = interned_text(query, FINGERPRINT);
    trial->fields = pm_stored_set(pm_stored_fields, pm_sql_text(query, FIELDS));
    trial->kinds = pm_stored_set(pm_stored_event_kinds, pm_sql_text(query, KINDS));
    trial->cores = pm_sql_real(query, CORES);
    trial->ranks = (size_t)sqlite3_column_int64(query, RANKS);
    trial->threads = (size_t)sqlite3_column_int64(query, THREADS);
    trial->blocks = (size_t)sqlite3_column_int64(query, BLOCKS);
    trial->has_gaps = sqlite3_column_int(query, HAS_GAPS);
    trial->count_name = *pm_sql_text(query, COUNT_NAME) ? interned_text(query, COUNT_NAME) : NULL;
    trial->helpers = (size_t)sqlite3_column_int64(query, HELPERS);
    trial->streams = (size_t)sqlite3_column_int64(query, STREAMS);
    /* With one host thread to a rank, there is nothing that version 1 could have missed. */
    trial->knows_kinds = !is_of_version_1(query) || trial->detail != PM_DETAIL_THREADS ||
                         (trial->threads == trial->ranks && trial->cores == (double)trial->ranks);
    trial->listed.address = pm_sql_address(query);
    trial->listed.is_small = trial->blocks <= 1;
    trial->listed.is_damaged =
        !is_sound || detail < 0 || !trial->metrics->len || !(trial->fields & PM_FIELD(PM_EXCLUSIVE));
}

static void free_listed(PmCatalogEntry *listed)
{
    pm_stored_trial_free((PmStoredTrial *)listed);
}

PmStoredTrial *pm_store_describe(PmStore *store, gint64 trial_id, const PmStoredTrial *similar)
{
    PmStoredTrial *trial = g_new(PmStoredTrial, 1);
    const char *unknown = pm_intern("?");
    *trial = (PmStoredTrial){.listed = {.address = {unknown, unknown, unknown},
                                        .file = store->path,
                                        .metadata = pm_metadata_new(),
                                        .is_damaged = true,
                                        .free = free_listed},
                             .store = pm_store_ref(store),
                             .id = trial_id,
                             .metrics = g_array_new(false, false, sizeof(PmStoredMetric))};
    PmCatalogEntry *listed = &trial->listed;
    sqlite3_stmt *query = select_trial(store, trial_id);
    if (query) {
        read_columns(query, trial);
        read_pairs(query, similar ? similar->listed.metadata : NULL, listed->metadata);
    }
    /* Version 1 knew only the gaps below the last rank. */
    trial->has_gaps |=
        trial->detail == PM_DETAIL_THREADS && pm_recorded_ranks(listed->metadata) > trial->ranks;
    listed->has_plain_counts = trial->knows_kinds && !trial->helpers && !trial->streams && !trial->has_gaps;
    listed->origin = pm_address_format(store->path, listed->address);
    pm_metadata_set(listed->metadata, "app", listed->address.app);
    pm_metadata_set(listed->metadata, "experiment", listed->address.experiment);
    return trial;
}

void pm_stored_trial_free(PmStoredTrial *trial)
{
    g_free(trial->listed.origin);
    g_free(trial->listed.identity);
    g_array_unref(trial->listed.metadata);
    g_array_unref(trial->metrics);
    pm_store_unref(trial->store);
    g_free(trial);
}

/* The table pair is a copy for SQL. */
static GString *write_pairs(PmStore *store, gint64 trial_id, const PmMetadata *metadata)
{
    GString *pairs = g_string_new(NULL);
    pm_sql_change(store, "DELETE FROM pair WHERE trial_id = ?1", PM_SQL_WHOLE(trial_id));
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair pair = pm_metadata_at(metadata, i);
        if (pm_word_index(pair.key, "app|experiment") >= 0)
            continue;
        g_string_append_printf(pairs, "%s%c%s%c", pair.key, '\0', pair.value, '\0');
        double number;
        pm_sql_change(store, "INSERT INTO pair VALUES (?1, ?2, ?3, ?4, ?5)", PM_SQL_WHOLE(trial_id),
                      PM_SQL_WHOLE(i), PM_SQL_TEXT(pair.key), PM_SQL_TEXT(pair.value),
                      PM_SQL_REAL(pm_text_to_number(pair.value, &number) ? number : NAN));
    }
    return pairs;
}

void pm_store_label(PmStore *store, gint64 trial_id, PmAddress address, const PmMetadata *metadata)
{
    g_autoptr(GString) pairs = write_pairs(store, trial_id, metadata);
    pm_sql_change(
        store,
        "UPDATE trial SET state = 'ready', app = ?2, experiment = ?3, name = ?4, pairs = ?5 WHERE id = ?1",
        PM_SQL_WHOLE(trial_id), PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment),
        PM_SQL_TEXT(address.name), PM_SQL_BLOB(pairs->str, pairs->len));
    sqlite3_stmt *query = select_trial(store, trial_id);
    if (!query)
        return;
    g_autoptr(GArray) metrics = g_array_new(false, false, sizeof(PmStoredMetric));
    gint64 of_address = address_checksum(query), of_rest = read_metrics(store, query, metrics);
    sqlite3_reset(query);
    pm_sql_change(store, "UPDATE trial SET address_checksum = ?2, checksum = ?3 WHERE id = ?1",
                  PM_SQL_WHOLE(trial_id), PM_SQL_WHOLE(of_address), PM_SQL_WHOLE(of_rest));
}
