#include "core/trial/values.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/spill.h"
#include "core/trial/thread_signs.h"

enum {
    SMALLEST_SLAB = 1 << 12,
    /* Among an event's signs. */
    UNREAD = 1 << 6, /* its name may give more */
    UNWANTED = 1 << 7,
};

struct PmSlab {
    int users;        /* rows, and the writer while it fills it */
    size_t spillable; /* its bytes if it is, or else 0 */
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
    if (!slab || !g_atomic_int_dec_and_test(&slab->users))
        return;
    if (slab->spillable)
        pm_spillable_free(slab, slab->spillable);
    else
        free(slab);
}

void pm_row_release(PmRow *row)
{
    release_slab(row->slab);
    *row = (PmRow){0};
}

size_t pm_values_run_length(const PmValues *values, size_t first, size_t end)
{
    const PmRow *row = pm_values_row(values, first), *next = row + 1;
    for (; next < row + (end - first) && next->count == row->count; next++)
        if (row->count && next->events != next[-1].events &&
            memcmp(next->events, row->events, row->count * sizeof *row->events) != 0)
            break;
    return (size_t)(next - row);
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

/* NOLINTNEXTLINE(misc-no-recursion): what is set aside has nothing aside */
void pm_values_free(PmValues *values)
{
    if (values->aside)
        pm_values_free(values->aside);
    if (values->spilled)
        pm_values_free(values->spilled);
    for (size_t i = 0; i < values->rows->len; i++)
        pm_row_release(pm_values_row(values, i));
    g_array_unref(values->rows);
    g_ptr_array_unref(values->batches);
    g_mutex_clear(&values->lock);
    g_free(values->sums);
    g_free(values->extremes);
    g_free(values);
}

void pm_values_attach(PmValues *values, GArray *threads, PmEvents *events, unsigned kinds,
                      GHashTable *storage)
{
    values->threads = threads;
    values->events = events;
    values->kinds = kinds;
    values->storage = storage;
    if (values->summed)
        values->aside = pm_values_new(values->by_thread | values->summed | PM_FIELD(PM_EXCLUSIVE), 0, 0);
}

void pm_values_spill(PmValues *values, size_t threads)
{
    PmFields further = values->by_thread & ~PM_FIELD(PM_EXCLUSIVE);
    values->by_thread &= ~further;
    values->spilled = pm_values_new(further, 0, threads);
    values->spilled->spills = true;
}

void pm_values_detach(PmValues *values, bool with_cores)
{
    const GArray *threads = g_steal_pointer(&values->threads);
    g_autoptr(PmValues) aside = g_steal_pointer(&values->aside);
    if (!aside)
        return;
    if (!with_cores)
        g_ptr_array_set_size(values->batches, 0);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(values);
    for (size_t t = 0; t < aside->rows->len; t++) {
        PmRow *row = pm_values_row(aside, t);
        if (!row->count || g_array_index(threads, PmThread, t).state != PM_THREAD_KEPT)
            continue;
        pm_cell_set_add_row(&writer->row, aside, row);
        pm_row_release(row);
        pm_row_writer_commit(writer, t);
    }
    pm_row_writer_end_batch(writer, SIZE_MAX);
}

/* NOLINTNEXTLINE(misc-no-recursion): what is set aside has nothing aside */
bool pm_values_measured_on(const PmValues *values, size_t thread)
{
    if (!values || thread >= values->rows->len)
        return false;
    const PmRow *row = pm_values_row(values, thread);
    for (size_t i = 0; (values->by_thread & PM_FIELD(PM_EXCLUSIVE)) && i < row->count; i++)
        if (row->cells[i] != 0)
            return true;
    return row->rest != 0 || pm_values_measured_on(values->aside, thread);
}

static void renumber(uint32_t *events, size_t count, const uint32_t *number_of)
{
    for (size_t i = 0; i < count; i++)
        events[i] = number_of[events[i]];
}

void pm_values_renumber(PmValues *values, const uint32_t *number_of)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL); /* rows share lists */
    for (size_t b = 0; b < values->batches->len; b++) {
        Batch *batch = values->batches->pdata[b];
        renumber(batch->events, batch->count, number_of);
    }
    for (const PmValues *part = values; part; part = part->aside) {
        for (size_t t = 0; t < part->rows->len; t++) {
            const PmRow *row = pm_values_row(part, t);
            if (row->count && g_hash_table_add(done, (void *)row->events))
                renumber((uint32_t *)row->events, row->count, number_of);
        }
    }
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

void pm_cell_set_add_row(PmCellSet *set, const PmValues *values, const PmRow *row)
{
    for (size_t i = 0; i < row->count; i++) {
        PmCell cell = {0};
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            if (values->by_thread & PM_FIELD(field))
                cell.field[field] = pm_row_field(values, row, field)[i];
        pm_cell_set_add(set, row->events[i], &cell);
    }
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
    writer->signs = g_array_new(false, true, 1);
    return writer;
}

