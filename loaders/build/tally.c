#include "loaders/build/tally.h"

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"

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
    PmTallyThread *thread = data;
    g_clear_pointer(&thread->sums, g_array_unref);
    g_free(thread);
}

PmTally *pm_tally_new(const PmSource *source, const PmRequest *request, GPtrArray *trials)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    PmTally *tally = g_new(PmTally, 1);
    *tally = (PmTally){.source = source,
                       .request = request,
                       .trial = trial,
                       .tree = pm_call_tree_new(trial->events),
                       .metric_numbers = g_hash_table_new(g_str_hash, g_str_equal),
                       .divisors = g_array_new(false, false, sizeof(double)),
                       .threads = g_ptr_array_new_with_free_func(free_thread),
                       .by_key = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return tally;
}

void pm_tally_free(PmTally *tally)
{
    pm_call_tree_free(tally->tree);
    g_hash_table_unref(tally->metric_numbers);
    g_array_unref(tally->divisors);
    g_hash_table_unref(tally->by_key);
    g_ptr_array_unref(tally->threads);
    g_free(tally);
}

void pm_tally_describe(PmTally *tally, const char *key, const char *value)
{
    PmMetadata *metadata = tally->trial->metadata;
    if (metadata->len >= MOST_METADATA_KEYS)
        pm_warn("%s: only the first %d keys of its header are kept", tally->trial->origin,
                MOST_METADATA_KEYS);
    else if (value && *value && !pm_metadata_get(metadata, key))
        pm_metadata_set(metadata, key, value);
}

uint32_t pm_tally_metric(PmTally *tally, const char *name, PmMetricKind kind, double divisor)
{
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(tally->metric_numbers, name));
    if (!count) {
        pm_trial_add_metric(tally->trial, name, kind);
        count = g_array_append_val(tally->divisors, divisor)->len;
        g_hash_table_insert(tally->metric_numbers, (void *)pm_intern(name), GUINT_TO_POINTER(count));
    }
    return count - 1;
}

PmTallyThread *pm_tally_add_thread(PmTally *tally, int rank, int number)
{
    PmTallyThread *thread = g_new(PmTallyThread, 1);
    *thread = (PmTallyThread){.id = {.rank = rank, .thread = number}, .key = number};
    if (pm_ranges_contain(tally->request->ranks, rank))
        thread->sums = g_array_new(false, false, sizeof(Sum));
    g_ptr_array_add(tally->threads, thread);
    return thread;
}

PmTallyThread *pm_tally_thread_by_key(PmTally *tally, int64_t key)
{
    PmTallyThread *thread = g_hash_table_lookup(tally->by_key, &key);
    if (!thread) {
        thread = pm_tally_add_thread(tally, tally->rank, UNNUMBERED);
        thread->key = key;
        g_hash_table_insert(tally->by_key, &thread->key, thread);
    }
    return thread;
}

PmThreadExtras *pm_tally_extras(PmTally *tally, PmTallyThread *thread)
{
    return tally->request->thread_extras ? pm_trial_extras(tally->trial, &thread->id) : NULL;
}

static int by_metric_and_node(const void *a, const void *b)
{
    const Sum *left = a, *right = b;
    uint64_t first = (uint64_t)left->metric << 32 | left->node;
    uint64_t second = (uint64_t)right->metric << 32 | right->node;
    return (first > second) - (first < second);
}

static void join_equal_sums(PmTallyThread *thread)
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

void pm_tally_add(PmTallyThread *thread, uint32_t metric, uint32_t node, PmCell cell)
{
    if (!thread->sums)
        return;
    g_array_append_vals(thread->sums, &(Sum){metric, node, cell}, 1);
    /* So that memory follows the nodes, however often a file repeats them. */
    if (thread->sums->len > 2 * thread->n_apart + 32)
        join_equal_sums(thread);
}

/* A thread that is whole needs no room for repeats. */
static void compact(PmTallyThread *thread)
{
    if (!thread->sums)
        return;
    join_equal_sums(thread);
    g_autoptr(GArray) roomy = thread->sums;
    thread->sums = g_array_append_vals(g_array_new(false, false, sizeof(Sum)), roomy->data, roomy->len);
}

static bool read_stream(PmTally *tally, const PmSource *file, PmTallyReader read, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(file);
    unsigned before = tally->threads->len;
    if (read(tally, &lines, error))
        return tally->threads->len > before || g_hash_table_size(tally->by_key) ||
               pm_fail(error, "%s: holds no measurements; was the run too short, or nothing timed?",
                       file->path);
    if (lines.number)
        return pm_line_reader_blame(&lines, error);
    g_prefix_error(error, "%s: ", file->path);
    return false;
}

