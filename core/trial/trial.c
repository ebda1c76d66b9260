#include "core/trial/trial.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/trial/missing_ranks.h"

enum {
    LIST_BYTES_IN_MESSAGE = 200,
    FEWEST_THREADS_TO_SPILL = 1024,
};

static void free_extras(void *data)
{
    PmThreadExtras *extras = data;
    g_array_unref(extras->metadata);
    g_array_unref(extras->counters);
    g_free(extras);
}

PmTrial *pm_trial_new(const char *origin, const PmRequest *request)
{
    PmTrial *trial = g_new0(PmTrial, 1);
    trial->origin = g_strdup(origin);
    trial->detail = PM_DETAIL_THREADS;
    trial->side = request->side;
    trial->metadata = pm_metadata_new();
    trial->metrics = g_array_new(false, false, sizeof(PmMetric));
    trial->fields = PM_ALL_FIELDS;
    /* A thread without timers may show its work in samples. */
    trial->events = pm_events_new(request->kinds | PM_KIND_SAMPLE);
    trial->events->link_paths = request->links_paths;
    trial->threads = g_array_new(false, false, sizeof(PmThread));
    trial->damaged = g_array_new(false, false, sizeof(PmThread));
    trial->missing = g_array_new(false, false, sizeof(PmRange));
    trial->extras = g_ptr_array_new_with_free_func(free_extras);
    return trial;
}

PmTrial *pm_trial_new_like(const PmTrial *model, char *origin, PmMetadata *metadata)
{
    PmTrial *trial = g_new(PmTrial, 1);
    *trial = (PmTrial){.detail = model->detail,
                       .side = model->side,
                       .fields = model->fields,
                       .metadata = metadata,
                       .metrics = g_array_ref(model->metrics),
                       .events = model->events,
                       .threads = g_array_ref(model->threads),
                       .damaged = g_array_ref(model->damaged),
                       .missing = g_array_ref(model->missing),
                       .extras = g_ptr_array_ref(model->extras)};
    trial->origin = origin;
    trial->events->sharers++;
    return trial;
}

void pm_trial_free(PmTrial *trial)
{
    if (!trial)
        return;
    for (size_t i = 0; i < trial->metrics->len; i++)
        g_clear_pointer(&pm_trial_metric(trial, i)->values, pm_values_free);
    g_array_unref(trial->metrics);
    g_array_unref(trial->threads);
    g_array_unref(trial->damaged);
    g_array_unref(trial->missing);
    g_ptr_array_unref(trial->extras);
    g_array_unref(trial->metadata);
    g_clear_pointer(&trial->gpus, g_array_unref);
    g_clear_pointer(&trial->timeline, pm_timeline_free);
    pm_events_free(trial->events);
    g_free(trial->name);
    g_free(trial->origin);
    g_free(trial);
}

void pm_trial_add_metric(PmTrial *trial, const char *name, PmMetricKind kind)
{
    PmMetric metric = pm_metric_new(name, kind);
    g_array_append_val(trial->metrics, metric);
}

static PmMetric *find_by_name(const PmTrial *trial, const char *name)
{
    PmMetric *other_case = NULL;
    for (size_t i = 0; i < trial->metrics->len; i++) {
        PmMetric *metric = pm_trial_metric(trial, i);
        if (strcmp(metric->name, name) == 0)
            return metric;
        if (!other_case && g_ascii_strcasecmp(metric->name, name) == 0)
            other_case = metric;
    }
    return other_case;
}

static PmMetric *find_time(const PmTrial *trial)
{
    PmMetric *best = NULL;
    for (size_t i = 0; i < trial->metrics->len; i++) {
        PmMetric *metric = pm_trial_metric(trial, i);
        if (metric->kind < (best ? best->kind : PM_METRIC_COUNTER))
            best = metric;
    }
    return best;
}

PmMetric *pm_trial_gpu_time(const PmTrial *trial)
{
    for (size_t i = 0; trial->detail != PM_DETAIL_RUN_TIME && i < trial->metrics->len; i++) {
        PmMetric *metric = pm_trial_metric(trial, i);
        if (metric->kind != PM_METRIC_COUNTER && pm_has_word(metric->name, "gpu|gpuop|gker|cupti|rocm"))
            return metric;
    }
    return NULL;
}

