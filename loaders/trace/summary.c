#include "loaders/trace/summary.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/trial_gather.h"
#include "loaders/trace/folding.h"

/* Texts are bytes, as they need not be UTF-8, and so are arrays of structures. */
#define PAIRS_TYPE "a(ayay)"
#define COUNTERS_TYPE "a(ayddddd)"
#define TRACK_TYPE "(ixbay" COUNTERS_TYPE "ay)"
#define PROCESS_TYPE "(xiayada" TRACK_TYPE ")"
#define SUMMARY_TYPE "(ay(bbbd)aay" PAIRS_TYPE PAIRS_TYPE "a(ayi)aya" PROCESS_TYPE ")"

enum {
    PATH,
    FLAGS,
    REMARKS,
    METADATA,
    NAMES,
    METRICS,
    NODES,
    PROCESSES
};

static GVariant *bytes_of(const GArray *array, size_t item_size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, array->data, array->len * item_size, 1);
}

static GArray *array_of(GVariant *bytes, size_t item_size)
{
    return g_array_append_vals(g_array_new(false, false, (unsigned)item_size), g_variant_get_data(bytes),
                               (unsigned)(g_variant_get_size(bytes) / item_size));
}

static GVariant *summarise_track(PmTrack *track)
{
    g_autoptr(GArray) amounts = g_array_new(false, true, sizeof(PmTraceAmount));
    pm_track_end_fold(track, amounts);
    GVariantBuilder counters;
    g_variant_builder_init(&counters, G_VARIANT_TYPE(COUNTERS_TYPE));
    for (size_t i = 0; i < track->counters->len; i++) {
        const PmCounter *counter = &g_array_index(track->counters, PmCounter, i);
        g_variant_builder_add(&counters, "(^ayddddd)", counter->name, counter->count, counter->min,
                              counter->max, counter->mean, counter->sum_of_squares);
    }
    return g_variant_new("(ixb^ay" COUNTERS_TYPE "@ay)", track->device, (gint64)track->key, track->is_damaged,
                         track->label ? track->label : "", &counters,
                         bytes_of(amounts, sizeof(PmTraceAmount)));
}

/* Where its iterations start and the last one ends, in seconds from the first event. */
static GVariant *summarise_iterations(const PmTracePiece *piece, const GArray *cuts)
{
    g_autoptr(GArray) seconds = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; piece->request->time.iterations && piece->axis && i < cuts->len;
         i += piece->request->time.slices) {
        double cut = (double)(g_array_index(cuts, int64_t, i) - piece->axis->first) / piece->ticks_per_second;
        g_array_append_val(seconds, cut);
    }
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, seconds->data, seconds->len, sizeof(double));
}

static GVariant *summarise_processes(const PmTracePiece *piece, int rank)
{
    GVariantBuilder processes, tracks;
    g_variant_builder_init(&processes, G_VARIANT_TYPE("a" PROCESS_TYPE));
    for (size_t p = 0; p < piece->processes->len; p++) {
        PmTraceProcess *process = piece->processes->pdata[p];
        pm_process_fold(process);
        g_variant_builder_init(&tracks, G_VARIANT_TYPE("a" TRACK_TYPE));
        for (size_t t = 0; t < process->tracks->len; t++)
            g_variant_builder_add_value(&tracks, summarise_track(process->tracks->pdata[t]));
        g_variant_builder_add(
            &processes, "(xi^ay@ada" TRACK_TYPE ")", (gint64)process->key,
            process->rank == PM_UNKNOWN_RANK && piece->processes->len == 1 ? rank : process->rank,
            process->host ? process->host : "", summarise_iterations(piece, process->cuts), &tracks);
    }
    return g_variant_builder_end(&processes);
}

GVariant *pm_piece_summarise(PmTracePiece *piece, const char *path, int rank)
{
    /* Folding adds names and nodes. */
    GVariant *processes = summarise_processes(piece, rank);
    GVariantBuilder metadata, names, metrics;
    g_variant_builder_init(&metadata, G_VARIANT_TYPE(PAIRS_TYPE));
    for (size_t i = 0; i < piece->metadata->len; i++)
        g_variant_builder_add(&metadata, "(^ay^ay)", pm_metadata_at(piece->metadata, i).key,
                              pm_metadata_at(piece->metadata, i).value);
    g_variant_builder_init(&names, G_VARIANT_TYPE(PAIRS_TYPE));
    for (uint32_t i = 0; i < piece->names->len; i++)
        g_variant_builder_add(&names, "(^ay^ay)", pm_piece_name_at(piece, i)->text,
                              pm_piece_name_at(piece, i)->group);
    g_variant_builder_init(&metrics, G_VARIANT_TYPE("a(ayi)"));
    for (size_t i = 0; i < piece->metrics->len; i++)
        g_variant_builder_add(&metrics, "(^ayi)", g_array_index(piece->metrics, PmTraceMetric, i).name,
                              g_array_index(piece->metrics, PmTraceMetric, i).kind);
    return g_variant_ref_sink(g_variant_new(
        "(^ay(bbbd)@aay" PAIRS_TYPE PAIRS_TYPE "a(ayi)@ay@a" PROCESS_TYPE ")", path, piece->lacks_times,
        piece->lacks_calls, piece->is_sampled, piece->ticks_per_second,
        g_variant_new_bytestring_array((const char *const *)piece->remarks->pdata, piece->remarks->len),
        &metadata, &names, &metrics, bytes_of(piece->nodes, sizeof(PmTraceNode)), processes));
}

