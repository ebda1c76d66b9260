#include "loaders/formats/otf2/trial.h"

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/formats/otf2/events.h"

static const char *const wait_names[PM_WAIT_KINDS] = {"late_sender", "wait_barrier", "wait_nxn"};

/* A thread's exclusive value at a node. */
typedef struct {
    uint32_t node, metric;
    double value, calls;
} Amount;

/* The metrics are time, the wait states if there is MPI, and the counters. */
typedef struct {
    PmTrial *trial;
    const PmRequest *request;
    PmOtf2Folding folding;
    size_t first_counter;
    PmCellSet *nodes;   /* by metric; empty between threads */
    GPtrArray *amounts; /* by thread, a GArray of them: rows can be made only when the tree is whole */
} Loader;

static void add_metrics(Loader *loader)
{
    PmTrial *trial = loader->trial;
    const PmOtf2Definitions *definitions = loader->folding.definitions;
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    for (size_t kind = 0; definitions->world && kind < PM_WAIT_KINDS; kind++)
        pm_trial_add_metric(trial, wait_names[kind], PM_METRIC_OTHER_TIME);
    loader->first_counter = trial->metrics->len;

    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (size_t m = 0; m < trial->metrics->len; m++)
        g_hash_table_add(taken, (void *)pm_trial_metric(trial, m)->name);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    for (size_t i = 0; i < definitions->members->len; i++) {
        PmOtf2Member *member = definitions->members->pdata[i];
        const char *name = pm_intern(pm_otf2_string(definitions, member->name));
        if (!member->is_counter || !*name || !g_hash_table_add(taken, (void *)name)) {
            g_ptr_array_add(left_out, (void *)name);
            continue;
        }
        bool is_time = pm_word_index(pm_otf2_string(definitions, member->unit), "s|sec|seconds") >= 0;
        member->metric = trial->metrics->len;
        pm_trial_add_metric(trial, name, is_time ? PM_METRIC_OTHER_TIME : PM_METRIC_COUNTER);
    }
    if (left_out->len && loader->request->all_metrics) {
        g_autofree char *list = pm_join_some(left_out, 3);
        pm_note("%s: metrics that are no counters of a thread are left out: %s", trial->origin, list);
    }
}

static void open_values(Loader *loader)
{
    PmTrial *trial = loader->trial;
    const GPtrArray *members = loader->folding.definitions->members;
    pm_trial_open_values(trial, loader->request);
    for (size_t m = 1; m < loader->first_counter; m++)
        loader->folding.waits->wanted[m - 1] = pm_trial_metric(trial, m)->values != NULL;
    for (size_t i = 0; i < members->len; i++) {
        PmOtf2Member *member = members->pdata[i];
        if (!pm_trial_metric(trial, member->metric)->values)
            member->metric = 0;
    }
}

static void add_threads(Loader *loader)
{
    const PmOtf2Definitions *definitions = loader->folding.definitions;
    for (size_t i = 0; i < definitions->locations->len; i++) {
        PmOtf2Location *location = definitions->locations->pdata[i];
        const char *name = pm_otf2_string(definitions, location->name);
        if (loader->request->thread_extras && *name)
            pm_metadata_set(pm_trial_extras(loader->trial, &location->thread)->metadata, "Location", name);
        g_array_append_val(loader->trial->threads, location->thread);
        g_ptr_array_add(loader->amounts, g_array_new(false, false, sizeof(Amount)));
        pm_otf2_select(loader->folding.archive, location->id);
    }
}

static void keep_amounts(Loader *loader, size_t index)
{
    bool is_kept = pm_trial_thread(loader->trial, index)->state == PM_THREAD_KEPT;
    for (uint32_t m = 0; m < loader->trial->metrics->len; m++) {
        PmCellSet *nodes = &loader->nodes[m];
        for (size_t i = 0; is_kept && i < nodes->count; i++) {
            const double *field = nodes->cells[i].field;
            Amount amount = {nodes->events[i], m, field[PM_EXCLUSIVE], field[PM_CALLS]};
            g_array_append_val(loader->amounts->pdata[index], amount);
        }
        nodes->count = 0;
    }
}

static bool read_threads(Loader *loader, GError **error)
{
    /* A thread that is not selected may still be the one that others wait for. */
    bool reads_all = false;
    for (size_t kind = 0; kind < PM_WAIT_KINDS; kind++)
        reads_all |= loader->folding.waits->wanted[kind];
    for (size_t i = 0; i < loader->trial->threads->len; i++) {
        PmThread *thread = pm_trial_thread(loader->trial, i);
        if (thread->state != PM_THREAD_KEPT && !reads_all)
            continue;
        g_autoptr(GError) fault = NULL;
        if (!pm_otf2_fold_location(&loader->folding, i, loader->nodes, &fault)) {
            /* A limit is the fault of no single thread, and pm_call_tree_finish names it. */
            if (!pm_call_tree_check(loader->folding.tree, NULL))
                break;
            if (!loader->request->skip_damaged)
                return pm_fail(error, "%s (--skip-damaged goes on without that thread)", fault->message);
            if (thread->state == PM_THREAD_KEPT)
                thread->state = PM_THREAD_DAMAGED;
        }
        keep_amounts(loader, i);
    }
    return true;
}