PmMetric *pm_trial_find_metric(const PmTrial *trial, const char *typed, GError **error)
{
    bool is_time = !typed || g_ascii_strcasecmp(typed, "time") == 0;
    PmMetric *metric = is_time && trial->side == PM_SIDE_DEVICE ? pm_trial_gpu_time(trial) : NULL;
    if (!metric)
        metric = find_by_name(trial, typed ? typed : "time");
    if (!metric && is_time)
        metric = find_time(trial);
    if (!metric && !typed && trial->metrics->len == 1)
        metric = pm_trial_metric(trial, 0);
    if (metric || !error)
        return metric;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < trial->metrics->len; i++)
        g_ptr_array_add(names, (void *)pm_trial_metric(trial, i)->name);
    g_autofree char *choices = typed ? pm_suggest(typed, names) : pm_join_some(names, 16);
    if (typed)
        pm_fail(error, "%s: no metric '%s'; %s", trial->origin, typed, choices);
    else
        pm_fail(error, "%s: no time was measured; choose with --metric from %s", trial->origin, choices);
    return NULL;
}

PmThreadExtras *pm_trial_extras(PmTrial *trial, PmThread *thread)
{
    if (!thread->extras) {
        thread->extras = g_new(PmThreadExtras, 1);
        *thread->extras = (PmThreadExtras){pm_metadata_new(), g_array_new(false, false, sizeof(PmCounter))};
#pragma omp critical(thread_extras)
        g_ptr_array_add(trial->extras, thread->extras);
    }
    return thread->extras;
}

static void free_writer(void *writer)
{
    if (writer)
        pm_row_writer_free(writer);
}

GPtrArray *pm_trial_writers(const PmTrial *trial)
{
    GPtrArray *writers = g_ptr_array_new_with_free_func(free_writer);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        PmValues *values = pm_trial_metric(trial, m)->values;
        g_ptr_array_add(writers, values ? pm_row_writer_new(values) : NULL);
    }
    return writers;
}

void pm_trial_add_thread(PmTrial *trial, PmThread thread, const GPtrArray *writers, bool selected)
{
    g_array_append_val(trial->threads, thread);
    for (size_t m = 0; m < writers->len; m++) {
        PmRowWriter *writer = writers->pdata[m];
        if (!writer)
            continue;
        if (!selected || thread.state != PM_THREAD_KEPT)
            pm_row_writer_discard(writer);
        pm_row_writer_commit(writer, trial->threads->len - 1);
    }
}

static void rearrange_rows(PmValues *values, size_t before, const size_t *order, size_t count)
{
    g_array_set_size(values->rows, (unsigned)before);
    GArray *rows = g_array_sized_new(false, true, sizeof(PmRow), (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(rows, pm_values_row(values, order[i]), 1);
        *pm_values_row(values, order[i]) = (PmRow){0};
    }
    for (size_t i = 0; i < before; i++)
        pm_row_release(pm_values_row(values, i));
    g_array_unref(values->rows);
    values->rows = rows;
}

/* Keeps only the threads that `order` lists, in that order, and their rows. */
static void rearrange(PmTrial *trial, const size_t *order, size_t count)
{
    for (size_t m = 0; m < trial->metrics->len; m++)
        for (PmValues *values = pm_trial_metric(trial, m)->values; values; values = values->aside) {
            rearrange_rows(values, trial->threads->len, order, count);
            if (values->spilled)
                rearrange_rows(values->spilled, trial->threads->len, order, count);
        }
    g_autofree PmThread *threads = g_new(PmThread, count + 1);
    for (size_t i = 0; i < count; i++)
        threads[i] = *pm_trial_thread(trial, order[i]);
    g_array_append_vals(g_array_set_size(trial->threads, 0), threads, (unsigned)count);
}

static int by_thread_at(const void *a, const void *b, void *trial)
{
    return pm_thread_compare(pm_trial_thread(trial, *(const size_t *)a),
                             pm_trial_thread(trial, *(const size_t *)b));
}

static void sort_threads(PmTrial *trial)
{
    size_t count = trial->threads->len, sorted = 1;
    while (sorted < count &&
           pm_thread_compare(pm_trial_thread(trial, sorted - 1), pm_trial_thread(trial, sorted)) <= 0)
        sorted++;
    if (sorted >= count)
        return;
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, by_thread_at, trial);
    rearrange(trial, order, count);
}

