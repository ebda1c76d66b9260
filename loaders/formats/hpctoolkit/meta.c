/* The numbers added to offsets are the positions of fields in the structures of format 4. */
#include "loaders/formats/hpctoolkit/meta.h"

#include <inttypes.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/module_group.h"

enum {
    METRICS_SECTION = 2,
    CONTEXTS_SECTION = 3,
    EXECUTION_SCOPE = 2,
    CONTEXT_BYTES = 32,
    HAS_FUNCTION = 1,
    HAS_LINE = 2,
    HAS_ADDRESS = 4,
};

/* In order of preference as the trial's time. */
typedef enum {
    REAL_TIME,
    CPU_TIME,
    PERF_CLOCK,
    GPU_TIME,
    OTHER_SECONDS,
    NO_TIME,
} Clock;

static Clock clock_of(const char *name)
{
    if (g_str_equal(name, "REALTIME (sec)"))
        return REAL_TIME;
    if (g_str_equal(name, "CPUTIME (sec)"))
        return CPU_TIME;
    if (pm_word_index(name, "perf::task-clock|perf::cpu-clock|task-clock|cpu-clock") >= 0)
        return PERF_CLOCK;
    if (pm_word_index(name, "GPUOP (sec)|GKER (sec)") >= 0)
        return GPU_TIME;
    return g_str_has_suffix(name, "(sec)") ? OTHER_SECONDS : NO_TIME;
}

static bool find_value_ids(PmHpcFile *meta, uint64_t at, uint64_t stride, PmHpcMetric *metric)
{
    PmHpcArray instances = pm_hpc_array(meta, at + 8, pm_hpc_number(meta, at + 24, 2), stride, 10);
    PmFields found = 0;
    for (uint64_t i = 0; i < instances.count; i++) {
        uint64_t instance = pm_hpc_element(instances, i), scope = pm_hpc_pointer(meta, instance);
        PmField field = pm_hpc_number(meta, scope + 8, 1) == EXECUTION_SCOPE ? PM_INCLUSIVE : PM_EXCLUSIVE;
        if (field == PM_EXCLUSIVE && !g_str_equal(pm_hpc_text(meta, scope), "function"))
            continue;
        metric->id[field] = (uint16_t)pm_hpc_number(meta, instance + 8, 2);
        found |= PM_FIELD(field);
    }
    return found == (PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE));
}

GArray *pm_hpc_read_metrics(PmHpcFile *meta, PmTrial *trial, GError **error)
{
    uint64_t section = pm_hpc_section(meta, METRICS_SECTION);
    PmHpcArray list = pm_hpc_array(meta, section, pm_hpc_number(meta, section + 8, 4),
                                   pm_hpc_number(meta, section + 12, 1), 28);
    if (list.count > PM_MOST_METRICS) {
        pm_fail(error, "%s: has more than %d metrics, which is the limit; record fewer", meta->path,
                PM_MOST_METRICS);
        return NULL;
    }
    g_autoptr(GArray) metrics = g_array_new(false, false, sizeof(PmHpcMetric));
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    /* The first of the best kind is the default, so a GPU's time ranks as CPU time where there is some. */
    PmMetricKind kinds[] = {PM_METRIC_WALL_TIME,  PM_METRIC_CPU_TIME,   PM_METRIC_CPU_TIME,
                            PM_METRIC_OTHER_TIME, PM_METRIC_OTHER_TIME, PM_METRIC_COUNTER};
    for (Clock clock = REAL_TIME; clock <= NO_TIME; clock++) {
        for (uint64_t i = 0; i < list.count && !meta->is_damaged; i++) {
            const char *name = pm_hpc_text(meta, pm_hpc_element(list, i));
            PmHpcMetric metric = {.divisor = clock == PERF_CLOCK ? 1e9 : 1};
            if (clock_of(name) != clock)
                continue;
            if (!find_value_ids(meta, pm_hpc_element(list, i), pm_hpc_number(meta, section + 13, 1),
                                &metric)) {
                pm_note("%s: the metric '%s' has no values by function, and is left out", trial->origin,
                        name);
                continue;
            }
            meta->is_damaged |= !g_hash_table_add(ids, GUINT_TO_POINTER(metric.id[PM_EXCLUSIVE])) ||
                                !g_hash_table_add(ids, GUINT_TO_POINTER(metric.id[PM_INCLUSIVE]));
            pm_trial_add_metric(trial, name, kinds[clock]);
            g_array_append_val(metrics, metric);
            if (kinds[clock] == PM_METRIC_CPU_TIME)
                kinds[GPU_TIME] = kinds[OTHER_SECONDS] = PM_METRIC_CPU_TIME;
        }
    }
    if (!pm_hpc_check(meta, "metrics", error))
        return NULL;
    if (!metrics->len) {
        pm_fail(error, "%s: has no metrics; give hpcrun one with -e", meta->path);
        return NULL;
    }
    return g_steal_pointer(&metrics);
}

