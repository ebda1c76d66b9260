#include "stats/counters/sums.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/counters/names.h"

static double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

/* The spread is the difference of two sums with at most 16 digits. Where that says less than the range does,
 * as for two samples or equal ones, the range decides. */
static PmSamples samples_of(const PmCounter *row)
{
    double count = row->count > 0 ? finite_or_nan(row->count) : NAN, mean = finite_or_nan(row->mean);
    PmSamples samples = {count,
                         count * mean,
                         finite_or_nan(row->min),
                         finite_or_nan(row->max),
                         mean,
                         0,
                         fabs(row->sum_of_squares - count * mean * mean),
                         1e-14 * finite_or_nan(row->sum_of_squares)};
    double least = pow(samples.max - samples.min, 2) / 2, most = least * count / 2;
    if (row->min == row->max || (count >= 2 && most - least < samples.doubt)) {
        samples.squares = least;
        samples.doubt = most - least;
    }
    return samples;
}

/* The pairwise update of Chan, Golub and LeVeque. */
void pm_samples_add(PmSamples *samples, const PmCounter *row)
{
    PmSamples more = samples_of(row);
    if (samples->count == 0) {
        *samples = more;
        return;
    }
    double gap = more.origin - samples->origin - samples->shift,
           share = more.count / (samples->count + more.count);
    samples->squares += more.squares + gap * gap * samples->count * share;
    samples->doubt += more.doubt;
    samples->shift += gap * share;
    samples->count += more.count;
    samples->total += more.total;
    samples->min = isnan(more.min) || more.min < samples->min ? more.min : samples->min;
    samples->max = isnan(more.max) || more.max > samples->max ? more.max : samples->max;
}

double pm_samples_mean(const PmSamples *samples)
{
    bool close = samples->min == samples->max || pm_range_is_narrow(samples->min, samples->max);
    return close && !isnan(samples->count) ? samples->origin + samples->shift
                                           : samples->total / samples->count;
}

double pm_samples_deviation(const PmSamples *samples)
{
    if (samples->min == samples->max)
        return 0;
    return samples->doubt > 0.01 * samples->squares ? NAN : sqrt(samples->squares / samples->count);
}

size_t pm_rank_end(const PmTrial *trial, size_t first)
{
    size_t end = first;
    while (end < trial->threads->len &&
           pm_trial_thread(trial, end)->rank == pm_trial_thread(trial, first)->rank)
        end++;
    return end;
}

static void add_row(PmCounterSums *sums, const PmCounter *row, int rank)
{
    PmCounterSum *sum = g_hash_table_lookup(sums->by_name, row->name);
    if (!sum) {
        if (pm_counter_is_marker(row->name))
            return;
        sum = g_new(PmCounterSum, 1);
        *sum = (PmCounterSum){.name = row->name, .max_rank = rank, .last_rank = -1};
        g_ptr_array_add(sums->list, sum);
        g_hash_table_insert(sums->by_name, (void *)row->name, sum);
    }
    if (row->max > sum->samples.max)
        sum->max_rank = rank;
    pm_samples_add(&sum->samples, row);
    sum->threads++;
    sum->ranks += rank != sum->last_rank;
    sum->last_rank = rank;
}

/* Keeps the fullest report of each leak. Returns false if this one is at odds with an earlier one. */
static bool keep_leak(GHashTable *leaks, const PmCounter *row)
{
    const PmCounter *known = g_hash_table_lookup(leaks, row->name);
    if (!known || row->count > known->count)
        g_hash_table_insert(leaks, (void *)row->name, (void *)row);
    return !known || (known->count == row->count && known->mean == row->mean);
}

static void add_ranks(PmCounterSums *sums)
{
    const PmTrial *trial = sums->trial;
    g_autoptr(GHashTable) leaks = g_hash_table_new(NULL, NULL);
    bool leaks_agree = true;
    for (size_t t = 0; t < trial->threads->len;) {
        int rank = pm_trial_thread(trial, t)->rank;
        for (size_t end = pm_rank_end(trial, t); t < end; t++) {
            const PmCounter *rows;
            for (size_t i = 0, count = pm_thread_counters(trial, t, &rows); i < count; i++) {
                if (rows[i].count == 0)
                    continue;
                if (g_str_has_prefix(rows[i].name, PM_LEAK_PREFIX))
                    leaks_agree &= keep_leak(leaks, &rows[i]);
                else
                    add_row(sums, &rows[i], rank);
            }
        }
        GHashTableIter each;
        g_hash_table_iter_init(&each, leaks);
        for (void *row; g_hash_table_iter_next(&each, NULL, &row); g_hash_table_iter_remove(&each))
            add_row(sums, row, rank);
    }
    if (!leaks_agree)
        pm_warn("%s: threads of one rank report a leak differently; the report with the most blocks counts",
                trial->origin);
}

/* A program may put the mark into a name of its own, so what precedes it must be a counter too. A leak is
 * the exception: TAU often writes only its context. */
static const char *find_context(const PmCounterSums *sums, const char *name)
{
    for (const char *mark = name; (mark = strstr(mark, PM_CONTEXT_MARK)); mark++) {
        g_autofree char *stem = g_strndup(name, (size_t)(mark - name));
        if (g_str_has_prefix(name, PM_LEAK_PREFIX) || pm_counter_sums_find(sums, stem))
            return mark + strlen(PM_CONTEXT_MARK);
    }
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return pm_compare_natural((*(PmCounterSum *const *)a)->name, (*(PmCounterSum *const *)b)->name);
}

PmCounterSums *pm_counter_sums_new(const PmTrial *trial)
{
    PmCounterSums *sums = g_new(PmCounterSums, 1);
    *sums = (PmCounterSums){trial, g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL)};
    add_ranks(sums);
    g_ptr_array_sort(sums->list, by_name);
    g_autoptr(GPtrArray) undefined = g_ptr_array_new();
    for (size_t i = 0; i < sums->list->len; i++) {
        PmCounterSum *sum = sums->list->pdata[i];
        sum->context = find_context(sums, sum->name);
        if (!isfinite(sum->samples.total + sum->samples.min + sum->samples.max))
            g_ptr_array_add(undefined, (void *)sum->name);
    }
    if (undefined->len) {
        g_autofree char *names = pm_join_some(undefined, 2);
        pm_warn("%s: cells are empty where they rest on inf, nan or a negative count, in %s", trial->origin,
                names);
    }
    return sums;
}

void pm_counter_sums_free(PmCounterSums *sums)
{
    g_ptr_array_unref(sums->list);
    g_hash_table_unref(sums->by_name);
    g_free(sums);
}

const PmCounterSum *pm_counter_sums_find(const PmCounterSums *sums, const char *name)
{
    return g_hash_table_lookup(sums->by_name, pm_intern(name));
}

char *pm_counter_sum_stem(const PmCounterSum *sum)
{
    return sum->context ? g_strndup(sum->name, (size_t)(sum->context - sum->name) - strlen(PM_CONTEXT_MARK))
                        : g_strdup(sum->name);
}