GPtrArray *pm_summaries_join(GPtrArray *summaries)
{
    pm_gather_variants(summaries, SUMMARY_TYPE);
    return summaries;
}

/* What a piece's numbers stand for in the trial. */
typedef struct {
    const char *path;
    uint32_t *nodes, *events, *metrics; /* `events` is by name */
    double ticks_per_second;
} Numbering;

typedef struct {
    int rank, device;
    int64_t key, process;
    size_t piece;
    gboolean is_damaged;
    const char *host; /* interned */
    GVariant *track, *cuts;
    uint32_t first_iteration; /* its rank has had the earlier ones in other pieces */
} Placed;

static void clear_numbering(void *data)
{
    Numbering *numbering = data;
    g_free(numbering->nodes);
    g_free(numbering->events);
    g_free(numbering->metrics);
}

static void clear_placed(void *placed)
{
    g_variant_unref(((Placed *)placed)->track);
    g_variant_unref(((Placed *)placed)->cuts);
}

static void describe(GVariant *summary, PmTrialBuilder *builder)
{
    gboolean lacks_times, lacks_calls, is_sampled;
    g_variant_get_child(summary, FLAGS, "(bbbd)", &lacks_times, &lacks_calls, &is_sampled, NULL);
    if (lacks_times)
        g_clear_pointer(&builder->trial->timeline, pm_timeline_free);
    if (lacks_calls)
        builder->trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    if (is_sampled)
        pm_call_tree_set_sampled(builder->tree);
    g_autofree const char **remarks = NULL;
    g_variant_get_child(summary, REMARKS, "^a&ay", &remarks);
    for (const char **remark = remarks; *remark; remark++)
        (**remark == 'w' ? pm_warn : pm_note)("%s", *remark + 1);
    g_autoptr(GVariantIter) pairs = NULL;
    g_variant_get_child(summary, METADATA, PAIRS_TYPE, &pairs);
    for (const char *key, *value; g_variant_iter_next(pairs, "(^&ay^&ay)", &key, &value);)
        pm_builder_describe(builder, key, value);
}

static Numbering number(GVariant *summary, PmTrialBuilder *builder)
{
    g_autoptr(GVariant) names = g_variant_get_child_value(summary, NAMES),
                        metrics = g_variant_get_child_value(summary, METRICS),
                        bytes = g_variant_get_child_value(summary, NODES);
    g_autoptr(GArray) nodes = array_of(bytes, sizeof(PmTraceNode));
    Numbering numbering = {NULL, g_new(uint32_t, nodes->len + 1),
                           g_new0(uint32_t, g_variant_n_children(names) + 1),
                           g_new(uint32_t, g_variant_n_children(metrics)), 0};
    g_variant_get_child(summary, FLAGS, "(bbbd)", NULL, NULL, NULL, &numbering.ticks_per_second);
    g_variant_get_child(summary, PATH, "^&ay", &numbering.path);
    const char *name, *group;
    for (size_t m = 0; m < g_variant_n_children(metrics); m++) {
        int kind;
        g_variant_get_child(metrics, m, "(^&ayi)", &name, &kind);
        numbering.metrics[m] = pm_builder_metric(builder, name, (PmMetricKind)kind,
                                                 kind == PM_METRIC_COUNTER ? 1 : numbering.ticks_per_second);
    }
    for (size_t i = 0; i < nodes->len; i++) {
        PmTraceNode node = g_array_index(nodes, PmTraceNode, i);
        g_variant_get_child(names, node.name, "(^&ay^&ay)", &name, &group);
        numbering.nodes[i] = pm_call_tree_child(
            builder->tree, node.parent == PM_NO_NODE ? PM_NO_NODE : numbering.nodes[node.parent], name,
            group);
        numbering.events[node.name] = pm_call_tree_routine(builder->tree, numbering.nodes[i]);
    }
    return numbering;
}

