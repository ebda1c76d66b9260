#include "loaders/trace/gpu_time.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/phrases.h"
#include "loaders/trace/host_calls.h"

/* In seconds. */
#define LONGEST_LATENCY 30e-6 /* that a GPU needs to start work which is ready */
#define LONGEST_LAUNCH 500e-6 /* of a gap in which the host only prepares the next launch */

/* What an event's name says. */
typedef enum {
    UNREAD,
    OTHER,
    COLLECTIVE,
    COPY,
    ROOT,     /* on a stream it holds the idle time */
    BLOCKING, /* a call that can wait for the GPU */
    WAIT,     /* one that does nothing else; on a stream it is idle time */
} Kind;

typedef struct {
    const PmTracePiece *piece;
    PmHostCalls *calls;
    uint32_t main; /* a track, or PM_NO_CALL */
    PmInterval root;
    int64_t from, to;
    int64_t latency, launch; /* the limits above in ticks */
    guint8 *kinds;           /* by name */
    const char *names[PM_GPU_MEASURES];

    /* Of one GPU. */
    GArray *counters;
    PmCellSet routines[PM_GPU_MEASURES]; /* ticks by name */
    int64_t lead;          /* how far the host would be ahead if it had never waited for the GPU */
    const char *last_wait; /* the counter of the call in which it last did */
} Meter;

static Kind kind_of(const Meter *meter, uint32_t name)
{
    if (meter->kinds[name] == UNREAD) {
        const PmTraceName *named = pm_piece_name_at(meter->piece, name);
        PmMeaning meaning = pm_meaning_of(named->text, named->group);
        bool blocks = meaning.category == PM_CATEGORY_DEVICE &&
                      (strstr(named->text, "Memcpy") || strstr(named->text, "Free"));
        meter->kinds[name] = meaning.category == PM_CATEGORY_GPU_COLLECTIVE ? COLLECTIVE
                             : meaning.category == PM_CATEGORY_GPU_COPY     ? COPY
                             : meaning.activity == PM_ACTIVITY_DEVICE_WAIT  ? WAIT
                             : meaning.is_root                              ? ROOT
                             : blocks                                       ? BLOCKING
                                                                            : OTHER;
    }
    return meter->kinds[name];
}

static bool is_work(const Meter *meter, const PmInterval *interval)
{
    return kind_of(meter, interval->name) != ROOT && kind_of(meter, interval->name) != WAIT;
}

static int64_t length_of(const Meter *meter, int64_t start, int64_t end)
{
    return MAX(CLAMP(end, meter->from, meter->to) - CLAMP(start, meter->from, meter->to), 0);
}

static void observe(const Meter *meter, const char *counter, double ticks)
{
    pm_counters_observe(meter->counters, counter, ticks / meter->piece->ticks_per_second);
}

static void add_gap(const Meter *meter, const char *counter, int64_t start, int64_t end)
{
    if (length_of(meter, start, end))
        observe(meter, counter, (double)length_of(meter, start, end));
}

/* Books the time to what a thread ran. While a further thread runs nothing, it waits for the first. */
static void blame_host(Meter *meter, PmGpuMeasure measure, uint32_t track, int64_t start, int64_t end)
{
    add_gap(meter, meter->names[measure], start, end);
    end = MIN(end, meter->to);
    for (int64_t now = MAX(start, meter->from), until, of_main; track != PM_NO_CALL && now < end;
         now = until) {
        PmHostCall call = pm_host_call_at(meter->calls, track, now, &until);
        if (call.index == PM_NO_CALL && track != meter->main) {
            call = pm_host_call_at(meter->calls, meter->main, now, &of_main);
            until = MIN(until, of_main);
        }
        const PmInterval *interval = pm_host_call_interval(meter->calls, call);
        until = MIN(until, end);
        pm_cell_set_put(&meter->routines[measure], interval ? interval->name : meter->root.name,
                        (double)(until - now), 0, 0, 0);
    }
}

