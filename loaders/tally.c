#include "loaders/tally.h"

#include "core/text.h"
#include "loaders/rank_files.h"

typedef struct {
    int64_t id;
    int rank;
    const char *host;
    GArray *sums;
} Thread;

typedef struct {
    uint32_t metric, node;
    PmCell cell;
} Sum;

/* Where a thread's sum is. */
typedef struct {
    const Thread *thread;
    uint32_t metric, node, index;
} Slot;

struct PmTally {
    const PmRequest *request;
    PmTrial *trial;
    PmTallyReader read;
    bool is_sampled, is_capped;
    PmCallTree *tree;
    GHashTable *metric_numbers; /* by interned name */
    GArray *divisors;
    GPtrArray *threads;
    int rank;
    const char *host;
    GHashTable *thread_by_id, *slots; /* of this rank */
    Thread *current;
};

static void free_thread(void *data)
{
    g_array_unref(((Thread *)data)->sums);
    g_free(data);
}

static unsigned hash_slot(const void *data)
{
    const Slot *slot = data;
    return (slot->node * 0x9e3779b1U + slot->metric) * 31 + (unsigned)slot->thread->id;
}

static gboolean same_slot(const void *a, const void *b)
{
    const Slot *left = a, *right = b;
    return left->thread == right->thread && left->metric == right->metric && left->node == right->node;
}

PmCallTree *pm_tally_tree(const PmTally *tally)
{
    return tally->tree;
}

void pm_tally_set_fields(PmTally *tally, PmFields fields)
{
    tally->trial->fields &= fields;
}

void pm_tally_cap_inclusive(PmTally *tally)
{
    tally->is_capped = true;
}