static void list_tracks(GVariant *summary, size_t piece, GArray *tracks)
{
    g_autoptr(GVariantIter) processes = NULL;
    g_variant_get_child(summary, PROCESSES, "a" PROCESS_TYPE, &processes);
    Placed placed = {.piece = piece};
    const char *host;
    for (GVariantIter *own; g_variant_iter_next(processes, "(xi^&ay@ada" TRACK_TYPE ")", &placed.process,
                                                &placed.rank, &host, &placed.cuts, &own);
         g_variant_iter_free(own), g_variant_unref(placed.cuts)) {
        placed.host = *host ? pm_intern(host) : NULL;
        while ((placed.track = g_variant_iter_next_value(own))) {
            g_variant_get(placed.track, "(ixb***)", &placed.device, &placed.key, &placed.is_damaged, NULL,
                          NULL, NULL);
            g_variant_ref(placed.cuts);
            g_array_append_val(tracks, placed);
        }
    }
}

#define ORDER(field) ((left->field > right->field) - (left->field < right->field))

static int by_process(const void *a, const void *b)
{
    const Placed *left = a, *right = b;
    return ORDER(piece) ? ORDER(piece) : ORDER(process);
}

static int by_thread(const void *a, const void *b)
{
    const Placed *left = a, *right = b;
    return ORDER(rank) ? ORDER(rank) : ORDER(device) ? ORDER(device) : ORDER(key);
}

static void settle_ranks(GArray *tracks)
{
    Placed *placed = (Placed *)(void *)tracks->data;
    bool all_known = true;
    for (size_t i = 0; i < tracks->len; i++)
        all_known &= placed[i].rank != PM_UNKNOWN_RANK;
    g_array_sort(tracks, by_process);
    for (size_t i = 0; !all_known && i < tracks->len; i++)
        placed[i].rank = i ? placed[i - 1].rank + (by_process(&placed[i - 1], &placed[i]) != 0) : 0;
}

/* The tracks are in the order of their processes. */
static void add_iterations(GArray *tracks, const GArray *ranks, PmTimeline *timeline)
{
    g_autoptr(GHashTable) so_far = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < tracks->len; i++) {
        Placed *placed = &g_array_index(tracks, Placed, i);
        if (i && by_process(placed - 1, placed) == 0) {
            placed->first_iteration = placed[-1].first_iteration;
            continue;
        }
        uint32_t next = placed->first_iteration =
            GPOINTER_TO_UINT(g_hash_table_lookup(so_far, GINT_TO_POINTER(placed->rank)));
        size_t count;
        const double *cuts = g_variant_get_fixed_array(placed->cuts, &count, sizeof *cuts);
        for (size_t k = 0; k + 1 < count && pm_ranges_contain(ranks, placed->rank); k++)
            pm_timeline_add_slice(timeline, next++, cuts[k], cuts[k + 1]);
        g_hash_table_insert(so_far, GINT_TO_POINTER(placed->rank), GUINT_TO_POINTER(next));
    }
}

static void add_extras(PmTrialBuilder *builder, PmBuilderThread *thread, GVariant *track)
{
    PmThreadExtras *extras = pm_builder_extras(builder, thread);
    if (!extras)
        return;
    const char *label;
    g_autoptr(GVariantIter) counters = NULL;
    g_variant_get(track, "(ixb^&ay" COUNTERS_TYPE "*)", NULL, NULL, NULL, &label, &counters, NULL);
    if (*label)
        pm_metadata_set(extras->metadata, "Location", label);
    for (PmCounter counter;
         g_variant_iter_next(counters, "(^&ayddddd)", &counter.name, &counter.count, &counter.min,
                             &counter.max, &counter.mean, &counter.sum_of_squares);) {
        counter.name = pm_counter_name(counter.name);
        g_array_append_val(extras->counters, counter);
    }
}

static void add_amounts(PmTrialBuilder *builder, PmBuilderThread *thread, const Placed *placed,
                        const Numbering *numbering)
{
    g_autoptr(GVariant) bytes =
        g_variant_get_child_value(placed->track, g_variant_n_children(placed->track) - 1);
    g_autoptr(GArray) amounts = array_of(bytes, sizeof(PmTraceAmount));
    const PmTrial *trial = builder->trial;
    for (size_t i = 0; i < amounts->len; i++) {
        PmTraceAmount amount = g_array_index(amounts, PmTraceAmount, i);
        if (amount.slice != PM_NO_SLICE) {
            uint32_t parts = trial->timeline && trial->timeline->parts ? (uint32_t)trial->timeline->parts : 1;
            PmTimelineCell cell = {placed->first_iteration + amount.slice / parts,
                                   numbering->events[amount.node],
                                   thread->id.rank,
                                   thread->id.thread,
                                   (uint16_t)(amount.slice % parts),
                                   placed->device != PM_HOST_TRACK,
                                   amount.exclusive / numbering->ticks_per_second};
            /* The streams of a GPU become one thread, and cannot be told apart later. */
            if (trial->timeline && pm_ranges_contain(builder->request->threads, cell.thread))
                g_array_append_val(trial->timeline->cells, cell);
            continue;
        }
        uint32_t node = numbering->nodes[amount.node];
        pm_builder_add(thread, numbering->metrics[amount.metric], node,
                       (PmCell){{amount.exclusive, -amount.overhang, amount.calls}});
        /* Every metric has the calls. */
        for (uint32_t m = 1; amount.metric == PM_TRACE_TIME && m < trial->metrics->len; m++)
            pm_builder_add(thread, m, node, (PmCell){{0, 0, amount.calls}});
    }
}

