#include "loaders/build/builder_files.h"

#include "core/parallel/parallel.h"
#include "core/parallel/processes.h"
#include "loaders/build/builder_pool.h"
#include "loaders/io/open.h"
#include "loaders/io/parts.h"

enum {
    MOST_RANKS_A_PART = 64,
    FEWEST_PARTS_A_WORKER = 16,
};

static bool read_stream(PmTrialBuilder *builder, const PmSource *file, PmBuilderReader read, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(file);
    unsigned before = builder->threads->len;
    if (read(builder, &lines, error))
        return builder->threads->len > before || g_hash_table_size(builder->by_key) ||
               pm_fail(error, "%s: holds no measurements; was the run too short, or nothing timed?",
                       file->path);
    if (lines.number)
        return pm_line_reader_blame(&lines, error);
    g_prefix_error(error, "%s: ", file->path);
    return false;
}

static bool read_file(PmTrialBuilder *builder, const char *path, bool may_be_empty, PmBuilderReader read,
                      GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return false;
    size_t length;
    pm_stream_peek(stream, 1, &length);
    bool ok =
        length ? read_stream(builder, &(PmSource){.path = path, .stream = stream}, read, error)
               : may_be_empty || pm_fail(error, "%s: is empty; did the run end before it was written?", path);
    return pm_stream_check(stream, error) && ok;
}

static bool read_rank(PmTrialBuilder *builder, const PmRankFile *files, size_t count, PmBuilderReader read,
                      GError **error)
{
    unsigned before = builder->threads->len;
    builder->rank = files->rank;
    bool ok = true;
    /* Ahead of the files of a process's threads, Valgrind leaves an empty one. */
    for (size_t i = 0; ok && i < count; i++)
        ok = read_file(builder, files[i].path, i + 1 < count, read, error);
    pm_builder_end_rank(builder, before);
    if (ok || !builder->request->skip_damaged || builder->source->rank_files->len == 1)
        return ok;
    g_clear_error(error);
    g_ptr_array_set_size(builder->threads, (int)before);
    pm_builder_add_thread(builder, builder->rank, 0)->id.state = PM_THREAD_DAMAGED;
    return true;
}

typedef struct {
    PmTrialBuilder *builder;
    PmBuilderReader read;
    const size_t *first_files; /* of each rank, and the end of the last */
    size_t n_ranks, ranks_a_part;
} Ranks;

static bool read_ranks(const Ranks *ranks, PmTrialBuilder *builder, size_t part, GError **error)
{
    const PmRankFile *files = &g_array_index(builder->source->rank_files, PmRankFile, 0);
    const size_t *first = ranks->first_files;
    for (size_t r = part * ranks->ranks_a_part; r < MIN((part + 1) * ranks->ranks_a_part, ranks->n_ranks);
         r++)
        if (!read_rank(builder, files + first[r], first[r + 1] - first[r], ranks->read, error))
            return false;
    return true;
}

static void *read_ranks_apart(const void *whole, size_t index)
{
    const Ranks *ranks = whole;
    g_autoptr(PmTrialBuilder) part = pm_builder_part(ranks->builder);
    g_autoptr(GError) error = NULL;
    return read_ranks(ranks, part, index, &error) ? g_steal_pointer(&part) : NULL;
}

/* `whole` starts with the builder. */
static bool merge_part(void *whole, void *part)
{
    pm_builder_merge(*(PmTrialBuilder **)whole, part);
    return true;
}

static bool read_on_workers(Ranks ranks, GError **error)
{
    static const PmPartReader reader = {read_ranks_apart, merge_part, (GDestroyNotify)pm_builder_free};
    size_t each = ranks.ranks_a_part =
        CLAMP(ranks.n_ranks / (size_t)pm_workers() / FEWEST_PARTS_A_WORKER, 1, MOST_RANKS_A_PART);
    /* The first part is read here, so that the others find most of the call tree. */
    for (size_t part = 0, end = (ranks.n_ranks + each - 1) / each; part < end;
         part = pm_read_parts(&reader, &ranks, part + 1, end))
        if (!read_ranks(&ranks, ranks.builder, part, error))
            return false;
    return true;
}

