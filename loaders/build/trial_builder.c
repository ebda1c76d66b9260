#include "loaders/build/trial_builder.h"

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/numbering.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/parallel/processes.h"
#include "core/trial/trial_gather.h"

enum {
    UNNUMBERED = -1,
    MOST_METADATA_KEYS = 1000, /* they are searched one by one */
};

typedef struct {
    uint32_t metric, node;
    PmCell cell;
} Sum;

static void free_thread(void *data)
{
    PmBuilderThread *thread = data;
    if (thread)
        g_clear_pointer(&thread->sums, g_array_unref);
    g_free(thread);
}

static PmTrialBuilder *new_builder(const PmSource *source, const PmRequest *request,
                                   const PmTrialBuilder *whole)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    PmTrialBuilder *builder = g_new(PmTrialBuilder, 1);
    *builder = (PmTrialBuilder){.source = source,
                                .request = request,
                                .trial = trial,
                                .tree = whole ? pm_call_tree_branch(whole->tree, trial->events)
                                              : pm_call_tree_new(trial->events),
                                .is_part = whole != NULL,
                                .divisors = g_array_new(false, false, sizeof(double)),
                                .threads = g_ptr_array_new_with_free_func(free_thread),
                                .by_key = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return builder;
}

PmTrialBuilder *pm_builder_new(const PmSource *source, const PmRequest *request, GPtrArray *trials)
{
    PmTrialBuilder *builder = new_builder(source, request, NULL);
    g_ptr_array_add(trials, builder->trial);
    return builder;
}

void pm_builder_free(PmTrialBuilder *builder)
{
    pm_call_tree_free(builder->tree);
    if (builder->is_part)
        pm_trial_free(builder->trial);
    pm_numbering_clear(&builder->metric_numbers);
    g_array_unref(builder->divisors);
    g_hash_table_unref(builder->by_key);
    g_ptr_array_unref(builder->threads);
    g_free(builder);
}

void pm_builder_describe(PmTrialBuilder *builder, const char *key, const char *value)
{
    PmMetadata *metadata = builder->trial->metadata;
    if (metadata->len >= MOST_METADATA_KEYS)
        pm_warn("%s: only the first %d keys of its header are kept", builder->trial->origin,
                MOST_METADATA_KEYS);
    else if (value && *value && !pm_metadata_get(metadata, key))
        pm_metadata_set(metadata, key, value);
}

uint32_t pm_builder_metric(PmTrialBuilder *builder, const char *name, PmMetricKind kind, double divisor)
{
    uint32_t number = pm_numbering_add(&builder->metric_numbers, name, strlen(name));
    if (number == builder->divisors->len) {
        pm_trial_add_metric(builder->trial, name, kind);
        g_array_append_val(builder->divisors, divisor);
    }
    return number;
}

PmBuilderThread *pm_builder_add_thread(PmTrialBuilder *builder, int rank, int number)
{
    PmBuilderThread *thread = g_new(PmBuilderThread, 1);
    *thread = (PmBuilderThread){.id = {.rank = rank, .thread = number},
                                .key = number,
                                .n_apart = builder->keeps_repeats ? G_MAXINT : 0};
    if (pm_ranges_contain(builder->request->ranks, rank))
        thread->sums = g_array_new(false, false, sizeof(Sum));
    g_ptr_array_add(builder->threads, thread);
    return thread;
}

PmBuilderThread *pm_builder_thread_by_key(PmTrialBuilder *builder, int64_t key)
{
    PmBuilderThread *thread = g_hash_table_lookup(builder->by_key, &key);
    if (!thread) {
        thread = pm_builder_add_thread(builder, builder->rank, UNNUMBERED);
        thread->key = key;
        g_hash_table_insert(builder->by_key, &thread->key, thread);
    }
    return thread;
}

PmThreadExtras *pm_builder_extras(PmTrialBuilder *builder, PmBuilderThread *thread)
{
    return builder->request->thread_extras ? pm_trial_extras(builder->trial, &thread->id) : NULL;
}

static int by_metric_and_node(const void *a, const void *b)
{
    const Sum *left = a, *right = b;
    uint64_t first = (uint64_t)left->metric << 32 | left->node;
    uint64_t second = (uint64_t)right->metric << 32 | right->node;
    return (first > second) - (first < second);
}

static bool are_ascending(const GArray *sums)
{
    for (size_t i = 1; i < sums->len; i++)
        if (by_metric_and_node(&g_array_index(sums, Sum, i - 1), &g_array_index(sums, Sum, i)) >= 0)
            return false;
    return true;
}