static void number_across_contexts(PmTrial *trial)
{
    for (size_t first = 0, end = 0; first < trial->threads->len; first = end) {
        while (end < trial->threads->len &&
               pm_trial_thread(trial, end)->rank == pm_trial_thread(trial, first)->rank)
            end++;
        if (pm_trial_thread(trial, end - 1)->context == 0)
            continue;
        for (size_t i = first; i < end; i++) {
            pm_trial_thread(trial, i)->context = 0;
            pm_trial_thread(trial, i)->thread = (int)(i - first);
        }
    }
}

bool pm_trial_order_threads(PmTrial *trial, const PmRequest *request, GError **error)
{
    sort_threads(trial);
    for (size_t i = 1; i < trial->threads->len; i++) {
        const PmThread *thread = pm_trial_thread(trial, i);
        if (pm_thread_compare(thread - 1, thread) == 0)
            return pm_fail(error, "%s: rank %d, thread %d occurs twice; keep each run in a place of its own",
                           trial->origin, thread->rank, thread->thread);
    }
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            g_array_set_size(pm_trial_metric(trial, m)->values->rows, trial->threads->len);
    number_across_contexts(trial);
    if (!pm_trial_is_threaded(trial))
        trial->events->kinds_wanted = request->kinds;
    /* An odd step, so that a sample does not keep to one position within nodes. */
    size_t step = request->sample ? (trial->threads->len / request->sample) | 1 : 1;
    for (size_t i = 0, selected = 0; i < trial->threads->len; i++) {
        PmThread *thread = pm_trial_thread(trial, i);
        if (!pm_request_selects(request, thread) || selected++ % step)
            thread->state = PM_THREAD_UNSELECTED;
    }
    trial->ordered = true;
    return true;
}

void pm_trial_allow_spilling(PmTrial *trial, const PmRequest *request)
{
    for (size_t m = 0;
         request->may_spill && trial->threads->len >= FEWEST_THREADS_TO_SPILL && m < trial->metrics->len; m++)
        pm_values_spill(pm_trial_metric(trial, m)->values, trial->threads->len);
}

void pm_trial_set_resources(PmTrial *trial, PmResources resources)
{
    trial->cores = resources.cores;
    trial->ranks = resources.ranks;
    pm_metadata_set_number(trial->metadata, "cores", trial->cores);
    pm_metadata_set_number(trial->metadata, "ranks", (double)trial->ranks);
}

/* Returns how many of them count. */
static size_t find_missing_ranks(PmTrial *trial, const PmRequest *request)
{
    g_array_unref(trial->missing);
    trial->missing = pm_find_missing_ranks(trial->threads, trial->metadata);
    if (trial->missing->len) {
        g_autofree char *list = pm_ranges_format(trial->missing, LIST_BYTES_IN_MESSAGE);
        pm_warn("%s: ranks %s are missing; means and maxima are over the ranks that are there", trial->origin,
                list);
    }
    return pm_count_lost_ranks(trial->threads, trial->metadata, trial->missing, request->ranks,
                               trial->numbered_by_user);
}

static void list_gpus(PmTrial *trial)
{
    const PmMetric *own = pm_trial_gpu_time(trial),
                   *time = own ? own : pm_trial_metric(trial, trial->main_metric);
    if ((!own && !trial->counts.streams) || !time->values || !pm_metric_in_seconds(time))
        return;
    g_autoptr(GArray) threads = g_array_append_vals(g_array_new(false, false, sizeof(PmThread)),
                                                    trial->threads->data, trial->threads->len);
    if (own)
        pm_mark_launchers(threads, own->values);
    trial->gpus = pm_list_gpus(threads, time->values);
    if (!trial->gpus->len)
        g_clear_pointer(&trial->gpus, g_array_unref);
}

static void count_gpus(PmTrial *trial, const PmRequest *request)
{
    const PmMetric *time = pm_trial_gpu_time(trial);
    if (request->gpus && trial->metrics->len)
        list_gpus(trial);
    if (time && request->side == PM_SIDE_DEVICE)
        pm_mark_launchers(trial->threads, time->values);
    else if (time && request->side == PM_SIDE_HOST && !request->gpus && !trial->counts.streams &&
             time != pm_trial_metric(trial, trial->main_metric))
        pm_note("%s: showing the host; --side device shows the GPU", trial->origin);
    trial->counts.gpus = pm_count_gpus(trial->threads, trial->counts.used.ranks);
}

