#include "store/block_reader.h"

#include <math.h>
#include <string.h>

#include "store/thread_chunks.h"

/* Room for sums of the largest values that loaders accept. */
#define LARGEST_MEASUREMENT (1e20 * PM_LARGEST_VALUE)

bool pm_refuse_stored(const PmStoredTrial *stored, const char *what, GError **error)
{
    pm_store_begin_reading(stored->store);
    bool is_there = pm_sql_next(
        stored->store, pm_sql_query(stored->store, "SELECT 1 FROM trial WHERE id = ?1 AND state != 'removed'",
                                    PM_SQL_WHOLE(stored->id)));
    if (!pm_store_end(stored->store, error))
        return false;
    if (!is_there)
        return pm_fail(error, "%s: was removed or replaced while it was read; run the command again",
                       stored->listed.origin);
    return pm_fail(error, "%s: %s is damaged; restore the store from a copy, or import the trial again",
                   stored->listed.origin, what);
}

bool pm_fetch_chunk(const PmStoredTrial *stored, PmChunkKey key, PmChunkReader *reader, GError **error)
{
    PmStore *store = stored->store;
    size_t size = SIZE_MAX;
    pm_store_begin_reading(store);
    /* The row must confirm what the index says of it. */
    sqlite3_stmt *query = pm_sql_query(
        store,
        "SELECT id, size FROM chunk NOT INDEXED WHERE (trial_id, block, metric, kind, content) = (?1, ?2, "
        "?3, ?4, ?5) AND "
        "id = (SELECT id FROM chunk WHERE (trial_id, block, metric, kind, content) = (?1, ?2, ?3, ?4, ?5))",
        PM_SQL_WHOLE(stored->id), PM_SQL_WHOLE(key.block), PM_SQL_WHOLE(key.metric), PM_SQL_TEXT(key.kind),
        PM_SQL_TEXT(key.content));
    sqlite3_blob *blob = NULL; /* which saves a copy */
    if (pm_sql_next(store, query) &&
        pm_store_check(store, sqlite3_blob_open(store->connection, "main", "chunk", "data",
                                                sqlite3_column_int64(query, 0), false, &blob))) {
        size = (size_t)sqlite3_column_int64(query, 1);
        g_byte_array_set_size(reader->packed, (unsigned)sqlite3_blob_bytes(blob));
        if (reader->packed->len)
            pm_store_check(store, sqlite3_blob_read(blob, reader->packed->data, sqlite3_blob_bytes(blob), 0));
    }
    sqlite3_blob_close(blob);
    if (!pm_store_end(store, error))
        return false;
    pm_chunk_unseal(reader, size);
    return true;
}

bool pm_check_chunk(const PmStoredTrial *stored, PmChunkKey key, const PmChunkReader *reader, GError **error)
{
    if (!reader->damaged)
        return true;
    g_autofree char *what = g_strdup_printf("the chunk '%s' of block %zu", key.content, key.block);
    return pm_refuse_stored(stored, what, error);
}

bool pm_take_measurements(PmChunkReader *reader, size_t count, GArray *numbers)
{
    if (!pm_chunk_take_numbers(reader, count, numbers))
        return false;
    const double *values = (const double *)numbers->data;
    double magnitude = 0;
#pragma omp simd reduction(+ : magnitude)
    for (size_t i = 0; i < count; i++)
        magnitude += fabs(values[i]);
    reader->damaged = !(magnitude <= LARGEST_MEASUREMENT);
    return !reader->damaged;
}

/* One kind's cells in a block, thread after thread. */
typedef struct {
    GArray *lengths, *events, *fields[PM_FIELD_COUNT];
    size_t next; /* the first cell of the next thread */
} Cells;

struct PmBlockReader {
    const PmLoading *loading;
    PmChunkReader *chunk;
    GPtrArray *writers;
    Cells cells[PM_KIND_COUNT];
    GArray *row_events;
    size_t block, first, threads;
};

PmBlockReader *pm_block_reader_new(const PmLoading *loading)
{
    PmBlockReader *reader = g_new(PmBlockReader, 1);
    *reader = (PmBlockReader){.loading = loading,
                              .chunk = pm_chunk_reader_new(),
                              .writers = pm_trial_writers(loading->trial),
                              .row_events = g_array_new(false, false, sizeof(uint32_t))};
    for (Cells *cells = reader->cells; cells < reader->cells + PM_KIND_COUNT; cells++) {
        cells->lengths = g_array_new(false, false, sizeof(uint32_t));
        cells->events = g_array_new(false, false, sizeof(uint32_t));
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            cells->fields[field] = g_array_new(false, false, sizeof(double));
    }
    return reader;
}

void pm_block_reader_free(PmBlockReader *reader)
{
    for (Cells *cells = reader->cells; cells < reader->cells + PM_KIND_COUNT; cells++) {
        g_array_unref(cells->lengths);
        g_array_unref(cells->events);
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            g_array_unref(cells->fields[field]);
    }
    g_array_unref(reader->row_events);
    g_ptr_array_unref(reader->writers);
    pm_chunk_reader_free(reader->chunk);
    g_free(reader);
}

static PmFields fields_to_read(const PmLoading *loading, size_t metric)
{
    const PmValues *values = pm_trial_metric(loading->trial, metric)->values;
    if (!values)
        return 0;
    return loading->as_files ? loading->trial->fields : values->only_sums ? 0 : values->by_thread;
}

