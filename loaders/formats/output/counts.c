#include "loaders/formats/output/counts.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"

/* Slopes of the time against a number: below the first it clearly falls, and below the second too fast. */
#define FALLING (-0.15)
#define SUPERLINEAR (-1.25)

enum {
    MOST_KEYS = 200,
    MOST_OFFERS = 6,
    LEAST_JOB_ID = 1000,
    MOST_REPEATS = 100,
};

/* The values of one key in all runs. */
typedef struct {
    const char *key;
    double least, most, slope;
    size_t runs, distinct;
    bool is_whole, has_odd_number;
} Trend;

static const PmFinishedRun *run_at(const GArray *finished, size_t index)
{
    return &g_array_index(finished, PmFinishedRun, index);
}

typedef PmMetadata *(*Pairs)(const PmFinishedRun *run);

static PmMetadata *stated_counts(const PmFinishedRun *run)
{
    return run->run->counts;
}

static PmMetadata *stated_settings(const PmFinishedRun *run)
{
    return run->run->settings;
}

static PmMetadata *named_counts(const PmFinishedRun *run)
{
    return run->file->name.counts;
}

static PmMetadata *named_numbers(const PmFinishedRun *run)
{
    return run->file->name.numbers;
}

static GPtrArray *keys_of(const GArray *finished, Pairs pairs)
{
    GPtrArray *keys = g_ptr_array_new();
    for (size_t r = 0; r < finished->len && keys->len < MOST_KEYS; r++)
        pm_metadata_collect_keys(pairs(run_at(finished, r)), keys);
    return keys;
}

/* Counts and sizes are small, or products of small numbers. The id of a job is neither. */
static bool is_odd_number(double number)
{
    for (int factor = 2; factor < 20; factor++)
        while (number > 1 && fmod(number, factor) == 0)
            number /= factor;
    return number > 64;
}

static Trend trend_of(const GArray *finished, Pairs pairs, const char *key)
{
    Trend trend = {key, INFINITY, -INFINITY, .is_whole = true};
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    double x = 0, y = 0, xx = 0, xy = 0;
    for (size_t r = 0; r < finished->len; r++) {
        const PmFinishedRun *run = run_at(finished, r);
        const char *value = pm_metadata_get(pairs(run), key);
        double number = 0;
        if (!value)
            continue;
        trend.runs++;
        trend.is_whole &= pm_text_to_number(value, &number) && number == floor(number) && number < 1e15;
        trend.has_odd_number |=
            g_hash_table_add(values, (void *)value) && trend.is_whole && is_odd_number(number);
        trend.least = fmin(trend.least, number);
        trend.most = fmax(trend.most, number);
        double cost = log(run->lead->greatest_value);
        cost *= run->lead->is_rate && pm_measure_of(run->lead->key).direction == PM_HIGHER_IS_BETTER ? -1 : 1;
        x += log(number);
        y += cost;
        xx += log(number) * log(number);
        xy += log(number) * cost;
    }
    trend.distinct = g_hash_table_size(values);
    trend.slope = ((double)trend.runs * xy - x * y) / ((double)trend.runs * xx - x * x);
    return trend;
}

static bool any_count_varies(const GArray *finished, Pairs pairs)
{
    g_autoptr(GPtrArray) keys = keys_of(finished, pairs);
    for (size_t k = 0; k < keys->len; k++)
        if (pm_key_counts_workers(pm_key_kind(keys->pdata[k])) &&
            trend_of(finished, pairs, keys->pdata[k]).distinct > 1)
            return true;
    return false;
}

/* As "np4" does beside "threads: 4". */
static bool restates_count(const GArray *finished, const char *key)
{
    const PmMetadata *first = stated_counts(run_at(finished, 0));
    for (size_t i = 0; i < first->len; i++) {
        const char *stated = pm_metadata_at(first, i).key;
        size_t same = 0;
        for (size_t r = 0; r < finished->len; r++)
            same += !pm_metadata_get(named_counts(run_at(finished, r)), stated) &&
                    pm_metadata_get(named_counts(run_at(finished, r)), key) ==
                        pm_metadata_get(stated_counts(run_at(finished, r)), stated);
        if (same == finished->len && pm_word_index(stated, "ranks|threads") >= 0 &&
            pm_word_index(key, "ranks|threads") >= 0)
            return true;
    }
    return false;
}