/* Returns the kind of thread that stays, which under PM_SIDE_ALL stands for all. */
static PmThreadKind keep_side(PmTrial *trial, const PmRequest *request)
{
    if (!trial->knows_helpers)
        pm_find_helpers(trial->threads, trial->events);
    PmThreadKind shown = request->side == PM_SIDE_DEVICE ? PM_THREAD_DEVICE : PM_THREAD_HOST;
    if (request->side == PM_SIDE_HOST && trial->metrics->len)
        shown = pm_default_kind(trial->threads, pm_trial_metric(trial, trial->main_metric)->values,
                                trial->share.spread);
    trial->counts = pm_count_threads(trial->threads, shown, find_missing_ranks(trial, request));
    if (pm_metadata_get(trial->metadata, PM_COUNTED_BY))
        trial->counts.used.cores = (double)trial->counts.used.ranks;
    count_gpus(trial, request);
    pm_trial_set_resources(trial, request->side == PM_SIDE_ALL ? trial->counts.present : trial->counts.used);
    if (trial->counts.hosts)
        pm_metadata_set_number(trial->metadata, "nodes", (double)trial->counts.hosts);
    if (request->side == PM_SIDE_HOST)
        pm_explain_side(trial->origin, &trial->counts, shown, request->gpus);
    for (size_t i = 0; i < trial->threads->len; i++) {
        PmThread *thread = pm_trial_thread(trial, i);
        trial->all_threads += thread->state != PM_THREAD_DAMAGED;
        if (request->side != PM_SIDE_ALL && thread->state == PM_THREAD_KEPT && thread->kind != shown)
            thread->state = PM_THREAD_UNSELECTED;
    }
    trial->is_of_gpus = shown == PM_THREAD_DEVICE;
    return shown;
}

static void end_writing(PmTrial *trial, PmThreadKind shown)
{
    for (size_t m = 0; m < trial->metrics->len; m++) {
        PmMetric *metric = pm_trial_metric(trial, m);
        if (metric->values && metric->values->only_signs)
            g_clear_pointer(&metric->values, pm_values_free);
        PmValues *values = metric->values;
        if (!values)
            continue;
        pm_values_detach(values, shown == PM_THREAD_HOST);
        if (values->sums || !values->summed)
            continue;
        pm_values_finish(values, pm_events_count(trial->events));
        if (trial->share.spread)
            pm_processes_sum(values->sums, pm_events_count(trial->events) * PM_FIELD_COUNT);
    }
}

static void list_damaged_threads(PmTrial *trial)
{
    GArray *damaged = trial->damaged;
    for (size_t i = 0; i < trial->threads->len; i++)
        if (pm_trial_thread(trial, i)->state == PM_THREAD_DAMAGED)
            g_array_append_vals(damaged, pm_trial_thread(trial, i), 1);
    if (!damaged->len)
        return;
    g_autofree char *list = pm_threads_format(&g_array_index(damaged, PmThread, 0), damaged->len,
                                              pm_trial_is_threaded(trial), G_MAXINT);
    pm_warn("%s: going on without %u damaged thread%s: ranks %s", trial->origin, damaged->len,
            pm_plural(damaged->len), list);
}

/* The input was read whole by every process, which now keeps the rows of an even share. */
static void keep_even_share(PmTrial *trial)
{
    trial->share = pm_row_range_even(trial->threads->len);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmValues *values = pm_trial_metric(trial, m)->values;
        for (size_t i = 0; values && i < values->rows->len; i++)
            if (i < trial->share.first || i >= trial->share.first + trial->share.count)
                pm_row_release(pm_values_row(values, i));
    }
}

static void join_timeline(PmTimeline *timeline, const GArray *streams, const GArray *gpus,
                          const uint32_t *gpu_of)
{
    unsigned kept = 0;
    for (size_t i = 0; i < timeline->cells->len; i++) {
        PmTimelineCell cell = g_array_index(timeline->cells, PmTimelineCell, i);
        const PmThread *stream = bsearch(&(PmThread){.rank = cell.rank, .thread = cell.thread}, streams->data,
                                         streams->len, sizeof *stream, pm_thread_compare);
        if (!stream)
            continue;
        cell.thread =
            g_array_index(gpus, PmThread, gpu_of[stream - &g_array_index(streams, PmThread, 0)]).thread;
        g_array_index(timeline->cells, PmTimelineCell, kept++) = cell;
    }
    g_array_set_size(timeline->cells, kept);
}