/* NOLINTNEXTLINE(misc-no-recursion): as in pm_values_free */
void pm_row_writer_free(PmRowWriter *writer)
{
    if (writer->aside)
        pm_row_writer_free(writer->aside);
    if (writer->spilled)
        pm_row_writer_free(writer->spilled);
    g_array_unref(writer->signs);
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
    bool spills = writer->values->spills && bytes >= PM_LARGE_PAGE;
    void *memory = spills ? pm_spillable_new(bytes) : NULL;
    if (!spills &&
        posix_memalign(&memory, bytes == PM_LARGE_PAGE ? PM_LARGE_PAGE : sizeof(double), bytes) != 0)
        pm_out_of_memory();
    pm_prefer_large_pages(memory, bytes);
    PmSlab *full = writer->latest.slab;
    if (full && full->spillable)
        pm_spill(full, full->spillable);
    release_slab(full);
    writer->latest = (PmRow){.slab = memory};
    writer->latest.slab->users = 1;
    writer->latest.slab->spillable = spills ? bytes : 0;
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
        const PmValues *values = writer->values;
        PmEvent next = pm_events_get(values->events, writer->storage->len);
        PmStorage storage = !values->only_sums
                                ? (PmStorage)GPOINTER_TO_INT(g_hash_table_lookup(values->storage, next.name))
                            : next.kind == PM_KIND_FLAT ? PM_STORE_IN_REST
                                                        : PM_STORE_SUM;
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

/* Reading a name costs, and one that shows work is enough for a thread. So at first only the sign is looked
 * for that overrules work. */
static guint8 look_up_signs(PmRowWriter *writer, uint32_t number)
{
    PmEvent event = pm_events_get(writer->values->events, number);
    unsigned signs = PM_SIGN_RAN | (event.kind & writer->values->kinds ? 0 : UNWANTED);
    if (event.kind == PM_KIND_FLAT && pm_is_runtime_loop(event.name))
        signs |= PM_SIGN_LOOP;
    else if (event.kind & (PM_KIND_FLAT | PM_KIND_SAMPLE))
        signs |= UNREAD;
    if (number >= writer->signs->len)
        g_array_set_size(writer->signs, number + 1);
    return g_array_index(writer->signs, guint8, number) = (guint8)signs;
}

static unsigned read_name(PmRowWriter *writer, uint32_t number)
{
    guint8 *signs = &g_array_index(writer->signs, guint8, number);
    const char *name = pm_events_get(writer->values->events, number).name;
    return *signs = (guint8)((*signs & UNWANTED) | pm_signs_of_name(name));
}

static inline unsigned signs_of(PmRowWriter *writer, uint32_t event)
{
    guint8 known = event < writer->signs->len ? g_array_index(writer->signs, guint8, event) : 0;
    return known ? known : look_up_signs(writer, event);
}

/* Returns the signs of the row's events, and drops those that were read for nothing else. */
static unsigned take_signs(PmRowWriter *writer)
{
    PmCellSet *row = &writer->row;
    unsigned found = 0, unwanted = 0;
    for (uint32_t i = 0; i < row->count; i++) {
        unsigned signs = signs_of(writer, row->events[i]);
        const double *field = row->cells[i].field;
        unwanted |= signs & UNWANTED;
        if (field[PM_EXCLUSIVE] != 0 || field[PM_INCLUSIVE] != 0 || field[PM_CALLS] != 0)
            found |= (signs & UNREAD) && !(found & PM_SIGN_WORK) ? read_name(writer, row->events[i]) : signs;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; unwanted && i < row->count; i++) {
        row->events[kept] = row->events[i];
        row->cells[kept] = row->cells[i];
        kept += !(signs_of(writer, row->events[i]) & UNWANTED);
    }
    row->count = unwanted ? kept : row->count;
    return found & ~(unsigned)(UNREAD | UNWANTED);
}

/* True if the row shows a working core. A rank's first thread always is one, which spares most runs the look.
 */
static bool examine_row(PmRowWriter *writer, PmThread *thread)
{
    const PmValues *values = writer->values;
    unsigned signs = thread->thread || values->events->kinds_wanted != values->kinds ? take_signs(writer) : 0;
    signs = thread->thread ? signs : PM_SIGN_RAN | PM_SIGN_WORK;
    thread->signs = (guint8)(thread->signs | signs);
    return thread->kind == PM_THREAD_HOST && pm_signs_show_work(signs);
}

static void set_aside(PmRowWriter *writer, size_t thread)
{
    PmValues *aside = writer->values->aside;
    PmCellSet *row = &writer->row;
    if (!writer->aside)
        writer->aside = pm_row_writer_new(aside);
    g_mutex_lock(&aside->lock); /* its rows grow only as they are needed */
    if (thread >= aside->rows->len)
        g_array_set_size(aside->rows, (unsigned)thread + 1);
    double *cells = pm_row_writer_place(writer->aside, thread, row->events, row->count);
    g_mutex_unlock(&aside->lock);
    copy_fields(row, aside->by_thread, 1, cells);
    row->count = 0;
}

void pm_row_writer_commit(PmRowWriter *writer, size_t thread)
{
    PmValues *values = writer->values;
    PmCellSet *row = &writer->row;
    if (thread >= values->rows->len)
        g_array_set_size(values->rows, (unsigned)thread + 1);
    bool is_core = !row->count || !values->threads ||
                   examine_row(writer, &g_array_index(values->threads, PmThread, thread));
    if (values->only_signs)
        row->count = 0;
    if (row->count && !is_core && values->aside)
        set_aside(writer, thread);
    if (!row->count)
        return;

    if (values->summed)
        add_to_batch(&writer->batch, row);
    double rest = values->storage || values->only_sums ? leave_out_cells(writer) / values->divisor : 0;
    if (row->count)
        copy_fields(row, values->by_thread, values->divisor,
                    pm_row_writer_place(writer, thread, row->events, row->count));
    if (row->count && values->spilled) {
        writer->spilled = writer->spilled ? writer->spilled : pm_row_writer_new(values->spilled);
        copy_fields(row, values->spilled->by_thread, values->divisor,
                    pm_row_writer_place(writer->spilled, thread, row->events, row->count));
    }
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