/* Values are added in the order in which they came, so it does not matter when this is done. */
static void join_equal_sums(PmBuilderThread *thread)
{
    Sum *sums = (Sum *)(void *)thread->sums->data;
    g_auto(PmNumbering) seen = {0};
    unsigned count = are_ascending(thread->sums) ? 0 : thread->sums->len;
    for (unsigned i = 0; i < count; i++) {
        uint32_t before = seen.count, place = pm_numbering_add(&seen, &sums[i], offsetof(Sum, cell));
        if (place == before)
            sums[place] = sums[i];
        for (PmField field = 0; place < before && field < PM_FIELD_COUNT; field++)
            sums[place].cell.field[field] += sums[i].cell.field[field];
    }
    thread->n_apart = g_array_set_size(thread->sums, count ? seen.count : thread->sums->len)->len;
}

void pm_builder_add(PmBuilderThread *thread, uint32_t metric, uint32_t node, PmCell cell)
{
    if (!thread->sums)
        return;
    g_array_append_vals(thread->sums, &(Sum){metric, node, cell}, 1);
    /* So that memory follows the nodes, however often a file repeats them. */
    if (thread->sums->len > 4 * thread->n_apart + 256)
        join_equal_sums(thread);
}

void pm_builder_collect(const PmBuilderThread *thread, uint32_t metric, PmCellSet *nodes)
{
    for (size_t i = 0; thread->sums && i < thread->sums->len; i++) {
        const Sum *sum = &g_array_index(thread->sums, Sum, i);
        if (sum->metric == metric)
            pm_cell_set_add(nodes, sum->node, &sum->cell);
    }
}

void pm_builder_move_below(PmTrialBuilder *builder, PmBuilderThread *thread, uint32_t outer)
{
    PmCallTree *tree = builder->tree;
    for (size_t i = 0; thread->sums && i < thread->sums->len; i++) {
        uint32_t *node = &g_array_index(thread->sums, Sum, i).node;
        if (*node != outer && pm_call_tree_parent(tree, *node) == pm_call_tree_parent(tree, outer))
            *node = pm_call_tree_child(tree, outer, pm_call_tree_name(tree, *node), "");
    }
}

void pm_builder_end_rank(PmTrialBuilder *builder, size_t first_thread)
{
    g_hash_table_remove_all(builder->by_key);
    for (size_t i = first_thread; i < builder->threads->len; i++) {
        PmBuilderThread *thread = builder->threads->pdata[i];
        if (!thread->sums)
            continue;
        join_equal_sums(thread);
        g_autoptr(GArray) roomy = thread->sums;
        thread->sums = g_array_append_vals(g_array_new(false, false, sizeof(Sum)), roomy->data, roomy->len);
    }
}

/* Returns their numbers there. */
static uint32_t *copy_metrics(PmTrialBuilder *to, const PmTrialBuilder *from)
{
    uint32_t *numbers = g_new0(uint32_t, from->divisors->len + 1);
    for (size_t m = 0; m < from->divisors->len; m++) {
        const PmMetric *metric = pm_trial_metric(from->trial, m);
        numbers[m] =
            pm_builder_metric(to, metric->name, metric->kind, g_array_index(from->divisors, double, m));
    }
    return numbers;
}

PmTrialBuilder *pm_builder_part(const PmTrialBuilder *whole)
{
    PmTrialBuilder *part = new_builder(whole->source, whole->request, whole);
    part->rank = whole->rank;
    g_free(copy_metrics(part, whole));
    return part;
}

static void take_trial(PmTrialBuilder *whole, const PmTrial *part)
{
    whole->trial->fields &= part->fields;
    for (size_t i = 0; i < part->metadata->len; i++)
        pm_builder_describe(whole, pm_metadata_at(part->metadata, i).key,
                            pm_metadata_at(part->metadata, i).value);
    for (size_t i = 0; i < part->extras->len; i++)
        g_ptr_array_add(whole->trial->extras, part->extras->pdata[i]);
    g_ptr_array_set_free_func(part->extras, NULL);
}

