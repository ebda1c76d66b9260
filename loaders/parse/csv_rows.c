#include "loaders/parse/csv_rows.h"

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/io/parts.h"

typedef struct {
    PmCsvReader *csv;
    const PmCsvRowReader *reader;
    void *whole;
} File;

typedef struct {
    const PmCsvRowReader *reader;
    void *part;
} Piece;

static void free_piece(void *data)
{
    Piece *piece = data;
    piece->reader->free_part(piece->part);
    g_free(piece);
}

/* A cut between quotes leaves one open in the piece before it. */
static const char *next_line(G_GNUC_UNUSED const void *whole, const char *bytes, const char *end)
{
    const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
    return newline ? newline + 1 : NULL;
}

static void *read_piece(const void *data, const char *bytes, size_t length)
{
    const File *file = data;
    g_autoptr(PmStream) stream = pm_stream_of_bytes(bytes, length);
    g_autoptr(PmCsvRecord) row = pm_csv_record_new();
    g_autoptr(GError) error = NULL;
    PmCsvReader csv = *file->csv;
    csv.stream = stream;
    csv.row = row;
    csv.next_line = 0;
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){file->reader, file->reader->new_part(file->whole, &csv)};
    while (pm_csv_next(&csv, &error) && file->reader->read_row(piece->part, &error))
        ;
    /* A note would name the wrong line, and so would all after a carriage return that ends one. */
    if (error || pm_notes_are_held() || csv.next_line != pm_count_newlines(bytes, length))
        g_clear_pointer(&piece, free_piece);
    return piece;
}

static bool merge_piece(void *data, void *piece)
{
    const File *file = data;
    return file->reader->merge(file->whole, ((Piece *)piece)->part, file->csv->next_line);
}

bool pm_csv_read_rows(PmCsvReader *csv, const PmCsvRowReader *reader, void *whole, GError **error)
{
    static const PmPieceReader pieces = {next_line, read_piece, merge_piece, free_piece};
    File file = {csv, reader, whole};
    size_t pieces_from = PM_BYTES_BEFORE_PIECES;
    do {
        if (!reader->read_row(whole, error))
            return false;
        if (pm_stream_offset(csv->stream) >= pieces_from)
            pieces_from = pm_read_pieces(csv->stream, &pieces, &file, &csv->next_line);
    } while (pm_csv_next(csv, error));
    return !*error;
}
