#include "loaders/trace/piece.h"

#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"

static unsigned hash_track(const void *track)
{
    return g_int64_hash(&((const PmTrack *)track)->key) * 31 + (unsigned)((const PmTrack *)track)->device;
}

static gboolean is_same_track(const void *a, const void *b)
{
    const PmTrack *left = a, *right = b;
    return left->key == right->key && left->device == right->device;
}

/* Its fold is released by then. */
static void free_track(void *data)
{
    PmTrack *track = data;
    g_array_unref(track->intervals);
    g_array_unref(track->counters);
    g_array_unref(track->samples);
    g_free(track);
}

static void free_process(void *data)
{
    PmTraceProcess *process = data;
    g_hash_table_unref(process->by_key);
    g_ptr_array_unref(process->tracks);
    g_array_unref(process->cuts);
    g_free(process);
}

static unsigned hash_node(const void *node)
{
    return ((const PmTraceNode *)node)->parent * 0x9e3779b1U + ((const PmTraceNode *)node)->name;
}

static gboolean is_same_node(const void *a, const void *b)
{
    const PmTraceNode *left = a, *right = b;
    return left->parent == right->parent && left->name == right->name;
}

PmTracePiece *pm_piece_new(const PmRequest *request, bool is_alone)
{
    PmTracePiece *piece = g_new(PmTracePiece, 1);
    *piece = (PmTracePiece){.request = request,
                            .is_alone = is_alone,
                            .ticks_per_second = 1e9,
                            .first = INT64_MAX,
                            .last = INT64_MIN,
                            .metadata = pm_metadata_new(),
                            .remarks = g_ptr_array_new_with_free_func(g_free),
                            .names = g_array_new(false, false, sizeof(PmTraceName)),
                            .nodes = g_array_new(false, false, sizeof(PmTraceNode)),
                            .metrics = g_array_new(false, false, sizeof(PmTraceMetric)),
                            .processes = g_ptr_array_new_with_free_func(free_process),
                            .by_text = g_hash_table_new(g_str_hash, g_str_equal),
                            .by_parent = g_hash_table_new_full(hash_node, is_same_node, g_free, NULL),
                            .by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
                            .depths = g_array_new(false, false, sizeof(uint32_t))};
    pm_piece_metric(piece, "time", PM_METRIC_WALL_TIME);
    return piece;
}

void pm_piece_free(PmTracePiece *piece)
{
    g_array_unref(piece->metadata);
    g_ptr_array_unref(piece->remarks);
    g_array_unref(piece->names);
    g_array_unref(piece->nodes);
    g_array_unref(piece->metrics);
    g_hash_table_unref(piece->by_text);
    g_hash_table_unref(piece->by_parent);
    g_hash_table_unref(piece->by_key);
    g_ptr_array_unref(piece->processes);
    g_array_unref(piece->depths);
    g_free(piece->axis);
    g_free(piece);
}

const char *pm_group_of_kernel(const char *name)
{
    name += g_str_has_prefix(name, "void ") ? strlen("void ") : 0;
    return pm_intern(g_str_has_prefix(name, "nccl") || g_str_has_prefix(name, "rccl") ? PM_GROUP_COLLECTIVE
                                                                                      : PM_GROUP_KERNEL);
}

#define TOO_MANY_EVENTS \
    pm_phrase("has more than %d events and call paths, which is the limit; record less, or split it", \
              PM_MOST_EVENTS)

uint32_t pm_piece_name(PmTracePiece *piece, const char *text, const char *group)
{
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(piece->by_text, text));
    if (count)
        return count - 1;
    PmTraceName name = {pm_intern(text),
                        g_str_equal(group, PM_GROUP_KERNEL) ? pm_group_of_kernel(text) : pm_intern(group), 0};
    count = g_array_append_val(piece->names, name)->len;
    g_hash_table_insert(piece->by_text, (void *)name.text, GUINT_TO_POINTER(count));
    if (count > PM_MOST_EVENTS)
        piece->fault = TOO_MANY_EVENTS;
    return count - 1;
}

uint32_t pm_piece_node(PmTracePiece *piece, uint32_t parent, uint32_t name)
{
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(piece->by_parent, &(PmTraceNode){parent, name}));
    if (count)
        return count - 1;
    PmTraceNode *node = g_new(PmTraceNode, 1);
    *node = (PmTraceNode){parent, name};
    count = g_array_append_vals(piece->nodes, node, 1)->len;
    g_hash_table_insert(piece->by_parent, node, GUINT_TO_POINTER(count));
    uint32_t depth = parent == PM_NO_NODE ? 1 : g_array_index(piece->depths, uint32_t, parent) + 1;
    g_array_append_val(piece->depths, depth);
    if (count > PM_MOST_EVENTS)
        piece->fault = TOO_MANY_EVENTS;
    if (depth > PM_DEEPEST_NESTING)
        piece->fault = pm_phrase("calls are nested more than %d deep, which is the limit; are their ends "
                                 "missing, or is a routine recursive?",
                                 PM_DEEPEST_NESTING);
    return count - 1;
}

uint32_t pm_piece_metric(PmTracePiece *piece, const char *name, PmMetricKind kind)
{
    PmTraceMetric metric = {pm_intern(name), kind};
    for (uint32_t m = 0; m < piece->metrics->len; m++)
        if (g_array_index(piece->metrics, PmTraceMetric, m).name == metric.name)
            return m;
    if (piece->metrics->len == PM_MOST_METRICS)
        piece->fault =
            pm_phrase("has more than %d metrics, which is the limit; is it damaged?", PM_MOST_METRICS);
    else
        g_array_append_val(piece->metrics, metric);
    return piece->metrics->len - 1;
}