/* A name fills in what the output does not state. It also corrects a count that is the same in all outputs,
 * which is that of the machine. */
static void take_counts_from_names(const GArray *finished)
{
    g_autoptr(GPtrArray) keys = keys_of(finished, named_counts);
    bool any_varies = any_count_varies(finished, named_counts) || any_count_varies(finished, stated_counts);
    for (size_t k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        Trend named = trend_of(finished, named_counts, key), stated = trend_of(finished, stated_counts, key);
        /* In "T300_np4" the first is no count. */
        if ((named.distinct == 1 && named.runs == finished->len && any_varies && named.most > 64) ||
            restates_count(finished, key))
            continue;
        for (size_t r = 0; r < finished->len; r++) {
            const char *value = pm_metadata_get(named_counts(run_at(finished, r)), key);
            PmMetadata *counts = stated_counts(run_at(finished, r));
            if (value && (!pm_metadata_get(counts, key) || (stated.distinct == 1 && named.distinct > 1)))
                pm_metadata_set(counts, key, value);
        }
    }
}

static bool is_numbering(Trend trend)
{
    return trend.least <= 1 && trend.most - trend.least + 1 == (double)trend.distinct;
}

static bool is_job_id(Trend trend)
{
    return pm_key_kind(trend.key) == PM_KEY_MOMENT || trend.has_odd_number ||
           (trend.least >= LEAST_JOB_ID && trend.most < 2 * trend.least);
}

static bool may_be_count(Trend trend, size_t runs)
{
    PmKeyKind kind = pm_key_kind(trend.key);
    return trend.is_whole && trend.distinct > 1 && trend.least >= 1 && trend.most <= PM_MOST_THREADS &&
           2 * trend.runs > runs && !is_job_id(trend) &&
           (kind == PM_KEY_OTHER || kind == PM_KEY_REPEAT || kind == PM_KEY_LAYOUT ||
            pm_has_word(trend.key, "n|max|size"));
}

/* 1, 2, 3 may number the runs, and a name such as "run4" says that it does. */
static bool is_evident_count(Trend trend)
{
    return trend.slope < FALLING && trend.slope > SUPERLINEAR && pm_key_kind(trend.key) != PM_KEY_REPEAT &&
           !(is_numbering(trend) && g_str_has_prefix(trend.key, "number"));
}

static void add_candidates(const GArray *finished, Pairs pairs, GArray *candidates)
{
    g_autoptr(GPtrArray) keys = keys_of(finished, pairs);
    for (size_t k = 0; k < keys->len; k++) {
        Trend trend = trend_of(finished, pairs, keys->pdata[k]);
        if (may_be_count(trend, finished->len))
            g_array_append_val(candidates, trend);
    }
}

static bool is_typed(const char *key, const char *typed)
{
    g_autofree char *list = g_strdelimit(g_strdup(typed ? typed : ""), "*", '|');
    return pm_word_index(key, list) >= 0;
}

/* The study takes a key of an unknown name for a setting, so ids and repeats get names that it knows. */
static void take_numbers_from_names(const GArray *finished, const char *count)
{
    g_autoptr(GPtrArray) keys = keys_of(finished, named_numbers);
    for (size_t k = 0; k < keys->len; k++) {
        Trend trend = trend_of(finished, named_numbers, keys->pdata[k]);
        bool is_bare = g_str_has_prefix(trend.key, "number") && !is_typed(trend.key, count);
        const char *key = is_bare && is_job_id(trend)                                   ? "jobid"
                          : is_bare && is_numbering(trend) && trend.most < MOST_REPEATS ? "run"
                                                                                        : trend.key;
        for (size_t r = 0; (trend.distinct > 1 || !is_bare) && r < finished->len; r++) {
            const char *value = pm_metadata_get(named_numbers(run_at(finished, r)), trend.key);
            if (value && !pm_metadata_get(stated_settings(run_at(finished, r)), key))
                pm_metadata_set(stated_settings(run_at(finished, r)), key, value);
        }
    }
}

