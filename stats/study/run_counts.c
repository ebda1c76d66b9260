#include "stats/study/run_counts.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

/* The whole numbers in a name, but for those that number repeats, as in p8_run2. */
static GArray *numbers_in(const char *name)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    for (const char *at = name; *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789")) {
        g_autofree char *before = g_strndup(name, (size_t)(at - name));
        const char *end = before + strlen(before);
        while (end > before && strchr("_-=", end[-1]))
            end--;
        const char *start = end;
        while (start > before && g_ascii_isalpha(start[-1]))
            start--;
        g_autofree char *word = g_strndup(start, (size_t)(end - start));
        double number = (double)g_ascii_strtoull(at, NULL, 10);
        if (pm_word_index(word, "run|rep|repeat|try") < 0 && !(pm_word_index(word, "r") == 0 && numbers->len))
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static bool count_by_name(const GPtrArray *runs, GError **error)
{
    const PmRunSummary *first = runs->pdata[0];
    g_autoptr(GArray) model = numbers_in(first->name);
    size_t position = SIZE_MAX;
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        g_autoptr(GArray) numbers = numbers_in(run->name);
        bool clear = numbers->len && numbers->len == model->len;
        run->count = NAN; /* unless it differs from the first */
        for (size_t i = 0; clear && i < numbers->len; i++) {
            if (g_array_index(numbers, double, i) == g_array_index(model, double, i))
                continue;
            clear = position == SIZE_MAX || position == i;
            position = i;
            run->count = g_array_index(numbers, double, i);
        }
        if (!clear)
            return pm_fail(error,
                           "--by name: '%s' and '%s' do not differ in just one number; use --by with a "
                           "metadata key, or rename them",
                           first->name, run->name);
    }
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        if (isnan(run->count))
            run->count = g_array_index(model, double, position == SIZE_MAX ? 0 : position);
    }
    return true;
}

static bool count_by_key(PmRunSummary *run, const char *key, GError **error)
{
    if (pm_metadata_product(run->metadata, key, &run->count))
        return true;
    if (run->gpus > 0 && g_ascii_strcasecmp(key, "gpus") == 0) {
        run->count = run->gpus;
        return true;
    }
    const char *value = pm_run_lookup(run, key, "--by", error);
    return value &&
           pm_fail(error, "%s: --by '%s' is '%s', which is no number; for a curve a value, use --series",
                   run->origin, key, value);
}

static bool all_have(const GPtrArray *runs, const char *key, bool without_cores)
{
    for (size_t r = 0; r < runs->len; r++) {
        const PmRunSummary *run = runs->pdata[r];
        if (!pm_run_is_report(run) || !pm_metadata_get(run->metadata, key) ||
            (without_cores && run->cores > 0))
            return false;
    }
    return true;
}

static bool differ_only_in_gpus(const GPtrArray *runs)
{
    g_autoptr(GHashTable) gpus_at = g_hash_table_new(g_double_hash, g_double_equal);
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        const char *gpus = pm_metadata_get(run->metadata, "gpus"),
                   *other = g_hash_table_lookup(gpus_at, &run->cores);
        if (other && !g_str_equal(other, gpus))
            return true;
        g_hash_table_insert(gpus_at, &run->cores, (void *)gpus);
    }
    return false;
}

const char *pm_runs_default_count(const GPtrArray *runs)
{
    if (all_have(runs, "gpus", false) && differ_only_in_gpus(runs))
        return "gpus";
    return all_have(runs, "nodes", true) ? "nodes" : NULL;
}

bool pm_runs_count(const GPtrArray *runs, const char *by, GError **error)
{
    bool by_cores = !by || g_ascii_strcasecmp(by, "cores") == 0;
    bool by_name = by && g_ascii_strcasecmp(by, "name") == 0 && !((PmRunSummary *)runs->pdata[0])->count_name;
    if (by_name && !count_by_name(runs, error))
        return false;
    for (size_t i = 0; i < runs->len; i++) {
        PmRunSummary *run = runs->pdata[i];
        if (by_cores && run->cores == 0 && pm_run_is_report(run))
            return pm_fail_usage(
                error,
                "%s: does not tell its number of cores; put it into the name, as in run_np8.out, "
                "or add --by name if it is the one number that varies there",
                run->origin);
        if (by_cores && run->remedy && run->cores == 0)
            return pm_fail_usage(
                error,
                "%s: no parameter is plainly a number of cores; name the one to count, as in --by '%s'",
                run->origin, pm_metadata_at(run->metadata, 0).key);
        if (by_cores || (pm_run_is_row(run) && !by_name))
            run->count = run->cores;
        else if (!by_name && !count_by_key(run, by, error))
            return false;
        if (run->count <= 0)
            return pm_fail(error, "%s: its count is %g, and must be above 0; choose another with --by",
                           run->origin, run->count);
    }
    return true;
}

static const char *label_of(const PmRunSummary *run, const char *by)
{
    if (run->workers && (!by || g_ascii_strcasecmp(by, "cores") == 0))
        return run->workers;
    if (!pm_run_is_row(run))
        return by && g_ascii_strcasecmp(by, "name") != 0 ? by : "cores";
    const char *name = run->count_name;
    if (!name || !name[strspn(name, "0123456789")])
        return "cores";
    if (!strchr(name, '*') || pm_metadata_get(run->metadata, name))
        return name;
    PmKeyKind last = pm_key_kind(strrchr(name, '*') + 1);
    return last == PM_KEY_GPUS_PER_NODE || last == PM_KEY_GPUS_PER_RANK ? "GPUs"
           : last == PM_KEY_RANKS_PER_NODE                              ? "ranks"
                                                                        : "cores";
}

/* Cores, ranks and threads are alike enough to share an axis. */
static PmKeyKind sort_of(const char *label)
{
    PmKeyKind kind = pm_key_kind(label);
    return kind == PM_KEY_NODES || kind == PM_KEY_GPUS ? kind : PM_KEY_CORES;
}

const char *pm_runs_count_label(const GPtrArray *runs, const char *by)
{
    const PmRunSummary *first = runs->pdata[0];
    const char *label = label_of(first, by);
    for (size_t r = 1; first->count_name && r < runs->len; r++) {
        const PmRunSummary *run = runs->pdata[r];
        if (run->count_name && run->count_name != first->count_name &&
            sort_of(label_of(run, by)) != sort_of(label))
            return "count";
    }
    return label;
}
