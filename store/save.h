/* Puts packed trials in the store, each whole or not at all. */
#pragma once

#include "store/pack.h"

typedef enum {
    PM_SAVED_NEW,
    PM_SAVED_INSTEAD,
    PM_SAVED_BEFORE,
    PM_SAVED_RESTORED, /* it was there, and has got back recorded values that tags had changed */
    PM_SAVED_MENDED,   /* it was there, but damaged */
} PmSaveResult;

typedef struct {
    PmSaveResult result;
    PmAddress address; /* where the data is now */
} PmSaved;

typedef struct {
    PmPacked *packed;
    PmAddress address;
    PmAddress given;    /* the parts of it that the user chose */
    const char *source; /* where the trial was read, the same from any directory */
    PmMetadata *metadata, *tags;
    bool replace;
    const char *other_fingerprint; /* of the same data with its secrets masked, or not masked; may be NULL */
    PmSaved saved;                 /* is set once it has been saved */
} PmSaving;

#define PM_BYTES_A_TRANSACTION ((size_t)4 << 20)

/* About the bytes that it adds to a transaction. */
size_t pm_saving_weight(const PmSaving *saving);

/* Saves trials in order, and returns how many; fewer than `count` is a failure. Small ones share a
 * transaction. A large one takes several, of which the last makes it visible. */
size_t pm_store_save(PmStore *store, PmSaving *savings, size_t count, GError **error);

/* Warns of the rows of a timing table that are stored in the experiment of `address`, but are none of the
 * addresses in `present`. */
void pm_store_warn_of_stale_rows(PmStore *store, const char *table, PmAddress address, GHashTable *present);