/* Contexts that are yet to be read, back to back. */
typedef struct {
    uint64_t at, end;
    uint32_t frame;
} Siblings;

static void push_children(PmHpcFile *meta, uint64_t context, uint32_t frame, GArray *pending)
{
    PmHpcArray bytes = pm_hpc_array(meta, context + 8, pm_hpc_number(meta, context, 8), 1, 1);
    if (bytes.count)
        g_array_append_vals(pending, &(Siblings){bytes.first, bytes.first + bytes.count, frame}, 1);
}

static uint32_t add_frame(PmHpcFile *meta, uint64_t context, PmCallTree *tree, uint32_t caller)
{
    uint64_t flags = pm_hpc_number(meta, context + 20, 1), words = context + CONTEXT_BYTES;
    uint64_t function = flags & HAS_FUNCTION ? pm_hpc_pointer(meta, words) : 0;
    uint64_t address = 0; /* of a pointer to a module, and an offset in it */
    if (function && pm_hpc_pointer(meta, function + 8))
        address = function + 8;
    else if (flags & HAS_ADDRESS)
        address = words + (flags & HAS_FUNCTION ? 8 : 0) + (flags & HAS_LINE ? 16 : 0);
    uint64_t module = address ? pm_hpc_pointer(meta, address) : 0;
    const char *path = module ? pm_hpc_text(meta, module + 8) : "";
    const char *name = function ? pm_hpc_text(meta, function) : "";
    g_autofree char *made = NULL;
    if (!*name && module) {
        g_autofree char *file = g_path_get_basename(path);
        name = made = g_strdup_printf("%s@0x%" PRIx64, file, pm_hpc_number(meta, address + 8, 8));
    }
    return pm_call_tree_child(tree, caller, *name ? name : "<unknown function>", pm_module_group(path));
}

/* An id that comes twice would be a cycle. Loops and lines are entered as 0. */
static void add_context(PmHpcFile *meta, GHashTable *frames, uint64_t context, uint32_t node)
{
    void *id = GUINT_TO_POINTER(pm_hpc_number(meta, context + 16, 4));
    meta->is_damaged |= !g_hash_table_insert(frames, id, GUINT_TO_POINTER(node + 1));
}

GHashTable *pm_hpc_read_contexts(PmHpcFile *meta, PmCallTree *tree, GError **error)
{
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Siblings));
    uint64_t section = pm_hpc_section(meta, CONTEXTS_SECTION);
    PmHpcArray entries = pm_hpc_array(meta, section, pm_hpc_number(meta, section + 8, 2),
                                      pm_hpc_number(meta, section + 10, 1), CONTEXT_BYTES);
    for (uint64_t i = 0; i < entries.count; i++) {
        uint64_t entry = pm_hpc_element(entries, i);
        uint32_t root = pm_call_tree_child(tree, PM_NO_NODE, pm_hpc_text(meta, entry + 24), "");
        add_context(meta, frames, entry, root);
        push_children(meta, entry, root, pending);
    }
    while (pending->len && !meta->is_damaged) {
        Siblings *next = &g_array_index(pending, Siblings, pending->len - 1);
        uint64_t context = next->at;
        uint32_t frame = next->frame;
        next->at += CONTEXT_BYTES + 8 * pm_hpc_number(meta, context + 23, 1);
        meta->is_damaged |= next->at > next->end;
        if (next->at >= next->end)
            g_array_set_size(pending, pending->len - 1);
        bool is_frame = pm_hpc_number(meta, context + 21, 1) != 0;
        if (is_frame)
            frame = add_frame(meta, context, tree, frame);
        add_context(meta, frames, context, is_frame ? frame : PM_NO_NODE);
        push_children(meta, context, frame, pending);
    }
    return pm_hpc_check(meta, "call tree", error) && pm_call_tree_finish(tree, meta->path, error)
               ? g_steal_pointer(&frames)
               : NULL;
}
