/* Shares the records of one file among the workers. The bytes ahead in a stream are cut into parts, which are
 * read side by side and merged in order.
 *
 * A cut is only a guess, and a part has no messages. Merging ends before the first part in which anything is
 * amiss, and the caller's own reading goes on from there. So the result is the same on any number of workers.
 */
#pragma once

#include "loaders/io/stream.h"

typedef struct {
    /* A likely start of a record, after `bytes` and before `end`; or NULL. */
    const char *(*next_record)(const char *bytes, const char *end);

    /* NULL unless the bytes are whole, sound records. It runs on any worker. */
    void *(*read)(const void *whole, const char *bytes, size_t length);

    /* False if no more parts are wanted after this one. */
    bool (*merge)(void *whole, void *part);
    GDestroyNotify free_part;
} PmPartReader;

/* The stream must stand at the start of a record. Passes what was merged, and adds its newlines to `line`.
 * Returns the stream's offset from which another call is worth while. */
size_t pm_read_parts(PmStream *stream, const PmPartReader *reader, void *whole, size_t *line);
