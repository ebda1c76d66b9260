#include "core/trial/gpus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/parallel/processes.h"

static PmThread *thread_at(const GArray *threads, size_t index)
{
    return &g_array_index(threads, PmThread, index);
}

static bool is_kept_stream(const PmThread *thread)
{
    return thread->kind == PM_THREAD_DEVICE && thread->state == PM_THREAD_KEPT;
}

void pm_mark_launchers(GArray *threads, const PmValues *gpu_time)
{
    for (size_t t = 0; t < threads->len; t++)
        if (is_kept_stream(thread_at(threads, t)) && pm_values_measured_on(gpu_time, t))
            return;
    for (size_t t = 0; t < threads->len; t++) {
        PmThread *thread = thread_at(threads, t);
        if (thread->kind == PM_THREAD_DEVICE)
            thread->state = PM_THREAD_UNSELECTED;
        else if (pm_values_measured_on(gpu_time, t))
            thread->kind = PM_THREAD_DEVICE;
    }
}

static int by_gpu(const void *a, const void *b)
{
    const PmThread *left = a, *right = b;
    return left->rank != right->rank ? (left->rank > right->rank) - (left->rank < right->rank)
                                     : (left->device > right->device) - (left->device < right->device);
}

/* The first kept stream of each, by rank and device. */
static GArray *find_gpus(const GArray *threads)
{
    GArray *gpus = g_array_new(false, false, sizeof(PmThread));
    for (size_t t = 0; t < threads->len; t++)
        if (is_kept_stream(thread_at(threads, t)))
            g_array_append_vals(gpus, thread_at(threads, t), 1);
    g_array_sort(gpus, by_gpu);
    unsigned count = 0;
    for (size_t t = 0; t < gpus->len; t++)
        if (!count || by_gpu(thread_at(gpus, count - 1), thread_at(gpus, t)) != 0)
            *thread_at(gpus, count++) = *thread_at(gpus, t);
    return g_array_set_size(gpus, count);
}

static uint32_t place_of(const GArray *gpus, const PmThread *stream)
{
    const PmThread *gpu = bsearch(stream, gpus->data, gpus->len, sizeof *gpu, by_gpu);
    return (uint32_t)(gpu - thread_at(gpus, 0));
}

size_t pm_count_gpus(const GArray *threads, size_t ranks)
{
    g_autoptr(GArray) gpus = find_gpus(threads);
    size_t present = 0;
    int rank = -1;
    for (size_t t = 0; gpus->len && t < threads->len; t++) {
        if (thread_at(threads, t)->state != PM_THREAD_KEPT)
            continue;
        present += thread_at(threads, t)->rank != rank;
        rank = thread_at(threads, t)->rank;
    }
    return present ? (size_t)round((double)gpus->len * (double)MAX(ranks, present) / (double)present) : 0;
}

/* What would be a call to the GPU on a host is a kernel or a copy there, and a root holds the time between.
 */
static PmMeaning meaning_on_gpu(const PmEvent *event)
{
    if (event->meaning.is_root)
        return (PmMeaning){.category = PM_CATEGORY_DEVICE, .activity = PM_ACTIVITY_DEVICE_WAIT};
    if (event->meaning.category != PM_CATEGORY_DEVICE || event->meaning.activity != PM_ACTIVITY_WORK)
        return event->meaning;
    bool copies = strstr(event->name, "Memcpy") || strstr(event->name, "Memset");
    return pm_meaning_plain(copies ? PM_CATEGORY_GPU_COPY : PM_CATEGORY_COMPUTE);
}

void pm_settle_gpu_events(const PmEvents *events)
{
    for (size_t e = 0; e < pm_events_count(events); e++)
        pm_events_at(events, e)->meaning = meaning_on_gpu(pm_events_at(events, e));
}

static void clear_gpu(void *data)
{
    PmGpu *gpu = data;
    g_array_unref(gpu->events);
    g_array_unref(gpu->counters);
}

