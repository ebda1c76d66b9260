/* Puts a packed trial in the store, whole or not at all. */
#pragma once

#include "store/pack.h"

typedef struct {
    PmAddress address;
    PmAddress given;    /* the parts of it that the user chose */
    const char *source; /* where the trial was read, the same from any directory */
    const PmMetadata *metadata, *tags;
    bool replace;
} PmSaving;

typedef enum {
    PM_SAVED_NEW,
    PM_SAVED_INSTEAD,
    PM_SAVED_BEFORE,
} PmSaveResult;

typedef struct {
    PmSaveResult result;
    PmAddress address; /* where the data is now */
} PmSaved;

/* Writes in short transactions, of which the last makes the trial visible. */
bool pm_store_save(PmStore *store, const PmPacked *packed, const PmSaving *saving, PmSaved *saved,
                   GError **error);