void pm_builder_merge(PmTrialBuilder *whole, PmTrialBuilder *part)
{
    take_trial(whole, part->trial);
    g_autofree uint32_t *metrics = copy_metrics(whole, part);
    PmRenumbering nodes = pm_call_tree_merge(whole->tree, part->tree);
    for (size_t t = 0; t < part->threads->len; t++) {
        PmBuilderThread *thread = part->threads->pdata[t];
        PmBuilderThread *continued = part->keeps_repeats && thread->id.thread == UNNUMBERED
                                         ? pm_builder_thread_by_key(whole, thread->key)
                                         : NULL;
        for (size_t i = 0; thread->sums && i < thread->sums->len; i++) {
            Sum *sum = &g_array_index(thread->sums, Sum, i);
            *sum = (Sum){metrics[sum->metric], pm_renumber(nodes, sum->node), sum->cell};
            if (continued)
                pm_builder_add(continued, sum->metric, sum->node, sum->cell);
        }
        if (continued)
            continued->id.host = thread->id.host;
        else
            g_ptr_array_add(whole->threads, g_steal_pointer(&part->threads->pdata[t]));
    }
    g_free(nodes.numbers);
}

static int by_rank_and_key(const void *a, const void *b)
{
    const PmBuilderThread *left = *(PmBuilderThread *const *)a, *right = *(PmBuilderThread *const *)b;
    return left->id.rank != right->id.rank ? left->id.rank - right->id.rank
                                           : (left->key > right->key) - (left->key < right->key);
}

static void write_rows(PmTrialBuilder *builder, PmBuilderThread *thread, PmBuilderCompleter complete,
                       PmCellSet *nodes, const GPtrArray *writers)
{
    g_autoptr(GArray) sums = g_steal_pointer(&thread->sums);
    if (!are_ascending(sums))
        g_array_sort(sums, by_metric_and_node);
    for (size_t i = 0; i < sums->len; i++) {
        const Sum *sum = &g_array_index(sums, Sum, i);
        PmRowWriter *writer = writers->pdata[sum->metric];
        if (!writer)
            continue;
        pm_cell_set_add(nodes, sum->node, &sum->cell);
        if (i + 1 < sums->len && sum[1].metric == sum->metric)
            continue;
        if (complete)
            complete(builder->tree, nodes);
        if (builder->inspect && sum->metric == 0)
            builder->inspect(builder, &thread->id, nodes);
        pm_call_tree_fold(builder->tree, nodes, &writer->row);
    }
}

static void write_threads(PmTrialBuilder *builder, PmBuilderCompleter complete)
{
    PmTrial *trial = builder->trial;
    g_ptr_array_sort(builder->threads, by_rank_and_key);
    PmBuilderThread **threads = (PmBuilderThread **)builder->threads->pdata;
    double is_threaded = 0;
    for (size_t i = 1; i < builder->threads->len; i++)
        is_threaded += threads[i]->id.rank == threads[i - 1]->id.rank;
    if (trial->share.spread)
        pm_processes_max(&is_threaded, 1);
    trial->metrics_are_sparse |= is_threaded > 0;
    g_array_set_size(trial->threads, (unsigned)trial->share.first);
    pm_trial_open_values(trial, builder->request);
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            pm_trial_metric(trial, m)->values->divisor = g_array_index(builder->divisors, double, m);
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    g_auto(PmCellSet) nodes = {0};
    const PmThread *previous = NULL;
    for (size_t i = 0; i < builder->threads->len; i++) {
        PmBuilderThread *thread = threads[i];
        PmThread *id = &thread->id;
        if (id->thread == UNNUMBERED)
            id->thread = previous && previous->rank == id->rank ? previous->thread + 1 : 0;
        if (thread->sums)
            write_rows(builder, thread, complete, &nodes, writers);
        if (id->extras)
            pm_counters_merge(id->extras->counters);
        pm_trial_add_thread(trial, *id, writers, pm_request_selects(builder->request, id));
        previous = id;
    }
}

bool pm_builder_finish(PmTrialBuilder *builder, PmBuilderCompleter complete, GError **error)
{
    PmTrial *trial = builder->trial;
    /* Before each thread gets a row for each of them. */
    if (trial->metrics->len > PM_MOST_METRICS)
        return pm_fail(error, "%s: has more than %d metrics, which is the limit; is it damaged?",
                       trial->origin, PM_MOST_METRICS);
    if (!pm_call_tree_finish(builder->tree, trial->origin, error))
        return false;
    write_threads(builder, complete);
    if (trial->share.spread) {
        g_array_set_size(trial->threads, (unsigned)trial->share.total);
        pm_gather_threads(trial);
    }
    return pm_trial_finish(trial, builder->request, error);
}
