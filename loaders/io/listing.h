/* Lists the entries of a directory, on disk or in a tar file. */
#pragma once

#include "core/base/error.h"

typedef struct {
    GPtrArray *names;   /* in no order, without hidden ones */
    GPtrArray *folders; /* those of them that are not known to be regular files */
    GStringChunk *storage;
} PmListing;

PmListing *pm_listing_new(void);
PmListing *pm_listing_read(const char *path, GError **error);
void pm_listing_add(PmListing *listing, const char *name, bool may_be_folder);
void pm_listing_free(PmListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmListing, pm_listing_free)
