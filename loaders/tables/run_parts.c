#include "loaders/tables/run_parts.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"

#define TOTAL_WORDS "total|all|overall|whole"

typedef struct {
    GPtrArray *all;
    const char *key;
    bool of_ranks;
} Parts;

void pm_table_run_free(PmTableRun *run)
{
    if (!run)
        return;
    g_array_unref(run->metadata);
    g_clear_pointer(&run->phases, g_array_unref);
    g_free(run);
}

static const char *value_in(const GPtrArray *all, size_t row, const char *key)
{
    return pm_metadata_get(((PmTableRun *)all->pdata[row])->metadata, key);
}

static PmGrouping *grouping_by(const GPtrArray *all, const char *key)
{
    g_autofree const char **values = g_new(const char *, all->len + 1);
    for (size_t row = 0; row < all->len; row++)
        values[row] =
            key ? value_in(all, row, key) : pm_number_phrase(((PmTableRun *)all->pdata[row])->count);
    return pm_grouping_of_texts(values, all->len);
}

/* Rows of one setting are told apart by how often their part has come before: the second row of rank 0 starts
 * the second run. */
static PmGrouping *runs_among(const PmGrouping *settings, const PmGrouping *parts)
{
    g_autoptr(PmGrouping) both = pm_grouping_cross(settings, parts);
    g_autofree uint32_t *met = g_new0(uint32_t, both->distinct);
    g_autoptr(PmGrouping) repeats = pm_grouping_new(settings->count);
    for (size_t row = 0; row < settings->count; row++)
        repeats->of[row] = met[both->of[row]]++;
    return pm_grouping_cross(settings, repeats);
}

PmRunFinder *pm_run_finder_new(const PmGrouping *parts, const PmGrouping *settings)
{
    PmRunFinder *finder = g_new(PmRunFinder, 1);
    *finder = (PmRunFinder){parts, pm_grouping_cross(settings, settings), runs_among(settings, parts)};
    return finder;
}

void pm_run_finder_free(PmRunFinder *finder)
{
    pm_grouping_free(finder->settings);
    pm_grouping_free(finder->runs);
    g_free(finder);
}

/* A column describes whole runs unless it would make more of them. */
bool pm_run_finder_try(PmRunFinder *finder, const PmGrouping *values, PmKeyKind kind)
{
    g_autoptr(PmGrouping) finer = pm_grouping_cross(finder->settings, values);
    g_autoptr(PmGrouping) runs = runs_among(finer, finder->parts);
    bool is_setting = kind <= PM_KEY_SIZE_PER_WORKER || (kind >= PM_KEY_PROGRAM && kind <= PM_KEY_REVISION);
    if (runs->distinct > finder->runs->distinct && !is_setting)
        return false;
    pm_grouping_free(finder->settings);
    pm_grouping_free(finder->runs);
    finder->settings = g_steal_pointer(&finer);
    finder->runs = g_steal_pointer(&runs);
    return true;
}

static PmGrouping *find_runs(const Parts *parts, const GPtrArray *keys)
{
    g_autoptr(PmGrouping) part = grouping_by(parts->all, parts->key), counts = grouping_by(parts->all, NULL);
    g_autoptr(PmRunFinder) finder = pm_run_finder_new(part, counts);
    for (size_t k = 0; k < keys->len; k++) {
        PmKeyKind kind = pm_key_kind(keys->pdata[k]);
        if (keys->pdata[k] == parts->key || kind == PM_KEY_RESULT)
            continue;
        g_autoptr(PmGrouping) own = grouping_by(parts->all, keys->pdata[k]);
        /* A rank has its own share of the size. */
        pm_run_finder_try(finder, own, parts->of_ranks && pm_key_is_size(kind) ? PM_KEY_OTHER : kind);
    }
    return pm_grouping_cross(finder->runs, finder->runs);
}

static bool is_total(const Parts *parts, const PmTableRun *row)
{
    const char *value = pm_metadata_get(row->metadata, parts->key);
    return value && pm_has_word(value, TOTAL_WORDS);
}

/* Ranks count from 0 or 1, and stay within the count unless that is of nodes. The rank of a matrix does not.
 */
static bool holds_ranks(const GPtrArray *all, const char *key)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    double least = INFINITY, most = 0, rank;
    for (size_t row = 0; row < all->len; row++) {
        const char *value = value_in(all, row, key);
        if (!value || !pm_text_to_number(value, &rank) || rank != floor(rank) || rank < 0)
            return false;
        g_hash_table_add(met, (void *)value);
        least = fmin(least, rank);
        most = fmax(most, rank);
    }
    return least <= 1 && most > least && g_hash_table_size(met) == most - least + 1;
}

static bool has_total(const Parts *parts)
{
    for (size_t row = 0; row < parts->all->len; row++) {
        const char *value = value_in(parts->all, row, parts->key);
        if (value && (!row || value != value_in(parts->all, row - 1, parts->key)) &&
            pm_has_word(value, TOTAL_WORDS))
            return true;
    }
    return false;
}