/* False if anything is amiss. Each process then reads all, and finds what a lone one would. */
static bool read_on_processes(Ranks all)
{
    PmTrialBuilder *whole = all.builder;
    g_autoptr(GError) error = NULL;
    /* All read the first rank for its call tree, so that they have little to tell each other. */
    bool ok = read_on_workers((Ranks){whole, all.read, all.first_files, .n_ranks = 1}, &error);
    g_ptr_array_set_size(whole->threads, 0);
    g_autoptr(PmTrialBuilder) part = pm_builder_part(whole);
    PmRowRange share = pm_row_range_even(all.n_ranks);
    ok = ok && read_on_workers((Ranks){part, all.read, all.first_files + share.first, .n_ranks = share.count},
                               &error);
    return pm_builder_pool(whole, ok ? part : NULL);
}

bool pm_builder_read(PmTrialBuilder *builder, PmBuilderReader read, GError **error)
{
    const GArray *files = builder->source->rank_files;
    if (!files)
        return read_stream(builder, builder->source, read, error);
    g_autofree size_t *first_files = g_new0(size_t, files->len + 1);
    Ranks ranks = {builder, read, first_files, .n_ranks = 0};
    for (size_t i = 1; i <= files->len; i++)
        if (i == files->len ||
            g_array_index(files, PmRankFile, i).rank != g_array_index(files, PmRankFile, i - 1).rank)
            first_files[++ranks.n_ranks] = i;
    bool shares =
        pm_process_count() > 1 && ranks.n_ranks >= pm_process_count() && !builder->request->thread_extras;
    return (shares && read_on_processes(ranks)) || read_on_workers(ranks, error);
}

typedef struct {
    PmTrialBuilder *builder;
    const PmRecordReader *reader;
    const void *known;
    const char *path;
} File;

static const char *next_record(const void *whole, const char *bytes, const char *end)
{
    const char *line = memchr(bytes, '\n', (size_t)(end - bytes));
    for (const char *next; line && (next = memchr(line + 1, '\n', (size_t)(end - line - 1))); line = next)
        if (((const File *)whole)->reader->starts_record(line + 1))
            return line + 1;
    return NULL;
}

static void *read_piece(const void *whole, const char *bytes, size_t length)
{
    const File *file = whole;
    g_autoptr(PmTrialBuilder) part = pm_builder_part(file->builder);
    part->keeps_repeats = true;
    g_autoptr(PmStream) stream = pm_stream_of_bytes(bytes, length);
    PmSource source = {.path = file->path, .stream = stream};
    g_auto(PmLineReader) lines = pm_line_reader(&source);
    lines.pieces_from = SIZE_MAX;
    return file->reader->read(part, &lines, file->known) && pm_stream_check(stream, NULL)
               ? g_steal_pointer(&part)
               : NULL;
}

bool pm_pieces_start_here(const PmLineReader *lines, const PmRecordReader *reader)
{
    PmStream *stream = lines->source->stream;
    if (pm_stream_offset(stream) < MAX(lines->pieces_from, PM_BYTES_BEFORE_PIECES))
        return false;
    size_t length;
    const char *line = pm_stream_peek(stream, 1, &length);
    line += strspn(line, "\r\n");
    return strchr(line, '\n') && reader->starts_record(line);
}

void pm_builder_read_pieces(PmTrialBuilder *builder, PmLineReader *lines, const PmRecordReader *reader,
                            const void *known)
{
    static const PmPieceReader pieces = {next_record, read_piece, merge_part,
                                         (GDestroyNotify)pm_builder_free};
    File file = {builder, reader, known, lines->source->path};
    lines->pieces_from = pm_read_pieces(lines->source->stream, &pieces, &file, &lines->number);
}
