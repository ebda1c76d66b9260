/* Changes to the names and metadata of stored trials. All are for use within a transaction. */
#pragma once

#include "store/catalog.h"

/* Keys match exactly or else in any letter case, as they do for --where. */
void pm_store_set_pairs(PmStore *store, gint64 trial_id, const PmMetadata *pairs);

/* False if the trial has no such key. */
bool pm_store_unset(PmStore *store, gint64 trial_id, const char *key);

/* The trial at this address, or 0. */
gint64 pm_store_find(PmStore *store, PmAddress address);

/* Fails the transaction unless the trial still has the address under which it was listed. */
bool pm_store_confirm(PmStore *store, const PmStoredTrial *trial);

/* Fails the transaction if the address is taken. */
void pm_store_rename(PmStore *store, const PmStoredTrial *trial, PmAddress address);

/* Adds a pair after a trial's others, whatever keys they have. */
void pm_store_append_pair(PmStore *store, gint64 trial_id, PmPair pair);