/* The inclusive fields come with what is to be taken off their sums. */
static void add_up(const PmCallTree *tree, PmCellSet *nodes)
{
    size_t count = nodes->count;
    g_autofree double *corrections = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        corrections[i] = nodes->cells[i].field[PM_INCLUSIVE];
    pm_call_tree_add_up(tree, nodes);
    for (size_t i = 0; i < count; i++)
        nodes->cells[i].field[PM_INCLUSIVE] += corrections[i];
}

/* Each rank has a GPU, and the threads of the host are no team of workers. */
static bool only_drives_gpus(const PmEvents *events, const GArray *tracks)
{
    for (size_t e = 0; e < pm_events_count(events); e++)
        if (pm_event_in_group(pm_events_at(events, e), "OPENMP") ||
            pm_event_in_group(pm_events_at(events, e), "PTHREAD"))
            return false;
    const Placed *placed = (const Placed *)(void *)tracks->data;
    bool has_gpu = false;
    for (size_t i = 0; i < tracks->len; i++) {
        bool is_last = i + 1 == tracks->len || placed[i + 1].rank != placed[i].rank;
        if (is_last && placed[i].device == PM_HOST_TRACK && !placed[i].is_damaged)
            return false;
        has_gpu |= placed[i].device != PM_HOST_TRACK;
    }
    return has_gpu;
}

bool pm_summaries_build(const GPtrArray *summaries, PmTrialBuilder *builder, GError **error)
{
    g_autoptr(GArray) numberings = g_array_new(false, false, sizeof(Numbering)),
                      tracks = g_array_new(false, false, sizeof(Placed));
    g_array_set_clear_func(numberings, clear_numbering);
    g_array_set_clear_func(tracks, clear_placed);
    for (size_t i = 0; i < summaries->len; i++) {
        describe(summaries->pdata[i], builder);
        Numbering numbering = number(summaries->pdata[i], builder);
        g_array_append_val(numberings, numbering);
        list_tracks(summaries->pdata[i], i, tracks);
    }
    if (!tracks->len)
        return pm_fail(error, "%s: holds no timed events; was the run too short, or nothing traced?",
                       builder->trial->origin);
    settle_ranks(tracks);
    if (builder->trial->timeline)
        add_iterations(tracks, builder->request->ranks, builder->trial->timeline);
    g_array_sort(tracks, by_thread);
    PmBuilderThread *thread = NULL;
    for (size_t i = 0; i < tracks->len; i++) {
        const Placed *placed = &g_array_index(tracks, Placed, i),
                     *before = thread && thread->id.rank == placed->rank ? placed - 1 : NULL;
        const Numbering *numbering = &g_array_index(numberings, Numbering, placed->piece);
        /* One process may have written several files in turn. */
        if (before && before->process != placed->process && !builder->request->one_run)
            return pm_fail(error,
                           "%s and %s: are both rank %d, but of different processes; give each run a folder, "
                           "or join them with --one-run",
                           g_array_index(numberings, Numbering, before->piece).path, numbering->path,
                           placed->rank);
        if (!before || by_thread(before, placed) != 0) {
            thread = pm_builder_add_thread(builder, placed->rank, before ? thread->id.thread + 1 : 0);
            thread->id.kind = placed->device == PM_HOST_TRACK ? PM_THREAD_HOST : PM_THREAD_DEVICE;
            thread->id.device = MAX(placed->device, 0);
            thread->id.host = placed->host;
            thread->id.state = placed->is_damaged ? PM_THREAD_DAMAGED : PM_THREAD_KEPT;
        }
        add_extras(builder, thread, placed->track);
        add_amounts(builder, thread, placed, numbering);
    }
    if (only_drives_gpus(builder->trial->events, tracks))
        pm_metadata_set(builder->trial->metadata, PM_COUNTED_BY, "GPUs");
    return pm_builder_finish(builder, add_up, error);
}
