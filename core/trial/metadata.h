/* Metadata as an ordered list of keys and values. Both are interned, as the trials of a study repeat them. */
#pragma once

#include "core/base/error.h"

/* Where a tag changes or removes KEY, the pair "KEY (recorded)" keeps the value that the input had. */
#define PM_RECORDED_SUFFIX " (recorded)"

typedef struct {
    const char *key, *value;
} PmPair;

typedef GArray PmMetadata;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMetadata, g_array_unref)

PmMetadata *pm_metadata_new(void);

/* Replaces the value of exactly this key, or adds the pair. */
void pm_metadata_set(PmMetadata *metadata, const char *key, const char *value);
void pm_metadata_set_number(PmMetadata *metadata, const char *key, double value);

/* The same for a pair that is interned already. */
void pm_metadata_put(PmMetadata *metadata, PmPair pair);

/* The functions here search a list, which suits the few pairs of most runs. For thousands of pairs, append
 * them and then call this: a repeated key keeps its first place and its last value. */
void pm_metadata_join_repeats(PmMetadata *metadata);

/* Likewise for many searches: the values by their interned keys. */
GHashTable *pm_metadata_index(const PmMetadata *metadata);

/* The value of `key`, or else of the key in another letter case, or NULL. */
const char *pm_metadata_get(const PmMetadata *metadata, const char *key);

/* That pair, until the metadata changes; or NULL. */
const PmPair *pm_metadata_find(const PmMetadata *metadata, const char *key);

/* As a user means it: these find a key as pm_metadata_get does. Removing is false if there is none. */
void pm_metadata_overlay(PmMetadata *metadata, const PmMetadata *pairs);
bool pm_metadata_remove(PmMetadata *metadata, const char *key);

PmMetadata *pm_metadata_copy(const PmMetadata *metadata);

/* Adds to `keys` those it lacks. */
void pm_metadata_collect_keys(const PmMetadata *metadata, GPtrArray *keys);

static inline PmPair pm_metadata_at(const PmMetadata *metadata, size_t index)
{
    return g_array_index(metadata, PmPair, index);
}

/* The number under a key, or the product of those under several, as in "nodes*gpus". */
bool pm_metadata_product(const PmMetadata *metadata, const char *keys, double *product);
