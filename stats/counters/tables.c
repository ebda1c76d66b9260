#include "stats/counters/tables.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "stats/counters/names.h"

#define STATISTICS "count,total,mean,min,max,stddev,threads,max_rank"

static void put_statistics(PmTable *table, const PmCounterSum *sum)
{
    PmSamples all = sum->samples;
    double deviation = pm_samples_deviation(&all);
    if (isnan(deviation) && isfinite(all.total))
        pm_note("stddev is empty where the profile has no sum of squares, or too few digits of it for the "
                "spread");
    pm_table_put(table, all.count, pm_counter_adds_up(sum->name) ? all.total : NAN, pm_samples_mean(&all),
                 all.min, all.max, deviation, (double)sum->threads,
                 isnan(all.max) ? NAN : (double)sum->max_rank);
}

/* Every pattern is tried, so that each knows whether it has matched. */
static bool is_chosen(const GPtrArray *patterns, const char *name)
{
    bool chosen = false;
    for (size_t i = 0; i < patterns->len; i++)
        chosen |= pm_pattern_matches(patterns->pdata[i], name, name);
    return chosen;
}

/* A share stands in for its whole where the trial has nothing else. */
static void put_counters(PmTable *table, const PmCounterSums *sums, const GPtrArray *patterns,
                         bool with_shares)
{
    for (size_t i = 0; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        g_autofree char *stem = pm_counter_sum_stem(sum);
        if (sum->context && pm_counter_sums_find(sums, stem))
            continue;
        if (patterns->len ? is_chosen(patterns, sum->name) : with_shares || !pm_counter_is_share(sum->name)) {
            pm_table_text(table, sum->name);
            put_statistics(table, sum);
        }
    }
}

PmTable *pm_counters_table(const PmCounterSums *sums, const GPtrArray *patterns)
{
    PmTable *table = pm_table_new("counters");
    pm_table_columns(table, PM_TEXT, "counter");
    pm_table_columns(table, PM_NUMBER, STATISTICS);
    put_counters(table, sums, patterns, false);
    if (!pm_table_height(table))
        put_counters(table, sums, patterns, true);
    size_t parts = sums->list->len - pm_table_height(table);
    if (parts && !patterns->len)
        pm_note(
            "%zu row%s by call path, peer or file would repeat these; see --show contexts, messages or io",
            parts, pm_plural(parts));
    return table;
}

PmTable *pm_contexts_table(const PmCounterSums *sums, const GPtrArray *patterns)
{
    PmTable *table = pm_table_new("contexts");
    pm_table_columns(table, PM_TEXT, "counter");
    pm_table_columns(table, PM_EVENT, "path");
    pm_table_columns(table, PM_NUMBER, STATISTICS);
    for (size_t i = 0; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        g_autofree char *stem = pm_counter_sum_stem(sum);
        if (sum->context && (!patterns->len || is_chosen(patterns, stem))) {
            pm_table_text(table, stem);
            pm_table_text(table, sum->context);
            put_statistics(table, sum);
        }
    }
    return table;
}
