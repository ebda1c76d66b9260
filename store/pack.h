/* Encodes and compresses a trial for the store. All the slow work is done here, before any lock is taken. */
#pragma once

#include "store/chunk.h"
#include "store/schema.h"
#include "store/summaries.h"

typedef struct {
    const PmTrial *trial;
    uint32_t *order;                  /* its events, by kind and then by name */
    size_t starts[PM_KIND_COUNT + 1]; /* of each kind in that order */
    PmPackedSummary *summaries;       /* metrics x events, by the trial's numbers */
    PmTotals *totals;                 /* by metric */
    GPtrArray *chunks;
    GArray *threads; /* with the damaged ones */
    GArray *block_starts;
    size_t blocks;
    bool has_gaps;     /* ranks are missing, or threads damaged */
    char *fingerprint; /* of what was measured, whatever it is called and wherever it lay */
} PmPacked;

/* The trial must have been read with pm_request_everything. It is borrowed, and its rows are released. */
PmPacked *pm_pack(PmTrial *trial);

/* For a trial whose metadata, or that of its threads, has changed since. It then holds either form, and this
 * returns the interned fingerprint of the other. */
const char *pm_pack_metadata_again(PmPacked *packed, bool keeps_former);

void pm_packed_free(PmPacked *packed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPacked, pm_packed_free)
