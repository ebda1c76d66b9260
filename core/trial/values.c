#include "core/trial/values.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

enum {
    SMALLEST_SLAB = 1 << 12
};

struct PmSlab {
    int users; /* rows, and the writer while it fills it */
    double space[];
};

/* The summed fields of some threads. */
typedef struct {
    size_t number, count;
    uint32_t *events;
    double *sums; /* a run of `count` values for each summed field */
} Batch;

static void free_batch(void *data)
{
    Batch *batch = data;
    g_free(batch->events);
    g_free(batch->sums);
    g_free(batch);
}

static void release_slab(PmSlab *slab)
{
    if (slab && g_atomic_int_dec_and_test(&slab->users))
        free(slab);
}

void pm_row_release(PmRow *row)
{
    release_slab(row->slab);
    *row = (PmRow){0};
}

PmValues *pm_values_new(PmFields by_thread, PmFields summed, size_t rows)
{
    PmValues *values = g_new0(PmValues, 1);
    values->by_thread = by_thread;
    values->divisor = 1;
    values->summed = summed;
    values->rows = g_array_set_size(g_array_new(false, true, sizeof(PmRow)), (unsigned)rows);
    values->batches = g_ptr_array_new_with_free_func(free_batch);
    g_mutex_init(&values->lock);
    return values;
}

void pm_values_free(PmValues *values)
{
    for (size_t i = 0; i < values->rows->len; i++)
        pm_row_release(pm_values_row(values, i));
    g_array_unref(values->rows);
    g_ptr_array_unref(values->batches);
    g_mutex_clear(&values->lock);
    g_free(values->sums);
    g_free(values->extremes);
    g_free(values);
}

static int by_number(const void *a, const void *b)
{
    const Batch *left = *(Batch *const *)a, *right = *(Batch *const *)b;
    return (left->number > right->number) - (left->number < right->number);
}

void pm_values_finish(PmValues *values, size_t n_events)
{
    if (!values->summed)
        return;
    values->sums = g_new0(double, n_events *PM_FIELD_COUNT);
    g_ptr_array_sort(values->batches, by_number);
    for (size_t b = 0; b < values->batches->len; b++) {
        const Batch *batch = values->batches->pdata[b];
        const double *next = batch->sums;
        for (size_t field = 0; field < PM_FIELD_COUNT; field++)
            for (size_t i = 0; (values->summed & PM_FIELD(field)) && i < batch->count; i++)
                values->sums[(size_t)batch->events[i] * PM_FIELD_COUNT + field] += *next++;
    }
    g_ptr_array_set_size(values->batches, 0);
}

void pm_cell_set_grow(PmCellSet *set, uint32_t event)
{
    if (event >= set->n_positions) {
        size_t size = 2 * (size_t)event + 64;
        set->position = g_renew(uint32_t, set->position, size);
        memset(set->position + set->n_positions, 0, (size - set->n_positions) * sizeof *set->position);
        set->n_positions = size;
    }
    if (set->count == set->capacity) {
        set->capacity = 2 * set->capacity + 64;
        set->events = g_renew(uint32_t, set->events, set->capacity);
        set->cells = g_renew(PmCell, set->cells, set->capacity);
    }
}

void pm_cell_set_clear(PmCellSet *set)
{
    g_free(set->events);
    g_free(set->cells);
    g_free(set->position);
}

static void copy_fields(const PmCellSet *set, PmFields fields, double divisor, double *out)
{
    for (int field = 0; field < PM_FIELD_COUNT; field++) {
        if (!(fields & PM_FIELD(field)))
            continue;
        double by = field <= PM_INCLUSIVE ? divisor : 1;
#pragma omp simd
        for (size_t i = 0; i < set->count; i++)
            out[i] = set->cells[i].field[field] / by;
        out += set->count;
    }
}

PmRowWriter *pm_row_writer_new(PmValues *values)
{
    PmRowWriter *writer = g_new0(PmRowWriter, 1);
    writer->values = values;
    writer->storage = g_array_new(false, false, sizeof(PmStorage));
    return writer;
}

void pm_row_writer_free(PmRowWriter *writer)
{
    pm_row_writer_end_batch(writer, 0);
    release_slab(writer->latest.slab);
    g_array_unref(writer->storage);
    pm_cell_set_clear(&writer->row);
    pm_cell_set_clear(&writer->batch);
    g_free(writer);
}

