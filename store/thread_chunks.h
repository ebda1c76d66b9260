/* The chunks that describe a block of threads: who they are, their metadata and their counters. */
#pragma once

#include "core/trial/trial.h"
#include "store/chunk.h"

#define PM_THREADS_KEY(block) ((PmChunkKey){"threads", block, -1, ""})
#define PM_EXTRAS_KEY(block) ((PmChunkKey){"facts", block, -1, ""})

/* Adds both chunks. */
void pm_pack_threads(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count);

/* The second of those alone. */
void pm_pack_extras(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count);

/* Appends to an array of PmThread. */
void pm_unpack_threads(PmChunkReader *reader, GArray *threads);

/* For `count` of the trial's threads from `first`. */
void pm_unpack_extras(PmChunkReader *reader, PmTrial *trial, size_t first, size_t count);

/* Only a trial with helpers has this chunk. The block's threads are those from `first` on. */
#define PM_HELPERS_KEY(block) ((PmChunkKey){"helpers", (block), -1, ""})
void pm_pack_helpers(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count);
void pm_unpack_helpers(PmChunkReader *reader, GArray *threads, size_t first);

/* The same for a trial with GPU streams. */
#define PM_DEVICES_KEY(block) ((PmChunkKey){"devices", (block), -1, ""})
void pm_pack_devices(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count);
void pm_unpack_devices(PmChunkReader *reader, GArray *threads, size_t first);
