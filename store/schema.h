/* Opens a store and keeps its schema: the tables, their version, and the words stored in them.
 * docs/store-format.md describes them. */
#pragma once

#include "core/trial/trial.h"
#include "store/database.h"

/* True for a regular file that SQLite wrote, whoever it belongs to. */
bool pm_is_sqlite_file(const char *path);

/* The same, unless it is another program's, which a loader may read. */
bool pm_is_store_file(const char *path);

/* Refuses what is not a store that this version knows, without touching it. For writing, the schema is
 * brought up to date. */
PmStore *pm_store_open(const char *path, PmStoreAccess access, GError **error);

/* Within a transaction: false for a new file that has no tables yet. */
bool pm_store_has_tables(PmStore *store);

/* These are in the file, so they never change. Each list is by the value of its enum, and ends with NULL. */
extern const char *const pm_stored_details[], *const pm_stored_metric_kinds[], *const pm_stored_fields[];

/* By the position of the kind's bit. */
extern const char *const pm_stored_event_kinds[];
#define PM_KIND_COUNT 5

/* The chunk that only a trial with PM_DETAIL_STATISTICS has, and the offsets in PmExtremes of its arrays. */
#define PM_EXTREMES_KEY(metric, kind) \
    ((PmChunkKey){"extremes", 0, (int)(metric), pm_stored_event_kinds[kind]})
#define PM_EXTREMES_MEMBERS 3
extern const size_t pm_stored_extremes[PM_EXTREMES_MEMBERS];

/* The position of a word in one of those lists, or -1. */
int pm_stored_word_index(const char *const *words, const char *word);

/* The words of a set's bits, joined by '|', and the way back. */
char *pm_stored_set_text(const char *const *words, unsigned set);
unsigned pm_stored_set(const char *const *words, const char *text);

uint32_t pm_event_checksum(const PmEvent *event);
