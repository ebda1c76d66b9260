#include "loaders/build/trial_builder.h"

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/io/open.h"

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
    g_clear_pointer(&thread->sums, g_array_unref);
    g_free(thread);
}

PmTrialBuilder *pm_builder_new(const PmSource *source, const PmRequest *request, GPtrArray *trials)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    PmTrialBuilder *builder = g_new(PmTrialBuilder, 1);
    *builder = (PmTrialBuilder){.source = source,
                                .request = request,
                                .trial = trial,
                                .tree = pm_call_tree_new(trial->events),
                                .metric_numbers = g_hash_table_new(g_str_hash, g_str_equal),
                                .divisors = g_array_new(false, false, sizeof(double)),
                                .threads = g_ptr_array_new_with_free_func(free_thread),
                                .by_key = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return builder;
}

void pm_builder_free(PmTrialBuilder *builder)
{
    pm_call_tree_free(builder->tree);
    g_hash_table_unref(builder->metric_numbers);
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
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(builder->metric_numbers, name));
    if (!count) {
        pm_trial_add_metric(builder->trial, name, kind);
        count = g_array_append_val(builder->divisors, divisor)->len;
        g_hash_table_insert(builder->metric_numbers, (void *)pm_intern(name), GUINT_TO_POINTER(count));
    }
    return count - 1;
}

PmBuilderThread *pm_builder_add_thread(PmTrialBuilder *builder, int rank, int number)
{
    PmBuilderThread *thread = g_new(PmBuilderThread, 1);
    *thread = (PmBuilderThread){.id = {.rank = rank, .thread = number}, .key = number};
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

static void join_equal_sums(PmBuilderThread *thread)
{
    g_array_sort(thread->sums, by_metric_and_node);
    Sum *sums = (Sum *)(void *)thread->sums->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < thread->sums->len; i++) {
        if (!kept || by_metric_and_node(&sums[kept - 1], &sums[i]) != 0) {
            sums[kept++] = sums[i];
            continue;
        }
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            sums[kept - 1].cell.field[field] += sums[i].cell.field[field];
    }
    thread->n_apart = g_array_set_size(thread->sums, kept)->len;
}

void pm_builder_add(PmBuilderThread *thread, uint32_t metric, uint32_t node, PmCell cell)
{
    if (!thread->sums)
        return;
    g_array_append_vals(thread->sums, &(Sum){metric, node, cell}, 1);
    /* So that memory follows the nodes, however often a file repeats them. */
    if (thread->sums->len > 2 * thread->n_apart + 32)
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
            *node = pm_call_tree_child(tree, outer, pm_builder_name(builder, *node), "");
    }
}

/* A thread that is whole needs no room for repeats. */
static void compact(PmBuilderThread *thread)
{
    if (!thread->sums)
        return;
    join_equal_sums(thread);
    g_autoptr(GArray) roomy = thread->sums;
    thread->sums = g_array_append_vals(g_array_new(false, false, sizeof(Sum)), roomy->data, roomy->len);
}

static bool read_stream(PmTrialBuilder *builder, const PmSource *file, PmBuilderReader read, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(file);
    unsigned before = builder->threads->len;
    if (read(builder, &lines, error))
        return builder->threads->len > before || g_hash_table_size(builder->by_key) ||
               pm_fail(error, "%s: holds no measurements; was the run too short, or nothing timed?",
                       file->path);
    if (lines.number)
        return pm_line_reader_blame(&lines, error);
    g_prefix_error(error, "%s: ", file->path);
    return false;
}

static bool read_file(PmTrialBuilder *builder, const char *path, bool may_be_empty, PmBuilderReader read,
                      GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return false;
    size_t length;
    pm_stream_peek(stream, 1, &length);
    bool ok =
        length ? read_stream(builder, &(PmSource){.path = path, .stream = stream}, read, error)
               : may_be_empty || pm_fail(error, "%s: is empty; did the run end before it was written?", path);
    return pm_stream_check(stream, error) && ok;
}

static bool read_rank(PmTrialBuilder *builder, const PmRankFile *files, size_t count, PmBuilderReader read,
                      GError **error)
{
    unsigned before = builder->threads->len;
    builder->rank = files->rank;
    bool ok = true;
    /* Ahead of the files of a process's threads, Valgrind leaves an empty one. */
    for (size_t i = 0; ok && i < count; i++)
        ok = read_file(builder, files[i].path, i + 1 < count, read, error);
    g_hash_table_remove_all(builder->by_key);
    for (size_t i = before; i < builder->threads->len; i++)
        compact(builder->threads->pdata[i]);
    if (ok || !builder->request->skip_damaged || builder->source->rank_files->len == 1)
        return ok;
    g_clear_error(error);
    g_ptr_array_set_size(builder->threads, (int)before);
    pm_builder_add_thread(builder, builder->rank, 0)->id.state = PM_THREAD_DAMAGED;
    return true;
}

bool pm_builder_read(PmTrialBuilder *builder, PmBuilderReader read, GError **error)
{
    const GArray *files = builder->source->rank_files;
    if (!files)
        return read_stream(builder, builder->source, read, error);
    for (size_t i = 0, count; i < files->len; i += count) {
        const PmRankFile *first = &g_array_index(files, PmRankFile, i);
        for (count = 1; i + count < files->len && first[count].rank == first->rank;)
            count++;
        if (!read_rank(builder, first, count, read, error))
            return false;
    }
    return true;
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
    for (size_t i = 1; i < builder->threads->len; i++)
        trial->metrics_are_sparse |= threads[i]->id.rank == threads[i - 1]->id.rank;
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
    return pm_trial_finish(trial, builder->request, error);
}
