#include "store/catalog.h"

#include <sys/stat.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "store/address.h"
#include "store/load.h"

typedef struct {
    gint64 id;
    PmAddress address;
} Entry;

bool pm_names_store(const char *input)
{
    g_autofree char *file = pm_address_split(input, &(PmAddress){0});
    return pm_is_store_file(file);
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
    sqlite3_stmt *query =
        pm_sql_query(store, "SELECT " PM_ADDRESS_COLUMNS " FROM trial WHERE state NOT IN (?1, ?2)",
                     PM_SQL_TEXT("importing"), PM_SQL_TEXT("removed"));
    while (pm_sql_next(store, query)) {
        Entry entry = {sqlite3_column_int64(query, 1), pm_sql_address(query)};
        if (!pm_sql_address_is_sound(query))
            pm_warn("%s: the address of a trial is damaged, and now reads %s/%s/%s; restore the store from a "
                    "copy",
                    store->path, entry.address.app, entry.address.experiment, entry.address.name);
        g_array_append_val(entries, entry);
    }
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
    g_autoptr(PmStore) store = pm_is_store_file(file) ? pm_store_open(file, PM_ACCESS_READ, error) : NULL;
    if (!store)
        return NULL;
    struct stat status = {0};
    fstat(store->descriptor, &status);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    pm_store_begin_reading(store);
    g_autoptr(GArray) entries = read_entries(store);
    bool literally = any_matches(entries, pattern, true); /* a name such as run[1] is no pattern */
    PmStoredTrial *trial = NULL;
    for (size_t i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        if (!pm_address_matches(pattern, entry.address, literally))
            continue;
        trial = pm_store_describe(store, entry.id, trial);
        trial->listed.load = pm_store_load;
        trial->listed.identity = g_strdup_printf("%ju:%ju:%jd", (uintmax_t)status.st_dev,
                                                 (uintmax_t)status.st_ino, (intmax_t)entry.id);
        g_ptr_array_add(trials, trial);
    }
    if (!trials->len && (pattern.app || pattern.experiment || pattern.name))
        refuse_address(store, entries, pattern);
    if (pm_store_end(store, error))
        return g_steal_pointer(&trials);
    for (size_t i = 0; i < trials->len; i++)
        pm_stored_trial_free(trials->pdata[i]);
    return NULL;
}
