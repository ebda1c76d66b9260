/* Fetches a trial's chunks, and makes rows of those of one block of threads. */
#pragma once

#include "store/chunk.h"
#include "store/description.h"

/* Fails because `what` is damaged, or because the trial has left the store since it was listed. */
bool pm_refuse_stored(const PmStoredTrial *stored, const char *what, GError **error);

/* A chunk that is missing or unreadable leaves the reader damaged, which pm_check_chunk reports. */
bool pm_fetch_chunk(const PmStoredTrial *stored, PmChunkKey key, PmChunkReader *reader, GError **error);
bool pm_check_chunk(const PmStoredTrial *stored, PmChunkKey key, const PmChunkReader *reader, GError **error);

/* As pm_chunk_take_numbers, for numbers that must be finite. */
bool pm_take_measurements(PmChunkReader *reader, size_t count, GArray *numbers);

typedef struct {
    const PmStoredTrial *stored;
    PmTrial *trial; /* with its events, its ordered threads and its share */
    unsigned kinds;
    bool with_extras;
    bool as_files; /* the stored sums do not serve, so whole rows are committed as a loader commits them */
    size_t starts[PM_KIND_COUNT + 1]; /* the trial's number for the first event of each kind */
    GArray *block_starts;             /* the first thread of each block, and the end of the last */
} PmLoading;

/* Each worker has its own. */
typedef struct PmBlockReader PmBlockReader;

PmBlockReader *pm_block_reader_new(const PmLoading *loading);
void pm_block_reader_free(PmBlockReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmBlockReader, pm_block_reader_free)

/* Reads nothing of a block none of whose threads is wanted. */
bool pm_read_block(PmBlockReader *reader, size_t block, GError **error);