/* Under any name, a key holds phases if its rows called total are about the sum of its others. */
static bool holds_phases(const Parts *parts)
{
    double totals = 0, others = 0;
    if (pm_key_kind(parts->key) != PM_KEY_PHASE && !has_total(parts))
        return false;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < parts->all->len; row++) {
        const PmTableRun *read = parts->all->pdata[row];
        *(is_total(parts, read) ? &totals : &others) += read->value;
        g_hash_table_add(met, (void *)value_in(parts->all, row, parts->key));
    }
    if (pm_key_kind(parts->key) == PM_KEY_PHASE)
        return g_hash_table_size(met) > 1;
    return g_hash_table_size(met) > 2 && totals >= 0.98 * others && totals <= 1.25 * others;
}

static double value_of_run(const Parts *parts, const GPtrArray *rows, const PmMetric *metric)
{
    double sum = 0, least = INFINITY, most = 0, total = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const PmTableRun *row = rows->pdata[i];
        sum += row->value;
        least = fmin(least, row->value);
        most = fmax(most, row->value);
        total = is_total(parts, row) ? fmax(total, row->value) : total;
    }
    if (!parts->of_ranks)
        return total > 0 ? total : sum;
    if (metric->direction != PM_HIGHER_IS_BETTER)
        return most;
    /* The ranks' own throughputs add up. */
    return metric->basis == PM_OF_PIECE && least < most ? sum : least;
}

/* Those of the rows, unless they pass the run's time, or those of the slowest rank. */
static GArray *phases_of_run(const Parts *parts, const GPtrArray *rows, double value)
{
    g_autoptr(GArray) phases = g_array_new(false, false, sizeof(PmPhase));
    double sum = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const PmTableRun *row = rows->pdata[i];
        const char *name = pm_metadata_get(row->metadata, parts->key);
        if (parts->of_ranks && row->value == value)
            return row->phases ? g_array_ref(row->phases) : NULL;
        if (!parts->of_ranks && !is_total(parts, row)) {
            g_array_append_vals(phases, &(PmPhase){name ? name : pm_intern("(unnamed)"), row->value}, 1);
            sum += row->value;
        }
    }
    return phases->len && sum <= 1.02 * value ? g_steal_pointer(&phases) : NULL;
}

/* The first row becomes the run, with the pairs that all its rows have. */
static void join_rows(const Parts *parts, const GPtrArray *rows, const PmMetric *metric)
{
    PmTableRun *run = rows->pdata[0];
    double value = value_of_run(parts, rows, metric);
    GArray *phases = pm_metric_in_seconds(metric) ? phases_of_run(parts, rows, value) : NULL;
    g_clear_pointer(&run->phases, g_array_unref);
    run->phases = phases;
    run->value = value;
    for (size_t r = 1; r < rows->len; r++)
        for (unsigned i = run->metadata->len; i-- > 0;) {
            PmPair pair = pm_metadata_at(run->metadata, i);
            if (pm_metadata_get(((PmTableRun *)rows->pdata[r])->metadata, pair.key) != pair.value)
                g_array_remove_index(run->metadata, i);
        }
    pm_metadata_set(run->metadata, parts->key, PM_JOINED_PARTS);
}

static void join(const Parts *parts, const GPtrArray *keys, const PmMetric *metric)
{
    GPtrArray *all = parts->all;
    g_autoptr(PmGrouping) runs = find_runs(parts, keys);
    if (runs->distinct == all->len)
        return;
    g_autoptr(GPtrArray) rows_of_run = pm_grouping_lists(runs, all);
    size_t kept = 0;
    for (size_t row = 0; row < all->len; row++) {
        const GPtrArray *rows = rows_of_run->pdata[runs->of[row]];
        if (rows->pdata[0] != all->pdata[row])
            continue;
        join_rows(parts, rows, metric);
        all->pdata[row] = all->pdata[kept];
        all->pdata[kept++] = rows->pdata[0];
    }
    g_ptr_array_set_size(all, (int)kept);
}

void pm_join_parts_of_runs(GPtrArray *runs, const PmMetric *metric, const PmRequest *request)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < runs->len; row++) {
        const PmMetadata *metadata = ((PmTableRun *)runs->pdata[row])->metadata;
        for (size_t i = 0; i < metadata->len; i++)
            if (g_hash_table_add(met, (void *)pm_metadata_at(metadata, i).key))
                g_ptr_array_add(keys, (void *)pm_metadata_at(metadata, i).key);
    }
    /* Ranks come last, since each has its own phases. */
    for (int of_ranks = 0; of_ranks <= 1; of_ranks++) {
        for (size_t k = 0; k < keys->len; k++) {
            Parts parts = {runs, keys->pdata[k], of_ranks};
            PmKeyKind kind = pm_key_kind(parts.key);
            if (pm_request_names_key(request, parts.key) || kind == PM_KEY_RESULT ||
                pm_word_index(parts.key, "test|benchmark") >= 0 || pm_key_counts_workers(kind))
                continue;
            if (of_ranks ? kind == PM_KEY_RANK && holds_ranks(runs, parts.key)
                         : metric->direction != PM_HIGHER_IS_BETTER && holds_phases(&parts))
                join(&parts, keys, metric);
        }
    }
}
