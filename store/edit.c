#include "store/edit.h"

#include "store/address.h"

gint64 pm_store_find(PmStore *store, PmAddress address)
{
    sqlite3_stmt *query = pm_sql_query(
        store, "SELECT id FROM trial WHERE app = ?1 AND experiment = ?2 AND name = ?3 AND state = 'ready'",
        PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment), PM_SQL_TEXT(address.name));
    return pm_sql_next(store, query) ? sqlite3_column_int64(query, 0) : 0;
}

PmStoredTrial *pm_store_confirm(PmStore *store, const PmStoredTrial *trial)
{
    PmStoredTrial *now = pm_store_describe(store, trial->id, trial);
    if (!trial->listed.is_damaged && pm_store_find(store, trial->listed.address) != trial->id)
        pm_store_fail(store,
                      "%s: another command has just changed it, so nothing was done; run this one again",
                      trial->listed.origin);
    return now;
}

void pm_store_relabel(PmStore *store, PmStoredTrial *trial, PmAddress address)
{
    gint64 holder = pm_store_find(store, address);
    g_autofree char *wanted = pm_address_format(NULL, address);
    if (trial->listed.is_damaged)
        pm_store_fail(store, "%s: is damaged, so nothing was changed; import it again, or remove it",
                      trial->listed.origin);
    if (holder && holder != trial->id)
        pm_store_fail(store,
                      "%s: cannot become %s, which is taken, so nothing was changed; choose another name, or "
                      "remove that trial",
                      trial->listed.origin, wanted);
    pm_rename_in_metadata(trial->listed.metadata, trial->listed.address.name, address.name);
    pm_store_label(store, trial->id, address, trial->listed.metadata);
}

void pm_rename_in_metadata(PmMetadata *metadata, const char *name, const char *new_name)
{
    if (g_strcmp0(pm_metadata_get(metadata, "trial"), name) == 0)
        pm_metadata_set(metadata, "trial", new_name);
}
