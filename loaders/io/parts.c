#include "loaders/io/parts.h"

#include <stdint.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/parallel.h"

enum {
    PIECE_BYTES = 1 << 19,
    PARTS_A_WORKER = 4,
    MOST_PARTS = 64, /* at a time; so many pieces must stay below PM_LONGEST_LINE */
};

static size_t parts_at_a_time(void)
{
    return MIN((size_t)pm_workers() * PARTS_A_WORKER, MOST_PARTS);
}

size_t pm_read_parts(const PmPartReader *reader, void *whole, size_t first, size_t end)
{
    for (bool goes_on = pm_workers() > 1; goes_on && first < end;) {
        size_t count = MIN(end - first, parts_at_a_time());
        void *parts[MOST_PARTS];
        GQueue remarks[MOST_PARTS] = {0};
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (count > 1)
        for (size_t i = 0; i < count; i++) {
            pm_notes_hold(&remarks[i]);
            parts[i] = reader->read(whole, first + i);
            pm_notes_hold(NULL);
        }
        for (size_t i = 0; i < count; i++) {
            goes_on = goes_on && parts[i] && reader->merge(whole, parts[i]);
            pm_notes_release(&remarks[i], goes_on);
            first += goes_on;
            g_clear_pointer(&parts[i], reader->free_part);
        }
    }
    return first;
}

typedef struct {
    const PmPieceReader *reader;
    void *whole;
    PmStream *stream;
    size_t *line;
    const char *cuts[MOST_PARTS + 1];
} File;

typedef struct {
    const PmPieceReader *reader;
    void *content;
    size_t length, newlines;
} Piece;

static void free_piece(void *data)
{
    Piece *piece = data;
    g_clear_pointer(&piece->content, piece->reader->free_piece);
    g_free(piece);
}

static void *read_piece(const void *data, size_t index)
{
    const File *file = data;
    const char *bytes = file->cuts[index];
    size_t length = (size_t)(file->cuts[index + 1] - bytes);
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){file->reader, file->reader->read(file->whole, bytes, length), length,
                     pm_count_newlines(bytes, length)};
    if (!piece->content)
        g_clear_pointer(&piece, free_piece);
    return piece;
}

static bool merge_piece(void *data, void *part)
{
    const File *file = data;
    const Piece *piece = part;
    if (!file->reader->merge(file->whole, piece->content))
        return false;
    pm_stream_skip(file->stream, piece->length);
    *file->line += piece->newlines;
    return true;
}

/* What follows the last cut is left, since its record may go on. */
static size_t cut_pieces(File *file, size_t most)
{
    size_t length, count = 0;
    const char *at = pm_stream_peek(file->stream, most * PIECE_BYTES + PIECE_BYTES / 4, &length),
               *end = at + length;
    for (file->cuts[0] = at; count < most && end - at > PIECE_BYTES &&
                             (at = file->reader->next_record(file->whole, at + PIECE_BYTES, end));)
        file->cuts[++count] = at;
    return count;
}

size_t pm_read_pieces(PmStream *stream, const PmPieceReader *reader, void *whole, size_t *line)
{
    static const PmPartReader pieces = {read_piece, merge_piece, free_piece};
    if (pm_workers() < 2)
        return SIZE_MAX;
    File file = {.reader = reader, .whole = whole, .stream = stream};
    file.line = line;
    size_t most = parts_at_a_time(), count;
    while ((count = cut_pieces(&file, most)) && pm_read_parts(&pieces, &file, 0, count) == count)
        ;
    return pm_stream_offset(stream) + most * PIECE_BYTES;
}
