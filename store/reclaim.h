/* Gives back the space of removed trials, and of imports that were killed.
 *
 * An import holds a lock on a byte of the store's file that stands for its trial. The system drops that lock
 * when the process ends, however and on whatever host, so no clock has to guess whether it is still alive.
 */
#pragma once

#include "store/database.h"

/* To be held from before the trial's first commit until after its last. */
void pm_store_claim(const PmStore *store, gint64 trial_id, bool held);

/* Within a transaction: takes a trial out of the store. False if it was not there. */
bool pm_store_retire(PmStore *store, gint64 trial_id);

/* Deletes in short transactions. What it cannot delete is left to the next writer, with a warning. */
void pm_store_reclaim(PmStore *store);
