#include "loaders/io/parts.h"

#include <stdint.h>

#include "core/base/text.h"
#include "core/parallel/parallel.h"

enum {
    PART_BYTES = 1 << 19,
    PARTS_A_WORKER = 4,
    MOST_PARTS = 24,
};

typedef struct {
    const char *bytes;
    size_t length, newlines;
    void *content;
} Part;

/* What follows the last cut is left, since its record may go on. */
static size_t cut_parts(PmStream *stream, const PmPartReader *reader, Part *parts, size_t most)
{
    size_t length, count = 0;
    const char *at = pm_stream_peek(stream, most * PART_BYTES + PART_BYTES / 4, &length), *end = at + length;
    for (const char *cut;
         count < most && end - at > PART_BYTES && (cut = reader->next_record(at + PART_BYTES, end)); at = cut)
        parts[count++] = (Part){.bytes = at, .length = (size_t)(cut - at)};
    return count;
}

size_t pm_read_parts(PmStream *stream, const PmPartReader *reader, void *whole, size_t *line)
{
    if (pm_workers() < 2)
        return SIZE_MAX;
    size_t most = MIN((size_t)pm_workers() * PARTS_A_WORKER, MOST_PARTS);
    for (bool goes_on = true; goes_on;) {
        Part parts[MOST_PARTS];
        size_t count = cut_parts(stream, reader, parts, most);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (count > 1)
        for (size_t i = 0; i < count; i++) {
            parts[i].content = reader->read(whole, parts[i].bytes, parts[i].length);
            parts[i].newlines = pm_count_newlines(parts[i].bytes, parts[i].length);
        }
        goes_on = count > 0;
        for (Part *part = parts; part < parts + count; part++) {
            if ((goes_on = goes_on && part->content)) {
                goes_on = reader->merge(whole, part->content);
                pm_stream_skip(stream, part->length);
                *line += part->newlines;
            }
            g_clear_pointer(&part->content, reader->free_part);
        }
    }
    return pm_stream_offset(stream) + most * PART_BYTES;
}
