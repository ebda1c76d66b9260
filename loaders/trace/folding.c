#include "loaders/trace/folding.h"

#include <math.h>

#include "core/base/phrases.h"
#include "loaders/trace/cuts.h"
#include "loaders/trace/gpu_time.h"

/* A change of the running node, with `amount` calls; or else an amount of a metric. */
typedef struct {
    int64_t time;
    uint32_t node;
    uint32_t metric : 31, starts_running : 1;
    double amount;
} Step;

typedef struct PmTrackFold {
    int64_t now;
    uint32_t running;
    GArray *steps;      /* that wait for the axis */
    GArray *sums;       /* a PmCellSet of nodes for each metric; the field `inclusive` holds the overhang */
    uint32_t slice;     /* that `in_slice` is about */
    PmCellSet in_slice; /* by name */
    GArray *sliced;     /* of PmTraceAmount */
    GArray *ran;        /* of PmInterval: what the steps of a stream amount to; NULL unless that is needed */
} Fold;

static Fold *fold_of(PmTrack *track)
{
    if (!track->fold) {
        track->fold = g_new(Fold, 1);
        *track->fold = (Fold){.now = INT64_MIN,
                              .running = PM_NO_NODE,
                              .steps = g_array_new(false, false, sizeof(Step)),
                              .sums = g_array_new(false, true, sizeof(PmCellSet)),
                              .sliced = g_array_new(false, false, sizeof(PmTraceAmount))};
        if (track->device != PM_HOST_TRACK && track->piece->request->thread_extras)
            track->fold->ran = g_array_new(false, false, sizeof(PmInterval));
        g_array_set_clear_func(track->fold->sums, (GDestroyNotify)pm_cell_set_clear);
    }
    return track->fold;
}

static PmCellSet *sums_of(Fold *fold, uint32_t metric)
{
    if (metric >= fold->sums->len)
        g_array_set_size(fold->sums, metric + 1);
    return &g_array_index(fold->sums, PmCellSet, metric);
}

static int64_t after(int64_t first, double ticks, int64_t last)
{
    return ticks < (double)(last - first) ? first + llround(ticks) : last;
}

PmTimeAxis pm_time_axis(const PmTimeRequest *request, int64_t first, int64_t last, double ticks_per_second)
{
    if (!request->has_window)
        return (PmTimeAxis){first, last, first, last};
    return (PmTimeAxis){first, last, after(first, request->from * ticks_per_second, last),
                        after(first, request->to * ticks_per_second, last)};
}

void pm_piece_set_extent(PmTracePiece *piece, int64_t first, int64_t last)
{
    if (piece->axis || !pm_piece_reach(piece, first) || !pm_piece_reach(piece, last))
        return;
    piece->axis = g_new(PmTimeAxis, 1);
    *piece->axis = pm_time_axis(&piece->request->time, first, MAX(first, last), piece->ticks_per_second);
}

static void end_slice(Fold *fold)
{
    for (size_t i = 0; i < fold->in_slice.count; i++) {
        PmTraceAmount amount = {fold->in_slice.events[i], PM_TRACE_TIME, fold->slice,
                                .exclusive = fold->in_slice.cells[i].field[PM_EXCLUSIVE]};
        g_array_append_val(fold->sliced, amount);
    }
    fold->in_slice.count = 0;
}

static const GArray *cuts_of(const PmTrack *track)
{
    const PmTracePiece *piece = track->piece;
    GArray *cuts = track->process->cuts;
    if (!cuts->len && !piece->request->time.iterations) {
        pm_cuts_add_equal(cuts, piece->axis->from, piece->axis->to, piece->request->time.slices);
        g_array_append_val(cuts, piece->axis->to);
    }
    return cuts;
}

/* Only kernels that overlap make a track step back. */
static void charge_slices(Fold *fold, const GArray *all_cuts, uint32_t name, int64_t start, int64_t end)
{
    const int64_t *cuts = (const int64_t *)(const void *)all_cuts->data;
    if (all_cuts->len < 2)
        return;
    for (start = MAX(start, cuts[0]), end = MIN(end, cuts[all_cuts->len - 1]); start < end;) {
        if (start < cuts[fold->slice] || start >= cuts[fold->slice + 1])
            end_slice(fold);
        while (start < cuts[fold->slice])
            fold->slice--;
        while (start >= cuts[fold->slice + 1])
            fold->slice++;
        int64_t stop = MIN(end, cuts[fold->slice + 1]);
        pm_cell_set_put(&fold->in_slice, name, (double)(stop - start), 0, 0, 0);
        start = stop;
    }
}