bool *pm_piece_wanted_metrics(const PmTracePiece *piece)
{
    g_autoptr(PmTrial) trial = pm_trial_new("", piece->request);
    for (size_t m = 0; m < piece->metrics->len; m++)
        pm_trial_add_metric(trial, g_array_index(piece->metrics, PmTraceMetric, m).name,
                            g_array_index(piece->metrics, PmTraceMetric, m).kind);
    pm_trial_open_values(trial, piece->request);
    bool *wanted = g_new(bool, piece->metrics->len);
    for (size_t m = 0; m < piece->metrics->len; m++)
        wanted[m] = pm_trial_metric(trial, m)->values != NULL;
    return wanted;
}

/* The first letter tells a note from a warning. */
G_GNUC_PRINTF(3, 0) static void remark(PmTracePiece *piece, char kind, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_ptr_array_add(piece->remarks, g_strdup_printf("%c%s", kind, text));
}

void pm_piece_note(PmTracePiece *piece, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(piece, 'n', format, arguments);
    va_end(arguments);
}

void pm_piece_warn(PmTracePiece *piece, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(piece, 'w', format, arguments);
    va_end(arguments);
}

PmTraceProcess *pm_piece_process(PmTracePiece *piece, int64_t key)
{
    PmTraceProcess *process = g_hash_table_lookup(piece->by_key, &key);
    if (process)
        return process;
    process = g_new(PmTraceProcess, 1);
    *process = (PmTraceProcess){key,
                                PM_UNKNOWN_RANK,
                                NULL,
                                g_ptr_array_new_with_free_func(free_track),
                                g_array_new(false, false, sizeof(int64_t)),
                                g_hash_table_new(hash_track, is_same_track),
                                false};
    g_ptr_array_add(piece->processes, process);
    g_hash_table_insert(piece->by_key, &process->key, process);
    return process;
}

PmTrack *pm_piece_track(PmTracePiece *piece, PmTraceProcess *process, int device, int64_t key)
{
    PmTrack *track = g_hash_table_lookup(process->by_key, &(PmTrack){.key = key, .device = device});
    if (track)
        return track;
    track = g_new(PmTrack, 1);
    *track = (PmTrack){.key = key,
                       .device = device,
                       .piece = piece,
                       .process = process,
                       .intervals = g_array_new(false, false, sizeof(PmInterval)),
                       .counters = g_array_new(false, false, sizeof(PmCounter)),
                       .samples = g_array_new(false, false, sizeof(PmTraceSample))};
    g_ptr_array_add(process->tracks, track);
    g_hash_table_add(process->by_key, track);
    return track;
}

bool pm_piece_reach(PmTracePiece *piece, int64_t time)
{
    if (!pm_trace_time_is_plausible(time)) {
        piece->fault = "a time is beyond that of any clock; is the file damaged?";
        return false;
    }
    piece->first = MIN(piece->first, time);
    piece->last = MAX(piece->last, time);
    return true;
}

int64_t pm_piece_clip(const PmTracePiece *piece, int64_t time)
{
    return piece->request->time.has_window && piece->axis ? CLAMP(time, piece->axis->from, piece->axis->to)
                                                          : time;
}

bool pm_piece_reads(const PmTracePiece *piece, int64_t time)
{
    return !piece->request->time.has_window || !piece->axis ||
           (time >= piece->axis->from && (time < piece->axis->to || piece->axis->to == piece->axis->last));
}

static bool accept(PmTracePiece *piece, PmInterval *interval)
{
    interval->end = MAX(interval->end, interval->start);
    return pm_piece_reach(piece, interval->start) && pm_piece_reach(piece, interval->end);
}

void pm_track_add_interval(PmTrack *track, PmInterval interval)
{
    if (accept(track->piece, &interval))
        g_array_append_val(track->intervals, interval);
}

void pm_track_take_intervals(PmTrack *track, GArray *intervals)
{
    for (size_t i = 0; i < intervals->len; i++)
        accept(track->piece, &g_array_index(intervals, PmInterval, i));
    g_array_prepend_vals(intervals, track->intervals->data, track->intervals->len);
    g_array_unref(track->intervals);
    track->intervals = intervals;
}

void pm_track_observe(PmTrack *track, int64_t time, const char *name, double value)
{
    if (!(fabs(value) <= 0x1p64)) {
        track->piece->fault = "a counter is not a finite number of a plausible size; is the file damaged?";
        return;
    }
    if (track->piece->request->time.has_window && !track->piece->axis) {
        g_array_append_vals(track->samples, &(PmTraceSample){time, name, value}, 1);
        return;
    }
    if (!pm_piece_reads(track->piece, time))
        return;
    pm_counters_observe(track->counters, name, value);
    /* So that memory follows the names, and not the values. */
    if (track->counters->len > 2 * track->n_merged + 32) {
        pm_counters_merge(track->counters);
        track->n_merged = track->counters->len;
    }
}

void pm_track_send(PmTrack *track, int64_t time, int receiver, double bytes)
{
    if (!track->piece->request->thread_extras)
        return;
    pm_track_observe(track, time, pm_intern("Message size sent to all nodes"), bytes);
    if (receiver != PM_UNKNOWN_RANK)
        pm_track_observe(track, time, pm_phrase(PM_SENT_TO "%d", receiver), bytes);
}
