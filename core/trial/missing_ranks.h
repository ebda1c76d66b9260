/* The ranks that a run had but its input lacks. They still ran, so they count towards its size. */
#pragma once

#include "core/trial/metadata.h"
#include "core/trial/threads.h"

/* The key of the metadata under which an input states how many ranks its run had. */
#define PM_WORLD_SIZE_KEY "mpi.world.size"

/* 0 if the metadata does not tell. */
size_t pm_recorded_ranks(const PmMetadata *metadata);

/* Returns a PmRange for each gap among `threads`, which are in ascending order, up to the recorded size. */
GArray *pm_find_missing_ranks(const GArray *threads, const PmMetadata *metadata);

/* How many of the `missing` ranks that `chosen` selects belong to the run: none if the numbers are no ranks
 * of a whole run. With `numbered_by_user`, they may be any labels. */
size_t pm_count_lost_ranks(const GArray *threads, const PmMetadata *metadata, const GArray *missing,
                           const GArray *chosen, bool numbered_by_user);