void pm_tally_describe(PmTally *tally, const char *key, const char *value)
{
    if (g_str_equal(key, "hostname"))
        tally->host = pm_intern(value);
    if (!pm_metadata_get(tally->trial->metadata, key))
        pm_metadata_set(tally->trial->metadata, key, value);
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

static Thread *add_thread(PmTally *tally, int rank, int64_t id)
{
    Thread *thread = g_new(Thread, 1);
    *thread = (Thread){id, rank, tally->host, g_array_new(false, false, sizeof(Sum))};
    g_ptr_array_add(tally->threads, thread);
    return thread;
}

void pm_tally_thread(PmTally *tally, int64_t id)
{
    tally->current = g_hash_table_lookup(tally->thread_by_id, &id);
    if (tally->current)
        return;
    tally->current = add_thread(tally, tally->rank, id);
    g_hash_table_insert(tally->thread_by_id, &tally->current->id, tally->current);
}

void pm_tally_add(PmTally *tally, uint32_t metric, uint32_t node, PmCell cell)
{
    if (!tally->current)
        pm_tally_thread(tally, 0);
    if (!pm_ranges_contain(tally->request->ranks, tally->rank))
        return;
    GArray *sums = tally->current->sums;
    Slot key = {tally->current, metric, node, sums->len};
    Slot *slot = g_hash_table_lookup(tally->slots, &key);
    if (slot) {
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            g_array_index(sums, Sum, slot->index).cell.field[field] += cell.field[field];
        return;
    }
    slot = g_new(Slot, 1);
    *slot = key;
    g_hash_table_add(tally->slots, slot);
    g_array_append_vals(sums, &(Sum){metric, node, cell}, 1);
}

static bool read_file(const PmSource *file, int rank, void *data, GError **error)
{
    PmTally *tally = data;
    if (rank != tally->rank) {
        g_hash_table_remove_all(tally->thread_by_id);
        g_hash_table_remove_all(tally->slots);
    }
    tally->rank = rank;
    tally->host = NULL;
    tally->current = NULL;
    g_auto(PmLineReader) lines = pm_line_reader(file);
    if (!tally->read(tally, &lines, error))
        return pm_line_reader_blame(&lines, error);
    if (!g_hash_table_size(tally->thread_by_id))
        return pm_fail(error, "%s: holds no measurements; was the run too short?", file->path);
    return true;
}

static int by_rank_and_id(const void *a, const void *b)
{
    const Thread *left = *(Thread *const *)a, *right = *(Thread *const *)b;
    return left->rank != right->rank ? left->rank - right->rank
                                     : (left->id > right->id) - (left->id < right->id);
}

static int by_metric_and_node(const void *a, const void *b)
{
    const Sum *left = a, *right = b;
    uint64_t first = (uint64_t)left->metric << 32 | left->node;
    uint64_t second = (uint64_t)right->metric << 32 | right->node;
    return (first > second) - (first < second);
}

static void cap_inclusive(PmCellSet *nodes)
{
    double total = 0;
    for (uint32_t i = 0; i < nodes->count; i++)
        total += nodes->cells[i].field[PM_EXCLUSIVE];
    for (uint32_t i = 0; i < nodes->count; i++)
        nodes->cells[i].field[PM_INCLUSIVE] = MIN(nodes->cells[i].field[PM_INCLUSIVE], total);
}

static void write_rows(const PmTally *tally, GArray *sums, PmCellSet *nodes, const GPtrArray *writers)
{
    g_array_sort(sums, by_metric_and_node);
    for (size_t i = 0; i < sums->len; i++) {
        const Sum *sum = &g_array_index(sums, Sum, i);
        PmRowWriter *writer = writers->pdata[sum->metric];
        if (!writer)
            continue;
        pm_cell_set_add(nodes, sum->node, &sum->cell);
        if (i + 1 < sums->len && sum[1].metric == sum->metric)
            continue;
        if (tally->is_capped)
            cap_inclusive(nodes);
        if (tally->is_sampled)
            pm_call_tree_add_up(tally->tree, nodes);
        pm_call_tree_fold(tally->tree, nodes, &writer->row);
    }
    g_array_set_size(sums, 0);
}

static void write_threads(PmTally *tally, const GArray *damaged)
{
    PmTrial *trial = tally->trial;
    pm_trial_open_values(trial, tally->request);
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            pm_trial_metric(trial, m)->values->divisor = g_array_index(tally->divisors, double, m);
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    g_autoptr(GHashTable) lost = g_hash_table_new(g_int_hash, g_int_equal);
    for (size_t i = 0; i < damaged->len; i++) {
        int *rank = &g_array_index(damaged, int, i);
        g_hash_table_add(lost, rank);
        pm_trial_add_thread(trial, (PmThread){.rank = *rank, .state = PM_THREAD_DAMAGED}, writers, false);
    }
    g_ptr_array_sort(tally->threads, by_rank_and_id);
    g_auto(PmCellSet) nodes = {0};
    PmThread thread = {.rank = -1};
    for (size_t i = 0; i < tally->threads->len; i++) {
        const Thread *read = tally->threads->pdata[i];
        if (g_hash_table_contains(lost, &read->rank))
            continue;
        thread = (PmThread){.rank = read->rank,
                            .thread = read->rank == thread.rank ? thread.thread + 1 : 0,
                            .host = read->host};
        write_rows(tally, read->sums, &nodes, writers);
        pm_trial_add_thread(trial, thread, writers, pm_request_selects(tally->request, &thread));
    }
}

bool pm_tally_load(const PmSource *source, const PmRequest *request, PmTallyReader read, bool sampled,
                   GPtrArray *trials, GError **error)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    g_autoptr(PmCallTree) tree = pm_call_tree_new(trial->events);
    if (sampled)
        pm_call_tree_set_sampled(tree);
    g_autoptr(GHashTable) metric_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) divisors = g_array_new(false, false, sizeof(double));
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(free_thread);
    g_autoptr(GHashTable) thread_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) slots = g_hash_table_new_full(hash_slot, same_slot, g_free, NULL);
    PmTally tally = {.request = request,
                     .trial = trial,
                     .read = read,
                     .is_sampled = sampled,
                     .tree = tree,
                     .metric_numbers = metric_numbers,
                     .divisors = divisors,
                     .threads = threads,
                     .thread_by_id = thread_by_id,
                     .slots = slots};
    g_autoptr(GArray) damaged = g_array_new(false, false, sizeof(int));
    if (!pm_read_rank_files(source, request, read_file, &tally, damaged, error))
        return false;
    write_threads(&tally, damaged);
    return pm_trial_finish(trial, request, error);
}
