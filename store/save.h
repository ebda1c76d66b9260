/* Puts a packed trial in the store, whole or not at all. */
#pragma once

#include "store/pack.h"

typedef struct {
    PmAddress address;
    PmAddress given;    /* the parts of it that the user chose */
    const char *source; /* where the trial was read, the same from any directory */
    const PmMetadata *metadata, *tags;
    bool replace;
    const char *other_fingerprint; /* of the same data with its secrets masked, or not masked; may be NULL */
} PmSaving;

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

/* Writes in short transactions, of which the last makes the trial visible. */
bool pm_store_save(PmStore *store, const PmPacked *packed, const PmSaving *saving, PmSaved *saved,
                   GError **error);

/* Warns of the rows of a timing table that are stored in the experiment of `address`, but are none of the
 * addresses in `present`. */
void pm_store_warn_of_stale_rows(PmStore *store, const char *table, PmAddress address, GHashTable *present);
