/* Shares the reading of one trial among the workers. Its parts, which are pieces of a file or the files of
 * some ranks, are read side by side and merged in order.
 *
 * A part never fails. Merging ends before the first part in which anything is amiss, and the caller's own
 * reading goes on from there. So results and messages are the same on any number of workers.
 */
#pragma once

#include "loaders/io/stream.h"

typedef struct {
    /* NULL unless the part is sound. It runs on any worker, and no part is merged meanwhile. */
    void *(*read)(const void *whole, size_t index);

    /* False if the whole does not take the part. */
    bool (*merge)(void *whole, void *part);
    GDestroyNotify free_part;
} PmPartReader;

/* Reads the parts from `first` up to `end`. Returns the index of the first that was not merged. */
size_t pm_read_parts(const PmPartReader *reader, void *whole, size_t first, size_t end);

/* The same for a file, which is cut between its records. */
typedef struct {
    /* A likely start of a record, after `bytes` and before `end`; or NULL. */
    const char *(*next_record)(const void *whole, const char *bytes, const char *end);

    void *(*read)(const void *whole, const char *bytes, size_t length);
    bool (*merge)(void *whole, void *piece);
    GDestroyNotify free_piece;
} PmPieceReader;

/* The caller reads this much of a file first, and so learns its layout. */
#define PM_BYTES_BEFORE_PIECES (1 << 16)

/* The stream must stand at the start of a record. Passes each piece once it is merged, and adds its newlines
 * to `line`. Returns the stream's offset from which another call is worth while. */
size_t pm_read_pieces(PmStream *stream, const PmPieceReader *reader, void *whole, size_t *line);