static void charge(PmTrack *track, uint32_t node, int64_t start, int64_t end)
{
    const PmTracePiece *piece = track->piece;
    int64_t length = pm_piece_clip(piece, end) - pm_piece_clip(piece, start);
    if (!length)
        return;
    pm_cell_set_put(sums_of(track->fold, PM_TRACE_TIME), node, (double)length, 0, 0, 0);
    if (piece->axis && piece->request->time.slices)
        charge_slices(track->fold, cuts_of(track), pm_piece_node_at(piece, node)->name, start, end);
}

static void apply(PmTrack *track, Step step)
{
    Fold *fold = track->fold;
    if (step.starts_running) {
        if (fold->running != PM_NO_NODE)
            charge(track, fold->running, fold->now, step.time);
        if (fold->running != PM_NO_NODE && fold->ran)
            g_array_append_vals(
                fold->ran,
                &(PmInterval){fold->now, step.time, pm_piece_node_at(track->piece, fold->running)->name, 0},
                1);
        fold->now = step.time;
        fold->running = step.node;
    }
    if (step.node != PM_NO_NODE && step.amount != 0 && pm_piece_reads(track->piece, step.time))
        pm_cell_set_put(sums_of(fold, step.metric), step.node, step.starts_running ? 0 : step.amount, 0,
                        step.starts_running ? step.amount : 0, 0);
}

static void take(PmTrack *track, Step step)
{
    Fold *fold = fold_of(track);
    PmTracePiece *piece = track->piece;
    if (step.starts_running && step.time < fold->now)
        piece->fault = "time runs backwards on a thread; is the file damaged?";
    if (piece->fault || !pm_piece_reach(piece, step.time))
        return;
    if ((piece->axis && (!piece->request->time.iterations || track->process->is_cut)) ||
        !pm_time_request_is_made(&piece->request->time)) {
        apply(track, step);
        return;
    }
    g_array_append_val(fold->steps, step);
    if (step.starts_running) {
        fold->now = step.time;
        fold->running = step.node;
    }
}

void pm_track_run(PmTrack *track, int64_t time, uint32_t node, bool is_call)
{
    take(track, (Step){time, node, PM_TRACE_TIME, true, is_call});
}

uint32_t pm_track_running(const PmTrack *track)
{
    return track->fold ? track->fold->running : PM_NO_NODE;
}

void pm_track_enter(PmTrack *track, int64_t time, uint32_t name)
{
    pm_track_run(track, time, pm_piece_node(track->piece, pm_track_running(track), name), true);
}

void pm_track_leave(PmTrack *track, int64_t time)
{
    if (pm_track_running(track) != PM_NO_NODE)
        pm_track_run(track, time, pm_piece_node_at(track->piece, pm_track_running(track))->parent, false);
}

void pm_track_count(PmTrack *track, int64_t time, uint32_t metric, uint32_t node, double amount)
{
    /* No number of such steps can add up to more than the largest value. */
    if (!(fabs(amount) <= PM_LARGEST_VALUE / 0x1p64))
        track->piece->fault = "a counter is not a finite number of a plausible size; is the file damaged?";
    take(track, (Step){time, node, metric & G_MAXINT32, false, amount});
}

void pm_track_add_total(PmTrack *track, uint32_t name, double nanoseconds, double calls)
{
    track->piece->lacks_times = true;
    pm_cell_set_put(sums_of(fold_of(track), PM_TRACE_TIME), pm_piece_node(track->piece, PM_NO_NODE, name),
                    nanoseconds, 0, calls, 0);
}

void pm_track_add_inclusive(PmTrack *track, uint32_t name, double nanoseconds, double calls)
{
    pm_track_add_total(track, name, 0, calls);
    pm_cell_set_put(sums_of(track->fold, PM_TRACE_TIME), pm_piece_node(track->piece, PM_NO_NODE, name), 0,
                    -nanoseconds, 0, 0);
}

