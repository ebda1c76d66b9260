/* Lists the trials of a store, from its tables alone. */
#pragma once

#include "core/catalog.h"
#include "store/schema.h"

typedef struct {
    const char *name;
    int kind; /* a PmMetricKind, or -1 if it is damaged */
    PmTotals totals;
    uint32_t checksum;
} PmStoredMetric;

typedef struct {
    PmListed listed;
    PmStore *store;
    gint64 id;
    const char *format, *count_name;
    int detail; /* a PmDetail, or -1 if it is damaged */
    PmFields fields;
    unsigned kinds;
    double cores;
    size_t ranks, threads, blocks;
    bool has_gaps;
    GArray *metrics;
} PmStoredTrial;

/* True for an SQLite file, with or without an address after it. */
bool pm_names_store(const char *input);

/* A PmLister, whose items are PmStoredTrial, in natural order. An address that matches nothing is an error.
 */
GPtrArray *pm_store_list(const char *input, GError **error);

/* The address in three columns of the current row. */
PmAddress pm_sql_address(sqlite3_stmt *query, int first_column);

/* Within a transaction: a trial's pairs, without its app and experiment. */
PmMetadata *pm_store_read_metadata(PmStore *store, gint64 trial_id);