/* Every process then holds all rows. */
static void join_streams(PmTrial *trial, PmRowRange held)
{
    g_autofree uint32_t *gpu_of = g_new(uint32_t, trial->threads->len);
    g_autoptr(GArray) streams = trial->threads;
    trial->threads = pm_join_streams(streams, gpu_of);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmMetric *metric = pm_trial_metric(trial, m);
        if (metric->values)
            pm_join_stream_rows(metric->values, trial->events, gpu_of, trial->threads->len, held,
                                pm_metric_in_seconds(metric));
    }
    if (trial->timeline)
        join_timeline(trial->timeline, streams, trial->threads, gpu_of);
    pm_settle_gpu_events(trial->events);
}

bool pm_trial_check_limits(const PmTrial *trial, GError **error)
{
    const struct {
        size_t count;
        int most;
        const char *what;
    } limits[] = {
        {trial->threads->len, PM_MOST_THREADS, "threads"},
        {trial->metrics->len, PM_MOST_METRICS, "metrics"},
        {pm_events_count(trial->events), PM_MOST_EVENTS, "events and call paths"},
        {trial->events->name_bytes, PM_MOST_NAME_BYTES, "bytes in the names of its events and call paths"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].count > (size_t)limits[i].most)
            return pm_fail(error,
                           "%s: has more than %d %s, which is perfmine's limit; record less, or split it",
                           trial->origin, limits[i].most, limits[i].what);
    return true;
}

bool pm_trial_finish(PmTrial *trial, const PmRequest *request, GError **error)
{
    if (!trial->threads->len)
        return pm_fail(error, "%s: holds no threads; did the run end before it wrote its profile?",
                       trial->origin);
    if (!pm_trial_check_limits(trial, error) ||
        (!trial->ordered && !pm_trial_order_threads(trial, request, error)))
        return false;
    end_writing(trial, trial->detail == PM_DETAIL_THREADS ? keep_side(trial, request) : PM_THREAD_HOST);
    if (trial->detail == PM_DETAIL_STATISTICS && request->side == PM_SIDE_DEVICE && pm_trial_gpu_time(trial))
        trial->counts.gpus = MAX(trial->ranks, 1);
    list_damaged_threads(trial);

    g_autofree size_t *kept = g_new(size_t, trial->threads->len);
    size_t count = 0;
    PmRowRange read = trial->share, held = {.spread = true};
    for (size_t i = 0; i < trial->threads->len; i++) {
        if (pm_trial_thread(trial, i)->state != PM_THREAD_KEPT)
            continue;
        kept[count++] = i;
        held.first += i < read.first;
        held.count += i >= read.first && i < read.first + read.count;
    }
    if (!count && trial->damaged->len)
        return pm_fail(error, "%s: every thread is damaged; leave out --skip-damaged to see why",
                       trial->origin);
    if (count < trial->threads->len)
        rearrange(trial, kept, count);
    held.total = count;
    trial->share = read.spread ? held : pm_row_range_whole(count);

    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            g_array_set_size(pm_trial_metric(trial, m)->values->rows, (unsigned)count);
    if (trial->is_of_gpus && count)
        join_streams(trial, trial->share);
    if (trial->is_of_gpus || !read.spread)
        keep_even_share(trial);
    return true;
}

bool pm_trial_check_threads(const PmTrial *trial, GError **error)
{
    return trial->threads->len || trial->detail == PM_DETAIL_RUN_TIME ||
           pm_fail(error,
                   "%s: --ranks and --threads keep none of its %zu thread%s; 'perfmine matrix' lists them",
                   trial->origin, trial->all_threads, pm_plural(trial->all_threads));
}

bool pm_trial_has_counters(const PmTrial *trial)
{
    for (size_t i = 0; i < trial->threads->len; i++)
        if (pm_trial_thread(trial, i)->extras && pm_trial_thread(trial, i)->extras->counters->len)
            return true;
    return false;
}

bool pm_trial_is_threaded(const PmTrial *trial)
{
    for (size_t i = 0; i < trial->threads->len; i++)
        if (pm_trial_thread(trial, i)->thread != 0)
            return true;
    return false;
}