/* The calls are in the order of their threads; returns the first of a later one. */
static size_t add_waits(Loader *loader, size_t thread, size_t next)
{
    const PmWaits *waits = loader->folding.waits;
    for (; next < waits->calls->len && pm_waits_call(waits, next)->thread == thread; next++) {
        const PmMpiCall *call = pm_waits_call(waits, next);
        for (size_t kind = 0; kind < PM_WAIT_KINDS; kind++)
            if (call->wait[kind] && waits->wanted[kind])
                pm_cell_set_put(&loader->nodes[1 + kind], call->node, (double)call->wait[kind], 0, 0, 0);
    }
    return next;
}

/* Every metric has a cell, with the calls, wherever time has one. */
static void spread_amounts(Loader *loader, const GArray *amounts, const GPtrArray *writers)
{
    for (size_t i = 0; i < amounts->len; i++) {
        const Amount *amount = &g_array_index(amounts, Amount, i);
        pm_cell_set_put(&loader->nodes[amount->metric], amount->node, amount->value, 0, amount->calls, 0);
        for (size_t m = 1; amount->metric == 0 && m < writers->len; m++)
            if (writers->pdata[m])
                pm_cell_set_put(&loader->nodes[m], amount->node, 0, 0, amount->calls, 0);
    }
}

static void write_rows(Loader *loader)
{
    PmTrial *trial = loader->trial;
    for (size_t m = 0; m < loader->first_counter; m++)
        if (pm_trial_metric(trial, m)->values)
            pm_trial_metric(trial, m)->values->divisor = loader->folding.definitions->ticks_per_second;
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    for (size_t t = 0, next_call = 0; t < trial->threads->len; t++) {
        spread_amounts(loader, loader->amounts->pdata[t], writers);
        next_call = add_waits(loader, t, next_call);
        for (size_t m = 0; m < writers->len; m++) {
            PmRowWriter *writer = writers->pdata[m];
            if (writer && pm_trial_thread(trial, t)->state == PM_THREAD_KEPT) {
                pm_call_tree_add_up(loader->folding.tree, &loader->nodes[m]);
                pm_call_tree_fold(loader->folding.tree, &loader->nodes[m], &writer->row);
                pm_row_writer_commit(writer, t);
            }
            loader->nodes[m].count = 0;
        }
    }
}

static void remark_on(const PmOtf2Folding *folding, const char *origin)
{
    if (folding->unbalanced)
        pm_note("%s: %zu entries and exits of regions do not pair up; an open region ends with its caller or "
                "its thread",
                origin, folding->unbalanced);
    if (folding->moved_counts)
        pm_warn(
            "%s: some tasks changed threads; their counters up to the next region go to the place where they "
            "were resumed",
            origin);
    if (folding->counter_fell)
        pm_warn("%s: a counter runs backwards at times; those steps count as 0", origin);
}

bool pm_otf2_fill_trial(PmTrial *trial, const PmRequest *request, GError **error)
{
    g_autoptr(PmOtf2Archive) archive = pm_otf2_open(trial->origin, trial->metadata, error);
    g_autoptr(PmOtf2Definitions) definitions =
        archive ? pm_otf2_definitions_read(archive, trial->origin, error) : NULL;
    if (!definitions)
        return false;
    g_autoptr(PmCallTree) tree = pm_call_tree_new(trial->events);
    if (g_hash_table_size(definitions->contexts)) {
        pm_call_tree_set_sampled(tree);
        trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
        pm_note("%s: is sampled; a stack is charged until its thread's next event, even if the thread sleeps",
                trial->origin);
    }
    g_autoptr(PmWaits) waits = pm_waits_new();
    g_autoptr(GPtrArray) amounts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Loader loader = {
        .trial = trial,
        .request = request,
        .folding = {.archive = archive, .definitions = definitions, .tree = tree, .waits = waits},
        .amounts = amounts};
    add_metrics(&loader);
    open_values(&loader);
    add_threads(&loader);

    g_autofree PmCellSet *nodes = loader.nodes = g_new0(PmCellSet, trial->metrics->len);
    bool ok = pm_trial_order_threads(trial, request, error) && read_threads(&loader, error) &&
              pm_call_tree_finish(tree, trial->origin, error);
    if (ok) {
        pm_waits_match(waits, trial->origin);
        write_rows(&loader);
        remark_on(&loader.folding, trial->origin);
    }
    for (size_t m = 0; m < trial->metrics->len; m++)
        pm_cell_set_clear(&nodes[m]);
    return ok && pm_trial_finish(trial, request, error);
}
