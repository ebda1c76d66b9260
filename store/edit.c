#include "store/edit.h"

#include <math.h>

#include "core/text.h"
#include "store/address.h"

#define POSITION_OF_KEY \
    "(SELECT position FROM pair WHERE trial_id = ?1 AND key = ?2 COLLATE NOCASE ORDER BY key != ?2, " \
    "position)"

static PmSqlValue as_number(const char *text)
{
    double number;
    return PM_SQL_REAL(pm_text_to_number(text, &number) ? number : NAN);
}

void pm_store_append_pair(PmStore *store, gint64 trial_id, PmPair pair)
{
    pm_sql_change(store,
                  "INSERT INTO pair VALUES (?1, (SELECT coalesce(max(position) + 1, 0) FROM pair WHERE "
                  "trial_id = ?1), ?2, ?3, ?4)",
                  PM_SQL_WHOLE(trial_id), PM_SQL_TEXT(pair.key), PM_SQL_TEXT(pair.value),
                  as_number(pair.value));
}

void pm_store_set_pairs(PmStore *store, gint64 trial_id, const PmMetadata *pairs)
{
    for (size_t i = 0; i < pairs->len; i++) {
        PmPair pair = pm_metadata_at(pairs, i);
        if (!pm_sql_change(
                store,
                "UPDATE pair SET value = ?3, number = ?4 WHERE trial_id = ?1 AND position = " POSITION_OF_KEY,
                PM_SQL_WHOLE(trial_id), PM_SQL_TEXT(pair.key), PM_SQL_TEXT(pair.value),
                as_number(pair.value)))
            pm_store_append_pair(store, trial_id, pair);
    }
}

bool pm_store_unset(PmStore *store, gint64 trial_id, const char *key)
{
    return pm_sql_change(store, "DELETE FROM pair WHERE trial_id = ?1 AND position = " POSITION_OF_KEY,
                         PM_SQL_WHOLE(trial_id), PM_SQL_TEXT(key));
}

gint64 pm_store_find(PmStore *store, PmAddress address)
{
    sqlite3_stmt *query = pm_sql_query(
        store, "SELECT id FROM trial WHERE app = ?1 AND experiment = ?2 AND name = ?3 AND state = 'ready'",
        PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment), PM_SQL_TEXT(address.name));
    return pm_sql_next(store, query) ? sqlite3_column_int64(query, 0) : 0;
}

bool pm_store_confirm(PmStore *store, const PmStoredTrial *trial)
{
    return pm_store_find(store, trial->listed.address) == trial->id ||
           pm_store_fail(store,
                         "%s: another command has just changed it, so nothing was done; run this one again",
                         trial->listed.origin);
}

void pm_store_rename(PmStore *store, const PmStoredTrial *trial, PmAddress address)
{
    gint64 holder = pm_store_find(store, address);
    if (holder && holder != trial->id) {
        g_autofree char *taken = pm_address_format(NULL, address);
        pm_store_fail(store,
                      "%s: cannot become %s, which is taken, so nothing was changed; choose another name, or "
                      "remove that trial",
                      trial->listed.origin, taken);
    }
    pm_sql_change(store, "UPDATE trial SET app = ?2, experiment = ?3, name = ?4 WHERE id = ?1",
                  PM_SQL_WHOLE(trial->id), PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment),
                  PM_SQL_TEXT(address.name));
    /* The key is the name, unless it is a timing table's own column. */
    pm_sql_change(
        store, "UPDATE pair SET value = ?3, number = ?4 WHERE trial_id = ?1 AND key = 'trial' AND value = ?2",
        PM_SQL_WHOLE(trial->id), PM_SQL_TEXT(trial->listed.address.name), PM_SQL_TEXT(address.name),
        as_number(address.name));
}