/* True if the thread was waiting for the GPU when that ran out of work. */
static bool note_wait(Meter *meter, uint32_t track, int64_t time)
{
    PmHostCall call = pm_host_call_at(meter->calls, track, time, NULL);
    const PmInterval *wait = pm_host_call_interval(meter->calls, call);
    if (!wait || kind_of(meter, wait->name) < BLOCKING || time - wait->start <= meter->latency)
        return false;
    const PmInterval *caller = pm_host_call_interval(meter->calls, pm_host_caller(meter->calls, call));
    const char *name = pm_piece_name_at(meter->piece, wait->name)->text;
    if (caller)
        name = pm_phrase("%s" PM_ARROW "%s", pm_piece_name_at(meter->piece, caller->name)->text, name);
    meter->last_wait = pm_gpu_counter_name(PM_GPU_AFTER_WAITS, name);
    meter->lead = MIN(meter->lead + (time - wait->start), meter->root.end - meter->root.start);
    return true;
}

/* A host that had not waited would be that much further, and could have hidden as much of its own time. */
static void explain_late_launch(Meter *meter, uint32_t track, int64_t start, int64_t end)
{
    if (!note_wait(meter, track, start) && track != meter->main)
        note_wait(meter, meter->main, start);
    int64_t hidden = MIN(meter->lead, end - start);
    meter->lead -= hidden;
    blame_host(meter, PM_GPU_SYNCHRONISATION, track, start, start + hidden);
    add_gap(meter, meter->names[PM_GPU_AFTER_WAITS], start, start + hidden);
    add_gap(meter, meter->last_wait, start, start + hidden);
    blame_host(meter, end - start > meter->launch ? PM_GPU_BUSY_HOST : PM_GPU_SLOW_LAUNCHES, track,
               start + hidden, end);
}

/* The GPU idles from `start` until `next` runs. */
static void explain_gap(Meter *meter, int64_t start, const PmInterval *next)
{
    PmHostCall call = pm_host_call_of_link(meter->calls, next->link);
    const PmInterval *launch = pm_host_call_interval(meter->calls, call);
    bool is_short = next->start - start <= meter->latency;
    if (!launch || launch->end <= start || (is_short && launch->start < start)) {
        PmGpuMeasure cause = !launch ? PM_GPU_UNKNOWN : is_short ? PM_GPU_SHORT_GAPS : PM_GPU_OTHER_STREAM;
        add_gap(meter, meter->names[cause], start, next->start);
        return;
    }
    int64_t ready = next->start - launch->end > meter->latency ? launch->end : next->start;
    explain_late_launch(meter, call.track, start, ready);
    add_gap(meter, meter->names[PM_GPU_OTHER_STREAM], ready, next->start);
}

/* The union of intervals that come in the order of their starts. */
typedef struct {
    int64_t end, length;
} Union;

static void unite(const Meter *meter, Union *whole, const PmInterval *interval)
{
    whole->length += length_of(meter, MAX(interval->start, whole->end), interval->end);
    whole->end = MAX(whole->end, interval->end);
}

static int by_start(const void *a, const void *b)
{
    const PmInterval *left = *(void *const *)a, *right = *(void *const *)b;
    return (left->start > right->start) - (left->start < right->start);
}