static void replay(PmTrack *track)
{
    Fold *fold = fold_of(track);
    if (fold->steps->len)
        fold->running = PM_NO_NODE;
    for (size_t i = 0; i < fold->steps->len; i++)
        apply(track, g_array_index(fold->steps, Step, i));
    g_array_set_size(fold->steps, 0);
    for (size_t i = 0, count = track->samples->len; i < count; i++) {
        PmTraceSample sample = g_array_index(track->samples, PmTraceSample, i);
        pm_track_observe(track, sample.time, sample.name, sample.value);
    }
}

/* Of two that start together, the longer holds the other. */
static int by_start(const void *a, const void *b)
{
    const PmInterval *left = a, *right = b;
    return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
                                       : (left->end < right->end) - (left->end > right->end);
}

/* The sort is stable, so equal intervals nest in the order of the file. */
static void sort_intervals(GArray *intervals)
{
    for (size_t i = 1; i < intervals->len; i++)
        if (by_start(&g_array_index(intervals, PmInterval, i - 1), &g_array_index(intervals, PmInterval, i)) >
            0) {
            g_array_sort(intervals, by_start);
            return;
        }
}

/* `ends` are those of the open calls. A call may outlast its caller, which then gets no more time. */
static void leave_until(PmTrack *track, GArray *ends, int64_t time)
{
    Fold *fold = track->fold;
    while (ends->len && g_array_index(ends, int64_t, ends->len - 1) <= time && !track->piece->fault) {
        int64_t end = g_array_index(ends, int64_t, ends->len - 1);
        int64_t overhang = pm_piece_clip(track->piece, fold->now) - pm_piece_clip(track->piece, end);
        if (overhang > 0)
            pm_cell_set_put(sums_of(fold, PM_TRACE_TIME), fold->running, 0, (double)overhang, 0, 0);
        pm_track_leave(track, MAX(end, fold->now));
        g_array_set_size(ends, ends->len - 1);
    }
}

static void nest_intervals(PmTrack *track, const PmInterval *root)
{
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(int64_t));
    if (root)
        pm_track_enter(track, root->start, root->name);
    for (size_t i = 0; i < track->intervals->len && !track->piece->fault; i++) {
        const PmInterval *interval = &g_array_index(track->intervals, PmInterval, i);
        leave_until(track, ends, interval->start);
        pm_track_enter(track, interval->start, interval->name);
        g_array_append_val(ends, interval->end);
    }
    leave_until(track, ends, INT64_MAX);
    if (root)
        pm_track_leave(track, root->end);
}

/* Kernels call nothing, and those of one stream may overlap. */
static void add_leaves(PmTrack *track)
{
    for (size_t i = 0; i < track->intervals->len; i++) {
        const PmInterval *interval = &g_array_index(track->intervals, PmInterval, i);
        uint32_t node = pm_piece_node(track->piece, PM_NO_NODE, interval->name);
        charge(track, node, interval->start, interval->end);
        if (pm_piece_reads(track->piece, interval->start))
            pm_cell_set_put(sums_of(track->fold, PM_TRACE_TIME), node, 0, 0, 1, 0);
        const PmTraceName *name = pm_piece_name_at(track->piece, interval->name);
        if (track->piece->request->time.has_window && g_str_equal(name->group, PM_GROUP_COPY))
            pm_track_observe(track, interval->start, pm_phrase(PM_WHOLE_TIME_OF "%s", name->text),
                             (double)(interval->end - interval->start) / track->piece->ticks_per_second);
    }
}

/* Adds a call, unless it lies within the one before or reaches out of the part that is read. */
static void add_mark(GArray *marks, const PmTracePiece *piece, PmMark mark)
{
    if (pm_piece_reads(piece, mark.start) &&
        (!marks->len || mark.start >= g_array_index(marks, PmMark, marks->len - 1).end))
        g_array_append_vals(
            marks, &(PmMark){mark.start, pm_piece_clip(piece, mark.end) == mark.end ? mark.end : INT64_MAX},
            1);
}

