/* Changes to the names and metadata of stored trials. Those that take a store are for use within a
 * transaction. */
#pragma once

#include "store/description.h"

/* The trial at this address, or 0. */
gint64 pm_store_find(PmStore *store, PmAddress address);

/* The trial as it is now. Fails the transaction if it has left the address under which it was listed. */
PmStoredTrial *pm_store_confirm(PmStore *store, const PmStoredTrial *trial);

/* Gives a confirmed trial an address, and the metadata that it now has in memory. Fails the transaction if
 * the address is taken or the trial damaged. */
void pm_store_relabel(PmStore *store, PmStoredTrial *trial, PmAddress address);

/* The key `trial` follows the name, unless it is a timing table's own column. */
void pm_rename_in_metadata(PmMetadata *metadata, const char *name, const char *new_name);

/* These find a key in any letter case, and keep its first value under PM_RECORDED_SUFFIX. What they write is
 * masked, unless the user shows secrets. Unsetting is false if there is no such key. */
void pm_tags_set(PmMetadata *metadata, const PmMetadata *tags);
bool pm_tag_unset(PmMetadata *metadata, const char *key);

bool pm_is_recorded_key(const char *key);

/* Gives each key of the input its `recorded` value again. Tags with other keys stay. */
void pm_restore_recorded(PmMetadata *metadata, const PmMetadata *recorded);