/* A program with threads has one rank and the reverse, and a serial one has one of everything. */
static void fill_in_ones(const GArray *finished, const char *unnamed)
{
    g_autoptr(GPtrArray) keys = keys_of(finished, stated_counts);
    for (size_t r = 0; r < finished->len; r++) {
        const PmFinishedRun *run = run_at(finished, r);
        PmMetadata *counts = stated_counts(run);
        bool is_serial =
            pm_names_serial_version(run->file->name.words) || pm_names_serial_version(run->lead->key);
        bool has_factor = pm_metadata_get(counts, "ranks") || pm_metadata_get(counts, "threads");
        for (size_t k = 0; k < keys->len; k++)
            if (!pm_metadata_get(counts, keys->pdata[k]) &&
                (is_serial || (has_factor && pm_word_index(keys->pdata[k], "ranks|threads") >= 0)))
                pm_metadata_set(counts, keys->pdata[k], "1");
        if (is_serial && unnamed && !pm_metadata_get(stated_settings(run), unnamed))
            pm_metadata_set(stated_settings(run), unnamed, "1");
    }
}

static void tell_what_was_read(const PmFinishedRun *run)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    g_ptr_array_add(pairs, (void *)pm_phrase("%s = %s", run->lead->key, run->lead->greatest));
    const PmMetadata *const lists[] = {stated_counts(run), named_numbers(run), stated_settings(run)};
    for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
        for (size_t i = 0; i < lists[l]->len; i++)
            if (pm_key_kind(pm_metadata_at(lists[l], i).key) != PM_KEY_COMMAND)
                g_ptr_array_add(pairs, (void *)pm_phrase("%s = %s", pm_metadata_at(lists[l], i).key,
                                                         pm_metadata_at(lists[l], i).value));
    g_autofree char *list = pm_join_some(pairs, 12);
    pm_warn("%s and its name were read as %s", run->file->path, list);
}

static bool ask(const GArray *finished, const GArray *candidates, const char *path, GError **error)
{
    tell_what_was_read(run_at(finished, 0));
    const Trend *trends = (const void *)candidates->data;
    for (size_t i = 0; i < MIN(candidates->len, MOST_OFFERS); i++)
        pm_offer(pm_phrase("if the count is %s, which goes from %.0f to %.0f", trends[i].key, trends[i].least,
                           trends[i].most),
                 pm_phrase("--by %s", pm_quoted(trends[i].key)));
    if (candidates->len == 2)
        pm_offer("if it is their product",
                 pm_phrase("--by %s", pm_quoted(pm_phrase("%s*%s", trends[0].key, trends[1].key))));
    return candidates->len
               ? pm_fail(error,
                         "%s: no word says which number is the count; choose it with --by, or with --extract "
                         "'cores=REGEX'",
                         path)
               : pm_fail(error,
                         "%s: neither the outputs nor their names tell the count; put it in the names, as in "
                         "np4.out, or say where it stands with --extract 'cores=REGEX'",
                         path);
}

bool pm_output_settle_counts(const GArray *finished, const char *path, const PmRequest *request,
                             const char **unnamed, GError **error)
{
    *unnamed = NULL;
    take_counts_from_names(finished);
    g_autoptr(GArray) candidates = g_array_sized_new(false, false, sizeof(Trend), 1);
    g_autoptr(GPtrArray) counts = keys_of(finished, stated_counts);
    if (!request->count_column && !any_count_varies(finished, stated_counts)) {
        add_candidates(finished, named_numbers, candidates);
        add_candidates(finished, stated_counts, candidates);
        add_candidates(finished, stated_settings, candidates);
    }
    const Trend *chosen = NULL;
    bool is_evident = true;
    for (const Trend *trend = (const void *)candidates->data;
         trend < &g_array_index(candidates, Trend, candidates->len); trend++) {
        if (!is_evident_count(*trend))
            continue;
        /* Two that are in proportion give the same speedups. */
        is_evident &= !chosen || fabs(trend->slope - chosen->slope) < 1e-9;
        chosen = chosen ? chosen : trend;
    }
    *unnamed = chosen && is_evident ? chosen->key : NULL;
    if (!*unnamed && !request->count_column && !request->count_optional && !request->all_metrics &&
        (candidates->len || !counts->len))
        return ask(finished, candidates, path, error);
    take_numbers_from_names(finished, *unnamed ? *unnamed : request->count_column);
    fill_in_ones(finished, *unnamed);
    return true;
}