static void add_gpu_events(GArray *list, const PmValues *time, size_t thread)
{
    const PmValues *aside = time->aside;
    bool waits = aside && thread < aside->rows->len && pm_values_row(aside, thread)->count;
    const PmValues *values = waits ? aside : time;
    if (thread >= values->rows->len || !(values->by_thread & PM_FIELD(PM_EXCLUSIVE)))
        return;
    const PmRow *row = pm_values_row(values, thread);
    for (size_t i = 0; i < row->count; i++) {
        const PmEvent *event = pm_events_at(time->events, row->events[i]);
        PmMeaning meaning = meaning_on_gpu(event);
        if (event->kind != PM_KIND_FLAT || meaning.activity == PM_ACTIVITY_DEVICE_WAIT)
            continue;
        PmGpuEvent own = {
            pm_intern(event->name), meaning.category, row->cells[i] / (waits ? time->divisor : 1),
            values->by_thread & PM_FIELD(PM_CALLS) ? pm_row_field(values, row, PM_CALLS)[i] : NAN};
        g_array_append_val(list, own);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const PmGpuEvent *)a)->name, ((const PmGpuEvent *)b)->name);
}

static void merge_gpu_events(GArray *list)
{
    g_array_sort(list, by_name);
    PmGpuEvent *events = (PmGpuEvent *)(void *)list->data;
    unsigned count = 0;
    for (size_t i = 0; i < list->len; i++) {
        if (!count || events[count - 1].name != events[i].name) {
            events[count++] = events[i];
            continue;
        }
        events[count - 1].time += events[i].time;
        events[count - 1].calls += events[i].calls;
    }
    g_array_set_size(list, count);
}

GArray *pm_list_gpus(const GArray *threads, const PmValues *time)
{
    g_autoptr(GArray) firsts = find_gpus(threads);
    GArray *gpus = g_array_new(false, false, sizeof(PmGpu));
    g_array_set_clear_func(gpus, clear_gpu);
    for (size_t g = 0; g < firsts->len; g++) {
        PmGpu gpu = {thread_at(firsts, g)->rank, thread_at(firsts, g)->device,
                     g_array_new(false, false, sizeof(PmGpuEvent)),
                     g_array_new(false, false, sizeof(PmCounter))};
        g_array_append_val(gpus, gpu);
    }
    for (size_t t = 0; t < threads->len; t++) {
        const PmThread *stream = thread_at(threads, t);
        if (!is_kept_stream(stream))
            continue;
        const PmGpu *gpu = &g_array_index(gpus, PmGpu, place_of(firsts, stream));
        add_gpu_events(gpu->events, time, t);
        if (stream->extras)
            g_array_append_vals(gpu->counters, stream->extras->counters->data, stream->extras->counters->len);
    }
    for (size_t g = 0; g < gpus->len; g++) {
        merge_gpu_events(g_array_index(gpus, PmGpu, g).events);
        pm_counters_merge(g_array_index(gpus, PmGpu, g).counters);
    }
    return gpus;
}

GArray *pm_join_streams(const GArray *threads, uint32_t *gpu_of)
{
    GArray *gpus = find_gpus(threads);
    for (size_t t = 0; t < threads->len; t++) {
        PmThreadExtras *own = thread_at(threads, t)->extras;
        PmThread *gpu = thread_at(gpus, gpu_of[t] = place_of(gpus, thread_at(threads, t)));
        if (!gpu->extras)
            gpu->extras = own;
        else if (own && own != gpu->extras)
            g_array_append_vals(gpu->extras->counters, own->counters->data, own->counters->len);
    }
    for (size_t g = 0; g < gpus->len; g++) {
        PmThread *gpu = thread_at(gpus, g);
        gpu->thread = g && gpu[-1].rank == gpu->rank ? gpu[-1].thread + 1 : 0;
        if (gpu->extras)
            pm_counters_merge(gpu->extras->counters);
    }
    return gpus;
}

/* A stream's cells are followed by one without an event, which holds the rest of its row. */
typedef struct {
    uint32_t gpu, event;
    PmCell cell;
} StreamCell;

