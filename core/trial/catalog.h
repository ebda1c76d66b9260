/* A catalog entry is a trial whose name and metadata are known before it is loaded, as in a store. It lets
 * the loaders list stored trials without knowing the store. */
#pragma once

#include "core/trial/trial.h"

typedef struct PmCatalogEntry PmCatalogEntry;
struct PmCatalogEntry {
    PmAddress address;
    const char *file;
    char *origin;   /* as the user would type it */
    char *identity; /* the same by whatever path it is reached */
    PmMetadata *metadata;
    bool is_damaged;       /* the metadata cannot be trusted, and loading fails */
    bool has_plain_counts; /* its cores and ranks are the same for every PmSide */
    bool is_small;         /* enough to be read beside others */

    /* The trial is finished, but has no name yet. Workers may call this at the same time. */
    PmTrial *(*load)(const PmCatalogEntry *listed, const PmRequest *request, GError **error);
    void (*free)(PmCatalogEntry *listed);
};

/* Returns the PmCatalogEntry that an input names, which are then the caller's to free. NULL with no error
 * means that the input is something else. */
typedef GPtrArray *(*PmLister)(const char *input, GError **error);