/* Slabs grow with what the writer has written, so that many writers leave little unused. */
static void start_slab(PmRowWriter *writer, size_t least)
{
    writer->written += writer->slab_used;
    size_t bytes = MAX(writer->written / 2, SMALLEST_SLAB);
    bytes = MAX(bytes < PM_LARGE_PAGE / 4 ? bytes : PM_LARGE_PAGE, sizeof(PmSlab) + 4 * least);
    void *memory;
    if (posix_memalign(&memory, bytes == PM_LARGE_PAGE ? PM_LARGE_PAGE : sizeof(double), bytes) != 0)
        pm_out_of_memory();
    pm_prefer_large_pages(memory, bytes);
    release_slab(writer->latest.slab);
    writer->latest = (PmRow){.slab = memory};
    writer->latest.slab->users = 1;
    writer->slab_size = bytes - sizeof(PmSlab);
    writer->slab_used = 0;
}

static void *take_space(PmRowWriter *writer, size_t bytes)
{
    void *space = writer->latest.slab->space + writer->slab_used / sizeof(double);
    writer->slab_used += (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return space;
}

static void add_to_batch(PmCellSet *batch, const PmCellSet *row)
{
    if (batch->count < row->count ||
        memcmp(batch->events, row->events, row->count * sizeof *row->events) != 0) {
        for (size_t i = 0; i < row->count; i++)
            pm_cell_set_add(batch, row->events[i], &row->cells[i]);
        return;
    }
    for (size_t i = 0; i < row->count; i++)
        for (int field = 0; field < PM_FIELD_COUNT; field++)
            batch->cells[i].field[field] += row->cells[i].field[field];
}

static PmStorage storage_of(PmRowWriter *writer, uint32_t event)
{
    while (writer->storage->len <= event) {
        const char *name = pm_events_name(writer->values->events, writer->storage->len);
        PmStorage storage = (PmStorage)GPOINTER_TO_INT(g_hash_table_lookup(writer->values->storage, name));
        g_array_append_val(writer->storage, storage);
    }
    return g_array_index(writer->storage, PmStorage, event);
}

/* Leaves in the row only the cells to store, and returns the rest. */
static double leave_out_cells(PmRowWriter *writer)
{
    PmCellSet *row = &writer->row;
    uint32_t kept = 0;
    double rest = 0;
    for (uint32_t i = 0; i < row->count; i++) {
        PmStorage storage = storage_of(writer, row->events[i]);
        rest += storage == PM_STORE_IN_REST ? row->cells[i].field[PM_EXCLUSIVE] : 0;
        if (storage == PM_STORE_CELLS) {
            row->events[kept] = row->events[i];
            row->cells[kept++] = row->cells[i];
        }
    }
    row->count = kept;
    return rest;
}

double *pm_row_writer_place(PmRowWriter *writer, size_t thread, const uint32_t *events, size_t count)
{
    size_t event_bytes = count * sizeof *events;
    size_t cell_bytes = count * sizeof(double) * (size_t)__builtin_popcount(writer->values->by_thread);
    if (writer->slab_used + event_bytes + cell_bytes + sizeof(double) > writer->slab_size)
        start_slab(writer, event_bytes + cell_bytes + sizeof(double));

    /* Neighbouring threads mostly list the same events, and then share the list. */
    PmRow *latest = &writer->latest;
    if (latest->count != count || memcmp(latest->events, events, event_bytes) != 0)
        latest->events = memcpy(take_space(writer, event_bytes), events, event_bytes);
    double *cells = take_space(writer, cell_bytes);
    latest->cells = cells;
    latest->count = count;
    g_atomic_int_inc(&latest->slab->users);
    *pm_values_row(writer->values, thread) = *latest;
    return cells;
}

void pm_row_writer_commit(PmRowWriter *writer, size_t thread)
{
    PmValues *values = writer->values;
    PmCellSet *row = &writer->row;
    if (thread >= values->rows->len)
        g_array_set_size(values->rows, (unsigned)thread + 1);
    if (!row->count)
        return;

    if (values->summed)
        add_to_batch(&writer->batch, row);
    double rest = values->storage ? leave_out_cells(writer) / values->divisor : 0;
    if (row->count)
        copy_fields(row, values->by_thread, values->divisor,
                    pm_row_writer_place(writer, thread, row->events, row->count));
    pm_values_row(values, thread)->rest = rest;
    row->count = 0;
}

void pm_row_writer_discard(PmRowWriter *writer)
{
    writer->row.count = 0;
}

void pm_row_writer_end_batch(PmRowWriter *writer, size_t number)
{
    PmValues *values = writer->values;
    PmCellSet *set = &writer->batch;
    if (!set->count)
        return;
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){number, set->count, g_new(uint32_t, set->count),
                     g_new(double, (size_t)__builtin_popcount(values->summed) * set->count)};
    memcpy(batch->events, set->events, set->count * sizeof *set->events);
    copy_fields(set, values->summed, values->divisor, batch->sums);
    set->count = 0;
    g_mutex_lock(&values->lock);
    g_ptr_array_add(values->batches, batch);
    g_mutex_unlock(&values->lock);
}
