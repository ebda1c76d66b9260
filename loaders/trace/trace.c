#include "loaders/trace/trace.h"

#include "core/parallel/processes.h"
#include "loaders/io/open.h"
#include "loaders/trace/cuts.h"
#include "loaders/trace/overlap.h"
#include "loaders/trace/summary.h"

typedef struct {
    int64_t first, last; /* with the epoch added */
    double ticks_per_second;
} Extent;

#define NO_EXTENT ((Extent){INT64_MAX, INT64_MIN, 1})

typedef struct {
    const PmRankFile *files; /* NULL for the source's own stream */
    size_t n_files;
    PmTracePiece *piece;
    Extent extent;
    unsigned clock;
    GVariant *summary;
    GError *error;
} Job;

static void drop_piece(Job *job)
{
    for (size_t p = 0; job->piece && p < job->piece->processes->len; p++) {
        const PmTraceProcess *process = job->piece->processes->pdata[p];
        for (size_t t = 0; t < process->tracks->len; t++)
            pm_track_end_fold(process->tracks->pdata[t], NULL);
    }
    g_clear_pointer(&job->piece, pm_piece_free);
}

static void clear_job(void *data)
{
    Job *job = data;
    drop_piece(job);
    g_clear_pointer(&job->summary, g_variant_unref);
    g_clear_error(&job->error);
}

static GArray *list_jobs(const GArray *files)
{
    GArray *jobs = g_array_new(false, true, sizeof(Job));
    g_array_set_clear_func(jobs, clear_job);
    for (size_t i = 0, count; files && i < files->len; i += count) {
        const PmRankFile *first = &g_array_index(files, PmRankFile, i);
        for (count = 1; i + count < files->len && first[count].rank == first->rank;)
            count++;
        g_array_append_vals(jobs, &(Job){.files = first, .n_files = count}, 1);
    }
    return files ? jobs : g_array_set_size(jobs, 1);
}

static bool check_piece(const PmTracePiece *piece, const char *path, GError **error)
{
    return !piece->fault || pm_fail(error, "%s: %s", path, piece->fault);
}

static bool read_stream(PmTraceReader read, PmTracePiece *piece, const PmSource *file, GError **error)
{
    size_t length;
    pm_stream_peek(file->stream, 1, &length);
    if (!length)
        return pm_stream_check(file->stream, error) &&
               pm_fail(error, "%s: is empty; did the run end before it was written?", file->path);
    bool ok = read(piece, file, error) && check_piece(piece, file->path, error);
    if (ok && pm_stream_forgive_cut(file->stream))
        pm_piece_warn(piece, "%s: " PM_TRACE_IS_CUT, file->path);
    return pm_stream_check(file->stream, error) && ok;
}

static void read_job(PmTraceReader read, Job *job, const PmSource *source)
{
    bool ok = job->files || read_stream(read, job->piece, source, &job->error);
    for (size_t i = 0; ok && i < job->n_files; i++) {
        g_autoptr(PmStream) stream = pm_stream_open(job->files[i].path, &job->error);
        ok = stream && read_stream(read, job->piece,
                                   &(PmSource){.path = job->files[i].path, .stream = stream}, &job->error);
    }
    PmTracePiece *piece = job->piece;
    if (piece->conclude)
        piece->conclude(piece);
    if (piece->epoch < 0 || !pm_trace_time_is_plausible(piece->epoch))
        piece->epoch = 0;
    PmTimeAxis axis = piece->axis ? *piece->axis : (PmTimeAxis){.first = piece->first, .last = piece->last};
    job->extent = ok && axis.first <= axis.last
                      ? (Extent){piece->epoch + axis.first, piece->epoch + axis.last, piece->ticks_per_second}
                      : NO_EXTENT;
    job->clock = piece->clock && job->extent.first <= job->extent.last ? g_str_hash(piece->clock) : 0;
}

/* A number in a name is a rank only if it tells the file from others. */
static void summarise_job(Job *job, const PmSource *source)
{
    const char *path = job->files ? job->files->path : source->path;
    if (!job->error) {
        job->summary = pm_piece_summarise(
            job->piece, path, job->piece->is_alone || !job->files ? PM_UNKNOWN_RANK : job->files->rank);
        check_piece(job->piece, path, &job->error);
    }
    drop_piece(job);
}

