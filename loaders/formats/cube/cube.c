/* CUBE4, the .cubex of Score-P and Scalasca. It stores a row for each call and a trial has one for each
 * thread, so the values are read a block of threads at a time. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/build/run_folder.h"
#include "loaders/formats/cube/data.h"
#include "loaders/loader.h"

enum {
    BLOCK_VALUES = 1 << 17,
    NARROWEST_BLOCK = 16,
};

/* The events that a call adds to. This is pm_call_tree_fold, worked out once for all threads. */
typedef struct {
    uint32_t routine, path; /* PM_NO_EVENT for none */
    bool is_recursive;
} Targets;

typedef struct {
    PmTrial *trial;
    const PmCubeAnchor *anchor;
    GPtrArray *data; /* by the trial's metrics; NULL for those that are not read */
    const PmCubeData *visits;
    const Targets *targets; /* by call */
    size_t *thread_of;      /* by location id */
    size_t width;           /* of a block */
    bool wants_child_visits;
    GError *fault;
} Reading;

typedef struct {
    PmCubeBlock block;
    double *visits, *child_visits;
    GPtrArray *writers;
} Worker;

static const PmCubeLocation *location_at(const PmCubeAnchor *anchor, size_t index)
{
    return &g_array_index(anchor->locations, PmCubeLocation, index);
}

static bool is_extreme(const PmCubeMetric *metric)
{
    return pm_word_index(metric->value_type, "MINDOUBLE|MAXDOUBLE") >= 0;
}

/* Returns the definition of each metric that it adds. One without members is 0 everywhere. */
static GPtrArray *add_metrics(PmTrial *trial, const PmCubeMembers *members, const PmCubeAnchor *anchor,
                              const PmRequest *request)
{
    GPtrArray *added = g_ptr_array_new();
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    bool has_time = false;
    for (size_t i = 0; i < anchor->metrics->len; i++) {
        PmCubeMetric *metric = &g_array_index(anchor->metrics, PmCubeMetric, i);
        bool stored =
            pm_cube_member(members, metric->id, "index") || pm_cube_member(members, metric->id, "data");
        if (metric->hidden || !(stored || strstr(metric->type, "DERIVED")))
            continue;
        if (pm_cube_is_readable(metric)) {
            g_ptr_array_add(added, metric);
            has_time |= strcmp(metric->name, "time") == 0;
        } else if (!is_extreme(metric) || request->all_metrics) { /* every run has min_time and max_time */
            g_ptr_array_add(skipped, (void *)metric->name);
        }
    }
    /* No part of the time, such as a wait state, may stand in for the whole. */
    for (size_t i = 0; i < added->len; i++) {
        const PmCubeMetric *metric = added->pdata[i];
        PmMetricKind kind =
            has_time && strcmp(metric->unit, "sec") == 0 ? PM_METRIC_OTHER_TIME : PM_METRIC_COUNTER;
        pm_trial_add_metric(trial, metric->name,
                            strcmp(metric->name, "time") == 0 ? PM_METRIC_WALL_TIME : kind);
    }
    g_autofree char *list = pm_join_some(skipped, 6);
    if (skipped->len)
        pm_note("left out the CUBE metrics that are derived or do not add up: %s", list);
    return added;
}

static bool open_data(Reading *reading, const PmCubeMembers *members, const PmRequest *request,
                      GError **error)
{
    PmTrial *trial = reading->trial;
    g_autoptr(GPtrArray) metrics = add_metrics(trial, members, reading->anchor, request);
    if (!metrics->len || !reading->anchor->calls->len)
        return pm_fail(error, "%s: holds no measurements; did the run end before it wrote them?",
                       trial->origin);
    size_t visits = 0;
    while (visits < metrics->len && strcmp(pm_trial_metric(trial, visits)->name, "visits") != 0)
        visits++;
    if (visits == metrics->len)
        trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    trial->metrics_are_sparse = visits == metrics->len;
    pm_trial_open_values(trial, request);
    g_ptr_array_set_size(reading->data, (int)metrics->len);
    for (size_t m = 0; m < metrics->len; m++)
        if ((m == visits || pm_trial_metric(trial, m)->values) &&
            !(reading->data->pdata[m] =
                  pm_cube_data_open(members, reading->anchor, metrics->pdata[m], error)))
            return false;
    reading->visits = visits < metrics->len ? reading->data->pdata[visits] : NULL;
    return true;
}

