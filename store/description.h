/* A stored trial's rows in the tables trial and metric, which are all that listing it reads. The functions
 * are for use within a transaction. */
#pragma once

#include "core/trial/catalog.h"
#include "store/schema.h"

typedef struct {
    const char *name;
    PmMetricKind kind;
    PmTotals totals;
} PmStoredMetric;

typedef struct {
    PmCatalogEntry listed;
    PmStore *store;
    gint64 id;
    const char *format, *count_name, *fingerprint;
    PmDetail detail;
    PmFields fields;
    unsigned kinds;
    double cores;
    size_t ranks, threads, blocks;
    bool has_gaps;
    bool knows_kinds; /* otherwise helpers are not marked, and they and the streams are in every sum */
    size_t helpers, streams;
    GArray *metrics;
} PmStoredTrial;

/* `similar` is the trial described before, whose texts this one mostly repeats, or NULL. */
PmStoredTrial *pm_store_describe(PmStore *store, gint64 trial_id, const PmStoredTrial *similar);
void pm_stored_trial_free(PmStoredTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStoredTrial, pm_stored_trial_free)

/* What pm_sql_address and pm_sql_address_is_sound read, as the first columns of a query. */
#define PM_ADDRESS_COLUMNS "address_checksum, id, state, app, experiment, name"

PmAddress pm_sql_address(sqlite3_stmt *query);
bool pm_sql_address_is_sound(sqlite3_stmt *query);

/* Makes a trial ready, with this address and metadata. The keys app and experiment are left out. */
void pm_store_label(PmStore *store, gint64 trial_id, PmAddress address, const PmMetadata *metadata);