static bool read_cells(PmBlockReader *reader, size_t metric, unsigned kind, GError **error)
{
    const PmLoading *loading = reader->loading;
    Cells *cells = &reader->cells[kind];
    PmChunkKey key = {"events", reader->block, (int)metric, pm_stored_event_kinds[kind]};
    if (!pm_fetch_chunk(loading->stored, key, reader->chunk, error))
        return false;
    size_t count = pm_chunk_take_lengths(reader->chunk, reader->threads, cells->lengths);
    pm_chunk_take_indices(reader->chunk, count, loading->starts[kind + 1] - loading->starts[kind],
                          cells->events);
    cells->next = 0;
    for (PmField field = 0; !reader->chunk->damaged && field < PM_FIELD_COUNT; field++) {
        if (!(fields_to_read(loading, metric) & PM_FIELD(field)))
            continue;
        key.content = pm_stored_fields[field];
        if (!pm_fetch_chunk(loading->stored, key, reader->chunk, error))
            return false;
        pm_take_measurements(reader->chunk, count, cells->fields[field]);
    }
    return pm_check_chunk(loading->stored, key, reader->chunk, error);
}

static bool is_wanted(const PmTrial *trial, size_t thread)
{
    return pm_trial_thread(trial, thread)->state == PM_THREAD_KEPT && thread >= trial->share.first &&
           thread < trial->share.first + trial->share.count;
}

/* `lengths` has the thread's cells of each kind. */
static void build_row(PmBlockReader *reader, PmRowWriter *writer, size_t thread, const size_t *lengths,
                      size_t count)
{
    uint32_t *events = (uint32_t *)g_array_set_size(reader->row_events, (unsigned)count)->data,
             *next = events;
    for (unsigned kind = 0; kind < PM_KIND_COUNT; next += lengths[kind++]) {
        const Cells *cells = &reader->cells[kind];
        uint32_t start = (uint32_t)reader->loading->starts[kind];
        for (size_t i = 0; i < lengths[kind]; i++)
            next[i] = start + g_array_index(cells->events, uint32_t, cells->next + i);
    }
    double *out = pm_row_writer_place(writer, thread, events, count);
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        for (unsigned kind = 0; (writer->values->by_thread & PM_FIELD(field)) && kind < PM_KIND_COUNT;
             kind++) {
            const Cells *cells = &reader->cells[kind];
            if (lengths[kind])
                out = mempcpy(out, &g_array_index(cells->fields[field], double, cells->next),
                              lengths[kind] * sizeof *out);
        }
    }
}

static void commit_row(PmBlockReader *reader, PmRowWriter *writer, size_t thread, const size_t *lengths)
{
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++) {
        const Cells *cells = &reader->cells[kind];
        uint32_t start = (uint32_t)reader->loading->starts[kind];
        for (size_t i = cells->next; i < cells->next + lengths[kind]; i++) {
            PmCell cell = {0};
            for (PmField field = 0; field < PM_FIELD_COUNT; field++)
                if (reader->loading->trial->fields & PM_FIELD(field))
                    cell.field[field] = g_array_index(cells->fields[field], double, i);
            pm_cell_set_add(&writer->row, start + g_array_index(cells->events, uint32_t, i), &cell);
        }
    }
    pm_row_writer_commit(writer, thread);
}

static bool read_metric(PmBlockReader *reader, size_t metric, GError **error)
{
    const PmLoading *loading = reader->loading;
    PmRowWriter *writer = reader->writers->pdata[metric];
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++)
        if ((loading->kinds & 1U << kind) && !read_cells(reader, metric, kind, error))
            return false;
    for (size_t t = 0; t < reader->threads; t++) {
        size_t lengths[PM_KIND_COUNT] = {0}, count = 0;
        for (unsigned kind = 0; kind < PM_KIND_COUNT; count += lengths[kind++])
            if (loading->kinds & 1U << kind)
                lengths[kind] = g_array_index(reader->cells[kind].lengths, uint32_t, t);
        bool wanted = count && is_wanted(loading->trial, reader->first + t);
        if (wanted && loading->as_files)
            commit_row(reader, writer, reader->first + t, lengths);
        else if (wanted)
            build_row(reader, writer, reader->first + t, lengths, count);
        for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++)
            reader->cells[kind].next += lengths[kind];
    }
    pm_row_writer_end_batch(writer, reader->block);
    return true;
}

bool pm_read_block(PmBlockReader *reader, size_t block, GError **error)
{
    const PmLoading *loading = reader->loading;
    reader->block = block;
    reader->first = g_array_index(loading->block_starts, size_t, block);
    reader->threads = g_array_index(loading->block_starts, size_t, block + 1) - reader->first;
    size_t unwanted = 0;
    while (unwanted < reader->threads && !is_wanted(loading->trial, reader->first + unwanted))
        unwanted++;
    if (unwanted == reader->threads)
        return true;
    for (size_t m = 0; m < reader->writers->len; m++)
        if (fields_to_read(loading, m) && !read_metric(reader, m, error))
            return false;
    if (!loading->with_extras)
        return true;
    if (!pm_fetch_chunk(loading->stored, PM_EXTRAS_KEY(block), reader->chunk, error))
        return false;
    pm_unpack_extras(reader->chunk, loading->trial, reader->first, reader->threads);
    return pm_check_chunk(loading->stored, PM_EXTRAS_KEY(block), reader->chunk, error);
}