/* Returns false if a value is unusable. */
static bool fold_location(const Reading *reading, const Worker *worker, size_t column, PmCellSet *set)
{
    const PmCubeBlock block = worker->block;
    const double *all_visits = worker->visits, *child_visits = worker->child_visits;
    const Targets *targets = reading->targets, *end = targets + reading->anchor->calls->len;
    bool usable = true;
    for (size_t at = column; targets < end; targets++, at += block.stride) {
        double exclusive = block.exclusive[at], inclusive = block.inclusive[at], visits = all_visits[at];
        usable &= !isnan(exclusive + visits);
        if (targets->routine == PM_NO_EVENT || (visits == 0 && inclusive == 0 && exclusive == 0))
            continue;
        if (targets->path != PM_NO_EVENT)
            pm_cell_set_put(set, targets->path, exclusive, inclusive, visits, child_visits[at]);
        pm_cell_set_put(set, targets->routine, exclusive, targets->is_recursive ? 0 : inclusive, visits,
                        child_visits[at]);
    }
    return usable;
}

static void count_child_visits(const PmCubeAnchor *anchor, const Worker *worker)
{
    size_t stride = worker->block.stride;
    memset(worker->child_visits, 0, anchor->calls->len * stride * sizeof *worker->child_visits);
    for (size_t c = 0; c < anchor->calls->len; c++) {
        const PmCubeCall *call = pm_cube_call(anchor, c);
        if (call->node == PM_NO_NODE || call->parent == PM_NO_NODE || call->holds_tasks)
            continue;
#pragma omp simd
        for (size_t i = 0; i < worker->block.count; i++)
            worker->child_visits[call->parent * stride + i] += worker->visits[c * stride + i];
    }
}

static PmThread *thread_at(const Reading *reading, size_t id)
{
    return pm_trial_thread(reading->trial, reading->thread_of[id]);
}

static bool read_block(const Reading *reading, Worker *worker, size_t first, GError **error)
{
    PmCubeBlock *block = &worker->block;
    block->first = first;
    block->count = MIN(reading->width, reading->trial->threads->len - first);
    bool wanted = false;
    for (size_t i = 0; i < block->count; i++)
        wanted |= thread_at(reading, first + i)->state == PM_THREAD_KEPT;
    if (!wanted)
        return true;
    PmCubeBlock visits = *block;
    visits.exclusive = worker->visits;
    if (reading->visits && !pm_cube_data_read(reading->visits, &visits, error))
        return false;
    if (reading->wants_child_visits)
        count_child_visits(reading->anchor, worker);
    for (size_t m = 0; m < worker->writers->len; m++) {
        PmRowWriter *writer = worker->writers->pdata[m];
        if (!writer)
            continue;
        if (!pm_cube_data_read(reading->data->pdata[m], block, error))
            return false;
        for (size_t i = 0; i < block->count; i++) {
            PmThread *thread = thread_at(reading, first + i);
            if (thread->state == PM_THREAD_KEPT && !fold_location(reading, worker, i, &writer->row))
                thread->state = PM_THREAD_DAMAGED;
            if (thread->state != PM_THREAD_KEPT)
                pm_row_writer_discard(writer);
            pm_row_writer_commit(writer, reading->thread_of[first + i]);
        }
        pm_row_writer_end_batch(writer, first);
    }
    return true;
}

static void read_blocks(Reading *reading)
{
    size_t threads = reading->trial->threads->len, calls = reading->anchor->calls->len;
    reading->width = MIN(threads, CLAMP(BLOCK_VALUES / calls, NARROWEST_BLOCK, PM_CUBE_WIDEST_BLOCK));
    /* Odd, so that a thread's values do not compete for the same lines of the cache. */
    size_t stride = reading->width | 1;
#pragma omp parallel num_threads(pm_workers()) if (threads > reading->width)
    {
        g_autofree double *space = g_new0(double, 4 * calls * stride);
        g_autoptr(GPtrArray) writers = pm_trial_writers(reading->trial);
        Worker worker = {.block = {.stride = stride, .exclusive = space, .inclusive = space + calls * stride},
                         .visits = space + 2 * calls * stride,
                         .child_visits = space + 3 * calls * stride,
                         .writers = writers};
#pragma omp for schedule(dynamic) nowait
        for (size_t first = 0; first < threads; first += reading->width) {
            g_autoptr(GError) fault = NULL;
            if (read_block(reading, &worker, first, &fault))
                continue;
#pragma omp critical(cube_fault)
            if (!reading->fault)
                reading->fault = g_steal_pointer(&fault);
        }
    }
}