static int by_place(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const StreamCell *left = a, *right = b;
    return (left->gpu > right->gpu) - (left->gpu < right->gpu);
}

/* Releases the rows. The streams of one GPU may lie with several processes. */
static StreamCell *gather_cells(const PmValues *values, const uint32_t *gpu_of, PmRowRange held,
                                size_t *count)
{
    GArray *list = g_array_new(false, false, sizeof(StreamCell));
    for (size_t t = held.first; t < held.first + held.count; t++) {
        PmRow *row = pm_values_row(values, t);
        for (size_t i = 0; i < row->count; i++) {
            StreamCell cell = {gpu_of[t], row->events[i], {{0}}};
            for (PmField field = 0; field < PM_FIELD_COUNT; field++)
                if (values->by_thread & PM_FIELD(field))
                    cell.cell.field[field] = pm_row_field(values, row, field)[i];
            g_array_append_val(list, cell);
        }
        g_array_append_vals(list, &(StreamCell){gpu_of[t], PM_NO_EVENT, {{row->rest}}}, 1);
        pm_row_release(row);
    }
    *count = list->len;
    StreamCell *cells = (StreamCell *)(void *)g_array_free(list, false);
    if (held.spread)
        cells = pm_processes_join(cells, *count, sizeof *cells, count);
    g_qsort_with_data(cells, (int)*count, sizeof *cells, by_place, NULL);
    return cells;
}

typedef struct {
    double rest;
    double sum, longest; /* of the streams' times */
    uint32_t root;
} Joined;

/* A root spans each stream, and they run side by side. So it keeps only what the longest has left over. */
static void count_root_once(PmValues *values, PmCellSet *row, const Joined *joined)
{
    double *root = row->cells[row->position[joined->root]].field;
    double excess = fmin(joined->sum - joined->longest, root[PM_EXCLUSIVE]);
    root[PM_EXCLUSIVE] -= excess;
    root[PM_INCLUSIVE] -= excess;
    for (PmField field = PM_EXCLUSIVE; values->sums && field <= PM_INCLUSIVE; field++)
        values->sums[(size_t)joined->root * PM_FIELD_COUNT + field] -= excess;
}

static void place_row(PmRowWriter *writer, size_t gpu, double rest)
{
    PmCellSet *row = &writer->row;
    double *out = row->count ? pm_row_writer_place(writer, gpu, row->events, row->count) : NULL;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        for (size_t i = 0; (writer->values->by_thread & PM_FIELD(field)) && i < row->count; i++)
            *out++ = row->cells[i].field[field];
    pm_values_row(writer->values, gpu)->rest = rest;
    row->count = 0;
}

void pm_join_stream_rows(PmValues *values, const PmEvents *events, const uint32_t *gpu_of, size_t gpus,
                         PmRowRange held, bool is_time)
{
    size_t count, i = 0;
    g_autofree StreamCell *cells = gather_cells(values, gpu_of, held, &count);
    g_array_set_size(values->rows, (unsigned)gpus);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(values);
    for (size_t gpu = 0; gpu < gpus; gpu++) {
        Joined joined = {.root = PM_NO_EVENT};
        for (double stream = 0; i < count && cells[i].gpu == gpu; i++) {
            double exclusive = cells[i].cell.field[PM_EXCLUSIVE];
            if (cells[i].event == PM_NO_EVENT) {
                joined.rest += exclusive;
                joined.sum += stream + exclusive;
                joined.longest = fmax(joined.longest, stream + exclusive);
                stream = 0;
                continue;
            }
            const PmEvent *event = pm_events_at(events, cells[i].event);
            stream += event->kind == PM_KIND_FLAT ? exclusive : 0;
            joined.root =
                event->kind == PM_KIND_FLAT && event->meaning.is_root ? cells[i].event : joined.root;
            pm_cell_set_add(&writer->row, cells[i].event, &cells[i].cell);
        }
        if (is_time && joined.root != PM_NO_EVENT)
            count_root_once(values, &writer->row, &joined);
        place_row(writer, gpu, joined.rest);
    }
}