static void measure_work(Meter *meter, GPtrArray *work)
{
    g_ptr_array_sort(work, by_start);
    int64_t first = ((const PmInterval *)work->pdata[0])->start;
    Union all = {first, 0}, kernels = all, compute = all, communication = all, memory = all;
    for (size_t i = 0; i < work->len; i++) {
        const PmInterval *interval = work->pdata[i];
        if (interval->start > all.end)
            explain_gap(meter, all.end, interval);
        Kind kind = kind_of(meter, interval->name);
        unite(meter, &all, interval);
        unite(meter, kind == COPY ? &memory : &kernels, interval);
        if (kind != COPY)
            unite(meter, kind == COLLECTIVE ? &communication : &compute, interval);
    }
    int64_t span = length_of(meter, first, all.end);
    const int64_t ticks[] = {[PM_GPU_SPAN] = span,
                             [PM_GPU_IDLE] = span - all.length,
                             [PM_GPU_COMPUTE] = compute.length,
                             [PM_GPU_COMMUNICATION] = communication.length,
                             [PM_GPU_MEMORY] = memory.length,
                             [PM_GPU_OVERLAPPED] = compute.length - (kernels.length - communication.length),
                             [PM_GPU_MEMORY_ONLY] = all.length - kernels.length};
    for (size_t m = 0; m < G_N_ELEMENTS(ticks); m++)
        observe(meter, meter->names[m], (double)ticks[m]);
    blame_host(meter, PM_GPU_UNUSED, meter->main, meter->root.start, first);
    blame_host(meter, PM_GPU_UNUSED, meter->main, all.end, meter->root.end);
}

static void measure_gpu(Meter *meter, PmTrack *const *streams, size_t count)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < streams[s]->intervals->len; i++)
            if (is_work(meter, &g_array_index(streams[s]->intervals, PmInterval, i)))
                g_ptr_array_add(work, &g_array_index(streams[s]->intervals, PmInterval, i));
    if (!work->len)
        return;
    meter->counters = streams[0]->counters;
    meter->lead = 0;
    measure_work(meter, work);
    for (PmGpuMeasure m = 0; m < PM_GPU_MEASURES; m++) {
        PmCellSet *routines = &meter->routines[m];
        for (size_t i = 0; i < routines->count; i++)
            observe(meter, pm_gpu_counter_name(m, pm_piece_name_at(meter->piece, routines->events[i])->text),
                    routines->cells[i].field[PM_EXCLUSIVE]);
        routines->count = 0;
    }
    pm_counters_merge(meter->counters);
}

static int by_device(const void *a, const void *b)
{
    const PmTrack *left = *(void *const *)a, *right = *(void *const *)b;
    return left->device != right->device ? (left->device > right->device) - (left->device < right->device)
                                         : (left->key > right->key) - (left->key < right->key);
}

void pm_process_measure_gpus(const PmTraceProcess *process, const PmTrack *main_thread, PmInterval root,
                             int64_t from, int64_t to)
{
    Meter meter = {.main = PM_NO_CALL, .root = root, .from = from, .to = to};
    g_autoptr(GPtrArray) streams = g_ptr_array_new();
    for (uint32_t t = 0; t < process->tracks->len; t++) {
        PmTrack *track = process->tracks->pdata[t];
        meter.piece = track->piece;
        meter.main = track == main_thread ? t : meter.main;
        if (track->device != PM_HOST_TRACK && track->intervals->len)
            g_ptr_array_add(streams, track);
    }
    if (!meter.piece || !streams->len)
        return;
    meter.calls = pm_host_calls_new(process);
    meter.kinds = g_new0(guint8, meter.piece->names->len);
    meter.latency = llround(LONGEST_LATENCY * meter.piece->ticks_per_second);
    meter.launch = llround(LONGEST_LAUNCH * meter.piece->ticks_per_second);
    for (PmGpuMeasure m = 0; m < PM_GPU_MEASURES; m++)
        meter.names[m] = pm_gpu_counter_name(m, NULL);
    g_ptr_array_sort(streams, by_device);
    PmTrack *const *sorted = (PmTrack *const *)streams->pdata;
    for (size_t first = 0, end = 0; first < streams->len; first = end) {
        while (end < streams->len && sorted[end]->device == sorted[first]->device)
            end++;
        measure_gpu(&meter, sorted + first, end - first);
    }
    for (PmGpuMeasure m = 0; m < PM_GPU_MEASURES; m++)
        pm_cell_set_clear(&meter.routines[m]);
    pm_host_calls_free(meter.calls);
    g_free(meter.kinds);
}