static Extent extent_of_all(const Job *jobs, size_t count)
{
    Extent *own = g_new(Extent, count + 1), whole = NO_EXTENT;
    for (size_t i = 0; i < count; i++)
        own[i] = jobs[i].extent;
    g_autofree Extent *all = pm_processes_join(own, count, sizeof *own, &count);
    for (size_t i = 0; i < count; i++)
        whole = (Extent){MIN(whole.first, all[i].first), MAX(whole.last, all[i].last),
                         MAX(whole.ticks_per_second, all[i].ticks_per_second)};
    return whole.first <= whole.last ? whole : (Extent){0, 0, 1};
}

static bool check_one_run(const Job *jobs, size_t count, const char *origin, GError **error)
{
    PmTraceSpan *spans = g_new(PmTraceSpan, count + 1);
    for (size_t i = 0; i < count; i++)
        spans[i] = (PmTraceSpan){jobs[i].extent.first, jobs[i].extent.last, jobs[i].clock};
    return pm_check_overlap(spans, count, origin, error);
}

static PmTimeline *timeline_of(Extent extent, const PmTimeRequest *request)
{
    double rate = extent.ticks_per_second;
    PmTimeAxis axis = pm_time_axis(request, 0, extent.last - extent.first, rate);
    PmTimeline *timeline = pm_timeline_new((double)axis.from / rate, (double)axis.to / rate);
    timeline->parts = request->iterations ? request->slices : 0;
    g_autoptr(GArray) cuts = g_array_new(false, false, sizeof(int64_t));
    pm_cuts_add_equal(cuts, axis.from, axis.to, request->iterations ? 0 : request->slices);
    g_array_append_val(cuts, axis.to);
    for (size_t i = 0; i + 1 < cuts->len; i++)
        pm_timeline_add_slice(timeline, i, (double)g_array_index(cuts, int64_t, i) / rate,
                              (double)g_array_index(cuts, int64_t, i + 1) / rate);
    return timeline;
}

/* Returns the first failure, unless the others can do without those pieces. */
static bool collect(Job *jobs, size_t count, const PmRequest *request, bool may_skip, GPtrArray *summaries,
                    GError **error)
{
    for (Job *job = jobs; job < jobs + count; job++) {
        if (job->error && !(may_skip && request->skip_damaged))
            return pm_fail(error, "%s%s", job->error->message,
                           may_skip ? " (--skip-damaged goes on without it)" : "");
        if (job->error) {
            job->piece = pm_piece_new(request, false);
            pm_piece_warn(job->piece, "skipped %s", job->error->message);
            g_clear_pointer(&job->summary, g_variant_unref);
            job->summary = pm_piece_summarise(job->piece, "", PM_UNKNOWN_RANK);
        }
        g_ptr_array_add(summaries, g_steal_pointer(&job->summary));
    }
    return true;
}

bool pm_trace_load(PmTraceReader read, const PmSource *source, const PmRequest *request, GPtrArray *trials,
                   GError **error)
{
    g_autoptr(GArray) all_jobs = list_jobs(source->rank_files);
    PmRowRange share = pm_row_range_even(all_jobs->len);
    Job *jobs = &g_array_index(all_jobs, Job, share.first);
    /* Otherwise a piece is folded at once, and memory holds the events of only a few. */
    bool needs_axis = pm_time_request_is_made(&request->time);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (share.count > 1)
    for (size_t i = 0; i < share.count; i++) {
        jobs[i].piece = pm_piece_new(request, all_jobs->len == 1);
        read_job(read, &jobs[i], source);
        if (!needs_axis)
            summarise_job(&jobs[i], source);
    }
    Extent extent = extent_of_all(jobs, share.count);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (needs_axis && share.count > 1)
    for (size_t i = 0; i < (needs_axis ? share.count : 0); i++) {
        PmTracePiece *piece = jobs[i].piece;
        pm_piece_set_extent(piece, extent.first - piece->epoch, extent.last - piece->epoch);
        if (!jobs[i].error && piece->fault)
            pm_fail(&jobs[i].error, "%s: its files count time from different origins; are they of one run?",
                    source->path);
        summarise_job(&jobs[i], source);
    }
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    if (!pm_processes_agree(collect(jobs, share.count, request, all_jobs->len > 1, summaries, error), error))
        return false;
    if (!request->one_run && !check_one_run(jobs, share.count, source->path, error))
        return false;
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    const PmTimeline *timeline = builder->trial->timeline = timeline_of(extent, &request->time);
    if (request->time.has_window && extent.first < extent.last &&
        timeline->whole.start == timeline->whole.end)
        return pm_fail(error, "%s: ends after %.6g s, so nothing lies in that part; change --between",
                       source->path, timeline->whole.end);
    return pm_summaries_build(pm_summaries_join(summaries), builder, error);
}
