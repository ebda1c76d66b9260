#include "store/catalog.h"

#include <sys/stat.h>

#include "core/text.h"
#include "store/address.h"
#include "store/load.h"

typedef struct {
    gint64 id;
    PmAddress address;
} Entry;

bool pm_names_store(const char *input)
{
    g_autofree char *file = pm_address_split(input, &(PmAddress){0});
    return pm_is_sqlite_file(file);
}

static const char *interned_text(sqlite3_stmt *query, int column)
{
    return pm_intern(pm_sql_text(query, column));
}

PmAddress pm_sql_address(sqlite3_stmt *query, int first_column)
{
    return (PmAddress){interned_text(query, first_column), interned_text(query, first_column + 1),
                       interned_text(query, first_column + 2)};
}

PmMetadata *pm_store_read_metadata(PmStore *store, gint64 trial_id)
{
    PmMetadata *metadata = pm_metadata_new();
    sqlite3_stmt *query = pm_sql_query(
        store, "SELECT key, value FROM pair WHERE trial_id = ?1 ORDER BY position", PM_SQL_WHOLE(trial_id));
    while (pm_sql_next(store, query))
        g_array_append_vals(metadata, &(PmPair){interned_text(query, 0), interned_text(query, 1)}, 1);
    return metadata;
}

static GArray *read_metrics(PmStore *store, gint64 trial_id)
{
    GArray *metrics = g_array_new(false, false, sizeof(PmStoredMetric));
    sqlite3_stmt *query = pm_sql_query(
        store,
        "SELECT name, kind, events, max, mean, checksum FROM metric WHERE trial_id = ?1 ORDER BY number",
        PM_SQL_WHOLE(trial_id));
    while (pm_sql_next(store, query)) {
        PmStoredMetric metric = {
            .name = interned_text(query, 0),
            .kind = pm_stored_word_index(pm_stored_metric_kinds, pm_sql_text(query, 1)),
            .totals = {(size_t)sqlite3_column_int64(query, 2), pm_sql_real(query, 3), pm_sql_real(query, 4)},
            .checksum = (uint32_t)sqlite3_column_int64(query, 5)};
        g_array_append_val(metrics, metric);
    }
    return metrics;
}

static void free_trial(PmListed *listed)
{
    PmStoredTrial *trial = (PmStoredTrial *)listed;
    g_free(listed->origin);
    g_free(listed->identity);
    g_array_unref(listed->metadata);
    g_array_unref(trial->metrics);
    pm_store_unref(trial->store);
    g_free(trial);
}

static PmStoredTrial *describe_trial(PmStore *store, const struct stat *file, Entry entry)
{
    PmStoredTrial *trial = g_new(PmStoredTrial, 1);
    *trial =
        (PmStoredTrial){.listed = {.address = entry.address,
                                   .file = store->path,
                                   .origin = pm_address_format(store->path, entry.address),
                                   .identity = g_strdup_printf("%ju:%ju:%jd", (uintmax_t)file->st_dev,
                                                               (uintmax_t)file->st_ino, (intmax_t)entry.id),
                                   .metadata = pm_store_read_metadata(store, entry.id),
                                   .load = pm_store_load,
                                   .free = free_trial},
                        .store = pm_store_ref(store),
                        .id = entry.id,
                        .detail = -1,
                        .metrics = read_metrics(store, entry.id)};
    pm_metadata_set(trial->listed.metadata, "app", entry.address.app);
    pm_metadata_set(trial->listed.metadata, "experiment", entry.address.experiment);

    sqlite3_stmt *query = pm_sql_query(store,
                                       "SELECT format, detail, fields, kinds, cores, ranks, threads, blocks, "
                                       "has_gaps, count_name FROM trial WHERE id = ?1",
                                       PM_SQL_WHOLE(entry.id));
    if (!pm_sql_next(store, query))
        return trial;
    trial->format = interned_text(query, 0);
    trial->detail = pm_stored_word_index(pm_stored_details, pm_sql_text(query, 1));
    trial->fields = pm_stored_set(pm_stored_fields, pm_sql_text(query, 2));
    trial->kinds = pm_stored_set(pm_stored_event_kinds, pm_sql_text(query, 3));
    trial->cores = pm_sql_real(query, 4);
    trial->ranks = (size_t)sqlite3_column_int64(query, 5);
    trial->threads = (size_t)sqlite3_column_int64(query, 6);
    trial->blocks = (size_t)sqlite3_column_int64(query, 7);
    trial->has_gaps = sqlite3_column_int(query, 8);
    trial->count_name = *pm_sql_text(query, 9) ? interned_text(query, 9) : NULL;
    trial->listed.is_small = trial->blocks <= 1;
    return trial;
}