static GArray *marks_of(PmTrack *track)
{
    PmTracePiece *piece = track->piece;
    GArray *marks = g_array_new(false, false, sizeof(PmMark));
    for (size_t i = 0; i < track->intervals->len; i++) {
        const PmInterval *interval = &g_array_index(track->intervals, PmInterval, i);
        if (pm_piece_name_marks(piece, interval->name))
            add_mark(marks, piece, (PmMark){interval->start, interval->end});
    }
    const GArray *steps = fold_of(track)->steps;
    uint32_t open_depth = 0;
    int64_t start = 0;
    for (size_t i = 0; i < steps->len; i++) {
        Step step = g_array_index(steps, Step, i);
        uint32_t depth = step.node == PM_NO_NODE ? 0 : g_array_index(piece->depths, uint32_t, step.node);
        bool is_call = step.starts_running && step.amount != 0 && depth;
        if (open_depth && step.starts_running && depth < open_depth + is_call) {
            add_mark(marks, piece, (PmMark){start, step.time});
            open_depth = 0;
        }
        if (!open_depth && is_call && pm_piece_name_marks(piece, pm_piece_node_at(piece, step.node)->name)) {
            open_depth = depth;
            start = step.time;
        }
    }
    return marks;
}

/* The track with the most marks gives the iterations of all. */
static void cut_at_iterations(PmTraceProcess *process, size_t parts)
{
    g_autoptr(GArray) most = g_array_new(false, false, sizeof(PmMark));
    for (size_t t = 0; t < process->tracks->len; t++) {
        g_autoptr(GArray) marks = marks_of(process->tracks->pdata[t]);
        if (marks->len > most->len)
            g_array_append_vals(g_array_set_size(most, 0), marks->data, marks->len);
    }
    pm_cuts_add_iterations(process->cuts, most, parts);
    process->is_cut = true;
}

void pm_process_fold(PmTraceProcess *process)
{
    PmInterval root = {INT64_MAX, INT64_MIN, 0, 0};
    PmTrack *first = NULL;
    for (size_t t = 0; t < process->tracks->len; t++) {
        PmTrack *track = process->tracks->pdata[t];
        sort_intervals(track->intervals);
        for (size_t i = 0; i < track->intervals->len; i++) {
            root.start = MIN(root.start, g_array_index(track->intervals, PmInterval, i).start);
            root.end = MAX(root.end, g_array_index(track->intervals, PmInterval, i).end);
        }
        if (track->device == PM_HOST_TRACK && track->intervals->len && (!first || track->key < first->key))
            first = track;
    }
    if (!process->tracks->len)
        return;
    const PmTimeRequest *time = &((PmTrack *)process->tracks->pdata[0])->piece->request->time;
    if (time->iterations)
        cut_at_iterations(process, time->slices);
    if (first)
        root.name = pm_piece_name(first->piece, PM_TRACE_ROOT, "");
    for (size_t t = 0; t < process->tracks->len; t++) {
        PmTrack *track = process->tracks->pdata[t];
        replay(track);
        if (track->device == PM_HOST_TRACK)
            nest_intervals(track, track == first ? &root : NULL);
        else
            add_leaves(track);
        if (track->fold->ran)
            g_array_append_vals(track->intervals, track->fold->ran->data, track->fold->ran->len);
    }
    const PmTracePiece *piece = ((PmTrack *)process->tracks->pdata[0])->piece;
    if (!first)
        root = (PmInterval){piece->first, piece->last, 0, 0};
    if (!piece->fault && piece->request->thread_extras)
        pm_process_measure_gpus(process, first, root, pm_piece_clip(piece, INT64_MIN),
                                pm_piece_clip(piece, INT64_MAX));
}

void pm_track_end_fold(PmTrack *track, GArray *amounts)
{
    Fold *fold = g_steal_pointer(&track->fold);
    if (!fold)
        return;
    for (uint32_t m = 0; amounts && m < fold->sums->len; m++) {
        const PmCellSet *nodes = sums_of(fold, m);
        for (size_t i = 0; i < nodes->count; i++) {
            const double *field = nodes->cells[i].field;
            PmTraceAmount amount = {nodes->events[i],   m, PM_NO_SLICE, field[PM_EXCLUSIVE], field[PM_CALLS],
                                    field[PM_INCLUSIVE]};
            g_array_append_val(amounts, amount);
        }
    }
    end_slice(fold);
    if (amounts)
        g_array_append_vals(amounts, fold->sliced->data, fold->sliced->len);
    g_array_unref(fold->steps);
    g_array_unref(fold->sums);
    g_array_unref(fold->sliced);
    g_clear_pointer(&fold->ran, g_array_unref);
    pm_cell_set_clear(&fold->in_slice);
    g_free(fold);
}