static bool read_file(PmTally *tally, const char *path, bool may_be_empty, PmTallyReader read, GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return false;
    size_t length;
    pm_stream_peek(stream, 1, &length);
    bool ok =
        length ? read_stream(tally, &(PmSource){.path = path, .stream = stream}, read, error)
               : may_be_empty || pm_fail(error, "%s: is empty; did the run end before it was written?", path);
    return pm_stream_check(stream, error) && ok;
}

static bool read_rank(PmTally *tally, const PmRankFile *files, size_t count, PmTallyReader read,
                      GError **error)
{
    unsigned before = tally->threads->len;
    tally->rank = files->rank;
    bool ok = true;
    /* Ahead of the files of a process's threads, Valgrind leaves an empty one. */
    for (size_t i = 0; ok && i < count; i++)
        ok = read_file(tally, files[i].path, i + 1 < count, read, error);
    g_hash_table_remove_all(tally->by_key);
    for (size_t i = before; i < tally->threads->len; i++)
        compact(tally->threads->pdata[i]);
    if (ok || !tally->request->skip_damaged || tally->source->rank_files->len == 1)
        return ok;
    g_clear_error(error);
    g_ptr_array_set_size(tally->threads, (int)before);
    pm_tally_add_thread(tally, tally->rank, 0)->id.state = PM_THREAD_DAMAGED;
    return true;
}

bool pm_tally_read(PmTally *tally, PmTallyReader read, GError **error)
{
    const GArray *files = tally->source->rank_files;
    if (!files)
        return read_stream(tally, tally->source, read, error);
    for (size_t i = 0, count; i < files->len; i += count) {
        const PmRankFile *first = &g_array_index(files, PmRankFile, i);
        for (count = 1; i + count < files->len && first[count].rank == first->rank;)
            count++;
        if (!read_rank(tally, first, count, read, error))
            return false;
    }
    return true;
}

static int by_rank_and_key(const void *a, const void *b)
{
    const PmTallyThread *left = *(PmTallyThread *const *)a, *right = *(PmTallyThread *const *)b;
    return left->id.rank != right->id.rank ? left->id.rank - right->id.rank
                                           : (left->key > right->key) - (left->key < right->key);
}

static void write_rows(PmTally *tally, PmTallyThread *thread, PmTallyCompleter complete, PmCellSet *nodes,
                       const GPtrArray *writers)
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
            complete(tally->tree, nodes);
        if (tally->inspect && sum->metric == 0)
            tally->inspect(tally, &thread->id, nodes);
        pm_call_tree_fold(tally->tree, nodes, &writer->row);
    }
}

static void write_threads(PmTally *tally, PmTallyCompleter complete)
{
    PmTrial *trial = tally->trial;
    pm_trial_open_values(trial, tally->request);
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            pm_trial_metric(trial, m)->values->divisor = g_array_index(tally->divisors, double, m);
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    g_auto(PmCellSet) nodes = {0};
    g_ptr_array_sort(tally->threads, by_rank_and_key);
    const PmThread *previous = NULL;
    for (size_t i = 0; i < tally->threads->len; i++) {
        PmTallyThread *thread = tally->threads->pdata[i];
        PmThread *id = &thread->id;
        if (id->thread == UNNUMBERED)
            id->thread = previous && previous->rank == id->rank ? previous->thread + 1 : 0;
        if (thread->sums)
            write_rows(tally, thread, complete, &nodes, writers);
        if (id->extras)
            pm_counters_merge(id->extras->counters);
        pm_trial_add_thread(trial, *id, writers, pm_request_selects(tally->request, id));
        previous = id;
    }
}

bool pm_tally_finish(PmTally *tally, PmTallyCompleter complete, GError **error)
{
    PmTrial *trial = tally->trial;
    /* Before each thread gets a row for each of them. */
    if (trial->metrics->len > PM_MOST_METRICS)
        return pm_fail(error, "%s: has more than %d metrics, which is the limit; is it damaged?",
                       trial->origin, PM_MOST_METRICS);
    if (!pm_call_tree_finish(tally->tree, trial->origin, error))
        return false;
    write_threads(tally, complete);
    return pm_trial_finish(trial, tally->request, error);
}