static int by_address(const void *a, const void *b)
{
    return pm_address_compare(((const Entry *)a)->address, ((const Entry *)b)->address);
}

static GArray *read_entries(PmStore *store)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    if (!pm_store_has_tables(store))
        return entries;
    sqlite3_stmt *query = pm_sql_query(store, "SELECT id, app, experiment, name FROM trial WHERE state = ?1",
                                       PM_SQL_TEXT("ready"));
    while (pm_sql_next(store, query))
        g_array_append_vals(entries, &(Entry){sqlite3_column_int64(query, 0), pm_sql_address(query, 1)}, 1);
    g_array_sort(entries, by_address);
    return entries;
}

static bool any_matches(const GArray *entries, PmAddress pattern, bool literally)
{
    for (size_t i = 0; i < entries->len; i++)
        if (pm_address_matches(pattern, g_array_index(entries, Entry, i).address, literally))
            return true;
    return false;
}

/* Names the first part that matches nothing, and what there is in its place. */
static void refuse_address(PmStore *store, const GArray *entries, PmAddress pattern)
{
    static const char *const levels[] = {"app", "experiment", "trial"};
    const PmAddress above[] = {
        {0}, {.app = pattern.app}, {.app = pattern.app, .experiment = pattern.experiment}};
    const char *typed[] = {pattern.app, pattern.experiment, pattern.name};
    size_t level = 0;
    while (level < 2 && any_matches(entries, above[level + 1], false))
        level++;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < entries->len; i++) {
        PmAddress address = g_array_index(entries, Entry, i).address;
        const char *parts[] = {address.app, address.experiment, address.name};
        if (pm_address_matches(above[level], address, false) && !g_ptr_array_find(names, parts[level], NULL))
            g_ptr_array_add(names, (void *)parts[level]);
    }
    if (!names->len) {
        pm_store_fail(store, "%s: holds no trials; add some with 'perfmine import'", store->path);
        return;
    }
    g_autofree char *hint = pm_suggest(typed[level], names);
    pm_store_fail(store, "%s: no %s '%s' (an address is APP/EXPERIMENT/TRIAL); %s", store->path,
                  levels[level], typed[level], hint);
}

GPtrArray *pm_store_list(const char *input, GError **error)
{
    PmAddress pattern;
    g_autofree char *file = pm_address_split(input, &pattern);
    g_autoptr(PmStore) store = pm_is_sqlite_file(file) ? pm_store_open(file, PM_ACCESS_READ, error) : NULL;
    if (!store)
        return NULL;
    struct stat status = {0};
    fstat(store->descriptor, &status);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    pm_store_begin(store);
    g_autoptr(GArray) entries = read_entries(store);
    bool literally = any_matches(entries, pattern, true); /* a name such as run[1] is no pattern */
    for (size_t i = 0; i < entries->len; i++)
        if (pm_address_matches(pattern, g_array_index(entries, Entry, i).address, literally))
            g_ptr_array_add(trials, describe_trial(store, &status, g_array_index(entries, Entry, i)));
    if (!trials->len && (pattern.app || pattern.experiment || pattern.name))
        refuse_address(store, entries, pattern);
    if (pm_store_end(store, error))
        return g_steal_pointer(&trials);
    for (size_t i = 0; i < trials->len; i++)
        free_trial(trials->pdata[i]);
    return NULL;
}
