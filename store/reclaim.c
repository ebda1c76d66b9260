#include "store/reclaim.h"

#include <fcntl.h>

#include "core/base/notes.h"

/* Past the bytes that SQLite locks. */
#define FIRST_CLAIM_BYTE 0x50000000

enum {
    WEIGHT_A_TRANSACTION = 1 << 15
};

/* Each deletes a few rows of a trial; the weight is the work of one row. Chunks go from the end of the file,
 * which moves no pages and so needs next to no journal when the disk is full. */
static const struct {
    const char *sql;
    size_t weight;
} deletions[] = {
    {"DELETE FROM chunk WHERE id IN (SELECT id FROM chunk WHERE trial_id = ?1 ORDER BY id DESC LIMIT 4)",
     1 << 11},
    {"DELETE FROM summary WHERE trial_id = ?1 AND (kind, event, metric) IN "
     "(SELECT kind, event, metric FROM summary WHERE trial_id = ?1 LIMIT 10000)",
     1},
    {"DELETE FROM event WHERE trial_id = ?1 AND (kind, number) IN "
     "(SELECT kind, number FROM event WHERE trial_id = ?1 LIMIT 10000)",
     1},
    {"DELETE FROM metric WHERE trial_id = ?1", 1},
    {"DELETE FROM pair WHERE trial_id = ?1", 1},
    {"DELETE FROM trial WHERE id = ?1", 1},
};

static struct flock claim_of(gint64 trial_id, short type)
{
    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = FIRST_CLAIM_BYTE + (trial_id & G_MAXINT),
                          .l_len = 1};
}

/* If this fails, the worst case is that another writer retires the import, which then notices and fails. */
void pm_store_claim(const PmStore *store, gint64 trial_id, bool held)
{
    struct flock claim = claim_of(trial_id, held ? F_RDLCK : F_UNLCK);
    fcntl(store->descriptor, F_OFD_SETLK, &claim);
}

static bool is_abandoned(const PmStore *store, gint64 trial_id)
{
    struct flock claim = claim_of(trial_id, F_WRLCK);
    return fcntl(store->descriptor, F_OFD_GETLK, &claim) == 0 && claim.l_type == F_UNLCK;
}

bool pm_store_retire(PmStore *store, gint64 trial_id)
{
    return pm_sql_change(store, "UPDATE trial SET state = 'removed' WHERE id = ?1 AND state != 'removed'",
                         PM_SQL_WHOLE(trial_id));
}

void pm_store_reclaim(PmStore *store)
{
    g_autoptr(GArray) dead = g_array_new(false, false, sizeof(gint64));
    pm_store_begin_writing(store);
    sqlite3_stmt *query =
        pm_sql_query(store, "SELECT id, state = ?1 FROM trial WHERE state != 'ready' AND state IN (?1, ?2)",
                     PM_SQL_TEXT("removed"), PM_SQL_TEXT("importing"));
    while (pm_sql_next(store, query)) {
        gint64 id = sqlite3_column_int64(query, 0);
        if (sqlite3_column_int(query, 1) || is_abandoned(store, id))
            g_array_append_val(dead, id);
    }
    for (size_t i = 0; i < dead->len; i++)
        pm_store_retire(store, g_array_index(dead, gint64, i));

    size_t weight = 0;
    for (size_t i = 0; i < dead->len; i++) {
        for (size_t d = 0; d < G_N_ELEMENTS(deletions); d++) {
            for (size_t rows; (rows = pm_sql_change(store, deletions[d].sql,
                                                    PM_SQL_WHOLE(g_array_index(dead, gint64, i))));) {
                weight += rows * deletions[d].weight;
                if (weight >= WEIGHT_A_TRANSACTION) {
                    pm_store_pause(store);
                    weight = 0;
                }
            }
        }
    }
    g_autoptr(GError) error = NULL;
    if (!pm_store_end(store, &error))
        pm_warn("the space of removed trials is not given back yet: %s", error->message);
}
