#include "loaders/formats/csv/timing_parts.h"

#include <math.h>

#include "core/base/grouping.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"
#include "core/vocabulary/key_kinds.h"

#define TOTAL_WORDS "total|all|overall|whole"

typedef struct {
    GPtrArray *trials;
    const char *key;
    bool of_ranks;
} Parts;

static const char *value_in(const GPtrArray *trials, size_t row, const char *key)
{
    return pm_metadata_get(((PmTrial *)trials->pdata[row])->metadata, key);
}

static PmGrouping *grouping_by(const GPtrArray *trials, const char *key)
{
    g_autofree const char **values = g_new(const char *, trials->len + 1);
    for (size_t row = 0; row < trials->len; row++)
        values[row] =
            key ? value_in(trials, row, key) : pm_phrase("%.17g", ((PmTrial *)trials->pdata[row])->cores);
    return pm_grouping_of_texts(values, trials->len);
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

/* A column describes the whole run unless it would make more runs, as a rank's own host or load would. */
static PmGrouping *find_runs(const Parts *parts, const GPtrArray *keys)
{
    g_autoptr(PmGrouping) part = grouping_by(parts->trials, parts->key);
    g_autoptr(PmGrouping) settings = grouping_by(parts->trials, NULL);
    g_autoptr(PmGrouping) runs = runs_among(settings, part);
    for (size_t k = 0; k < keys->len; k++) {
        PmKeyKind kind = pm_key_kind(keys->pdata[k]);
        if (keys->pdata[k] == parts->key || kind == PM_KEY_RESULT)
            continue;
        g_autoptr(PmGrouping) own = grouping_by(parts->trials, keys->pdata[k]);
        g_autoptr(PmGrouping) finer = pm_grouping_cross(settings, own);
        g_autoptr(PmGrouping) its_runs = runs_among(finer, part);
        if (its_runs->distinct > runs->distinct && (kind < PM_KEY_PROGRAM || kind > PM_KEY_REVISION))
            continue;
        pm_grouping_free(settings);
        pm_grouping_free(runs);
        settings = g_steal_pointer(&finer);
        runs = g_steal_pointer(&its_runs);
    }
    return g_steal_pointer(&runs);
}

static bool is_total(const Parts *parts, const PmTrial *row)
{
    const char *value = pm_metadata_get(row->metadata, parts->key);
    return value && pm_has_word(value, TOTAL_WORDS);
}

/* Ranks count from 0 or 1, and stay within the count unless that is of nodes. The rank of a matrix does not.
 */
static bool holds_ranks(const GPtrArray *trials, const char *key)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    double least = INFINITY, most = 0, rank;
    for (size_t row = 0; row < trials->len; row++) {
        const char *value = value_in(trials, row, key);
        if (!value || !pm_text_to_number(value, &rank) || rank != floor(rank) || rank < 0)
            return false;
        g_hash_table_add(met, (void *)value);
        least = fmin(least, rank);
        most = fmax(most, rank);
    }
    return least <= 1 && most > least && g_hash_table_size(met) == most - least + 1;
}

/* Under any name, a key holds phases if its rows called total are about the sum of its others. */
static bool holds_phases(const Parts *parts)
{
    double totals = 0, others = 0;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < parts->trials->len; row++) {
        const PmTrial *trial = parts->trials->pdata[row];
        *(is_total(parts, trial) ? &totals : &others) += trial->run_time;
        g_hash_table_add(met, (void *)value_in(parts->trials, row, parts->key));
    }
    if (pm_key_kind(parts->key) == PM_KEY_PHASE)
        return g_hash_table_size(met) > 1;
    return g_hash_table_size(met) > 2 && totals >= 0.98 * others && totals <= 1.25 * others;
}

static double value_of_run(const Parts *parts, const GPtrArray *rows, const PmMetric *metric)
{
    double sum = 0, least = INFINITY, most = 0, total = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const PmTrial *row = rows->pdata[i];
        sum += row->run_time;
        least = fmin(least, row->run_time);
        most = fmax(most, row->run_time);
        total = is_total(parts, row) ? fmax(total, row->run_time) : total;
    }
    if (!parts->of_ranks)
        return total > 0 ? total : sum;
    if (metric->direction != PM_HIGHER_IS_BETTER)
        return most;
    /* The ranks' own throughputs add up. */
    return metric->basis == PM_OF_PIECE && least < most ? sum : least;
}

/* The first row becomes the run, with the pairs that all its rows have. */
static void join_rows(const Parts *parts, const GPtrArray *rows, const PmMetric *metric)
{
    PmTrial *run = rows->pdata[0];
    run->run_time = value_of_run(parts, rows, metric);
    for (size_t r = 1; r < rows->len; r++)
        for (unsigned i = run->metadata->len; i-- > 0;) {
            PmPair pair = pm_metadata_at(run->metadata, i);
            if (pm_metadata_get(((PmTrial *)rows->pdata[r])->metadata, pair.key) != pair.value)
                g_array_remove_index(run->metadata, i);
        }
    pm_metadata_set(run->metadata, parts->key, PM_JOINED_PARTS);
}

static void join(const Parts *parts, const GPtrArray *keys, const PmMetric *metric)
{
    GPtrArray *trials = parts->trials;
    g_autoptr(PmGrouping) runs = find_runs(parts, keys);
    if (runs->distinct == trials->len)
        return;
    g_autoptr(GPtrArray) rows_of_run = pm_grouping_lists(runs, trials);
    size_t kept = 0;
    for (size_t row = 0; row < trials->len; row++) {
        const GPtrArray *rows = rows_of_run->pdata[runs->of[row]];
        if (rows->pdata[0] != trials->pdata[row])
            continue;
        join_rows(parts, rows, metric);
        trials->pdata[row] = trials->pdata[kept];
        trials->pdata[kept++] = rows->pdata[0];
    }
    g_ptr_array_set_size(trials, (int)kept);
}

void pm_join_parts_of_runs(GPtrArray *trials, const GPtrArray *keys, const PmRequest *request)
{
    if (!trials->len)
        return;
    PmMetric metric = *pm_trial_metric(trials->pdata[0], 0);
    metric = pm_metric_in_seconds(&metric) && metric.kind != PM_METRIC_COUNTER
                 ? metric
                 : pm_metric_of_key(metric.name);
    /* Ranks come last, since each has its own phases. */
    for (int of_ranks = 0; of_ranks <= 1; of_ranks++) {
        for (size_t k = 0; k < keys->len; k++) {
            Parts parts = {trials, keys->pdata[k], of_ranks};
            PmKeyKind kind = pm_key_kind(parts.key);
            if (pm_request_names_key(request, parts.key) || kind == PM_KEY_RESULT)
                continue;
            if (of_ranks ? kind == PM_KEY_RANK && holds_ranks(trials, parts.key)
                         : metric.direction != PM_HIGHER_IS_BETTER && holds_phases(&parts))
                join(&parts, keys, &metric);
        }
    }
}