static bool read_values(Reading *reading, const PmRequest *request, GError **error)
{
    PmTrial *trial = reading->trial;
    g_autofree size_t *thread_of = g_new(size_t, trial->threads->len);
    for (size_t i = 0; i < trial->threads->len; i++)
        thread_of[location_at(reading->anchor, i)->id] = i;
    const PmCubeAnchor *anchor = reading->anchor;
    g_autofree Targets *targets = g_new(Targets, anchor->calls->len);
    for (size_t c = 0; c < anchor->calls->len; c++) {
        uint32_t node = pm_cube_call(anchor, c)->node;
        targets[c] = node == PM_NO_NODE ? (Targets){PM_NO_EVENT, PM_NO_EVENT, false}
                                        : (Targets){pm_call_tree_routine(anchor->tree, node),
                                                    pm_call_tree_path(anchor->tree, node),
                                                    pm_call_tree_is_recursive(anchor->tree, node)};
    }
    reading->thread_of = thread_of;
    reading->targets = targets;
    reading->wants_child_visits = (request->by_thread | request->summed) & PM_FIELD(PM_CHILD_CALLS);
    pm_trial_allow_spilling(trial, request);
    read_blocks(reading);
    if (reading->fault) {
        g_propagate_error(error, reading->fault);
        return false;
    }
    for (size_t i = 0; !request->skip_damaged && i < trial->threads->len; i++) {
        const PmThread *thread = pm_trial_thread(trial, i);
        if (thread->state == PM_THREAD_DAMAGED)
            return pm_fail(error,
                           "%s: rank %d, thread %d: a value is not a finite number of a plausible size "
                           "(--skip-damaged goes on without that thread)",
                           trial->origin, thread->rank, thread->thread);
    }
    return true;
}

/* A fact of a process or a node goes to each of its threads, unless the thread has its own. */
static void add_extras(PmTrial *trial, const PmCubeAnchor *anchor)
{
    for (unsigned owner = PM_CUBE_OWNERS; anchor->extras->len && owner-- > 0;) {
        g_autoptr(GHashTable) by_id = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        for (size_t i = 0; i < anchor->extras->len; i++) {
            const PmCubeExtra *extra = &g_array_index(anchor->extras, PmCubeExtra, i);
            if (extra->owner != owner)
                continue;
            if (!g_hash_table_contains(by_id, GINT_TO_POINTER(extra->id)))
                g_hash_table_insert(by_id, GINT_TO_POINTER(extra->id), pm_metadata_new());
            pm_metadata_put(g_hash_table_lookup(by_id, GINT_TO_POINTER(extra->id)), extra->pair);
        }
        for (size_t t = 0; t < trial->threads->len; t++) {
            const PmCubeLocation *location = location_at(anchor, t);
            const int ids[PM_CUBE_OWNERS] = {location->id, location->group, location->machine_part};
            const PmMetadata *pairs = g_hash_table_lookup(by_id, GINT_TO_POINTER(ids[owner]));
            for (size_t i = 0; pairs && i < pairs->len; i++)
                pm_metadata_put(pm_trial_extras(trial, pm_trial_thread(trial, t))->metadata,
                                pm_metadata_at(pairs, i));
        }
    }
}

static bool is_version_3(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, 512, &length);
    return *start == '<' && g_strstr_len(start, 512, "<cube version=\"3.");
}

static bool cube_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    if (is_version_3(source->stream))
        return pm_fail(error, "%s: is CUBE version 3, and perfmine reads 4.x; convert it with cube3to4",
                       source->path);
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    g_autoptr(PmCubeMembers) members = pm_cube_members_list(source->stream, source->path, error);
    g_autoptr(PmCubeAnchor) anchor =
        members ? pm_cube_anchor_read(members, trial->metadata, trial->events, request->thread_extras, error)
                : NULL;
    g_autoptr(GPtrArray) data = g_ptr_array_new_with_free_func((GDestroyNotify)pm_cube_data_free);
    Reading reading = {.trial = trial, .anchor = anchor, .data = data};
    if (!anchor || !pm_call_tree_finish(anchor->tree, source->path, error) ||
        !open_data(&reading, members, request, error))
        return false;
    for (size_t i = 0; i < anchor->locations->len; i++)
        g_array_append_vals(trial->threads, &location_at(anchor, i)->thread, 1);
    if (!pm_trial_order_threads(trial, request, error) ||
        (trial->threads->len && !read_values(&reading, request, error)))
        return false;
    add_extras(trial, anchor);
    if (strcmp(source->path, "standard input") != 0)
        pm_add_folder_parameters(trial->metadata, source->path);
    if (g_strcmp0(pm_metadata_get(trial->metadata, "CLUSTERING"), "ON") == 0)
        pm_warn("%s: Score-P merged similar iterations into clusters, which are read as they are stored",
                source->path);
    return pm_trial_finish(trial, request, error);
}

static PmMatch cube_probe(PmStream *stream)
{
    if (pm_cube_members_probe(stream))
        return PM_MATCH_CERTAIN;
    return is_version_3(stream) ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
}

const PmLoader pm_loader_cube = {
    .name = "cube",
    .summary = "the .cubex of Score-P and Scalasca",
    .probe = cube_probe,
    .suffix = ".cubex",
    .load = cube_load,
};
