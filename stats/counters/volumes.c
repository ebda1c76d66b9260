/* Bytes by file and by leaking call path. A counter and its parts tell of the same bytes, so the counter
 * itself gives a row only for what its parts leave over. */
#include <math.h>
#include <string.h>

#include "stats/counters/names.h"
#include "stats/counters/tables.h"

static void put_io(PmTable *table, const PmCounterSums *sums, const PmIoKind *kind, const PmCounterSum *sum)
{
    const char *suffix = sum->name + strlen(kind->bytes);
    g_autofree char *file =
        *suffix ? g_strndup(suffix + strlen(" <file="), strlen(suffix) - strlen(" <file=>")) : NULL;
    g_autofree char *rate_name = g_strconcat(kind->bandwidth, suffix, NULL);
    const PmCounterSum *rate = pm_counter_sums_find(sums, rate_name);
    PmSamples rates = rate ? rate->samples : PM_NO_SAMPLES;
    pm_table_text(table, file);
    pm_table_text(table, kind->operation);
    pm_table_text(table, kind->interface);
    pm_table_put(table, sum->samples.count, round(sum->samples.total), pm_samples_mean(&rates), rates.min,
                 rates.max, (double)sum->ranks);
}

static void put_io_of_kind(PmTable *table, const PmCounterSums *sums, const PmIoKind *kind)
{
    double calls = 0, bytes = 0;
    for (size_t i = 0; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        const char *suffix = sum->context ? NULL : pm_counter_file_suffix(sum->name, kind->bytes);
        if (suffix && *suffix) {
            put_io(table, sums, kind, sum);
            calls += sum->samples.count;
            bytes += sum->samples.total;
        }
    }
    const PmCounterSum *all = pm_counter_sums_find(sums, kind->bytes);
    if (all && calls == 0) {
        put_io(table, sums, kind, all);
    } else if (all && all->samples.count > calls) {
        pm_table_text(table, NULL);
        pm_table_text(table, kind->operation);
        pm_table_text(table, kind->interface);
        pm_table_put(table, all->samples.count - calls, round(all->samples.total - bytes), NAN, NAN, NAN,
                     NAN);
    }
}

PmTable *pm_io_table(const PmCounterSums *sums)
{
    PmTable *table = pm_table_new("io");
    pm_table_columns(table, PM_TEXT, "file,operation,interface");
    pm_table_columns(table, PM_NUMBER, "calls,bytes,mean_mb_s,min_mb_s,max_mb_s,ranks");
    for (const PmIoKind *kind = pm_io_kinds; kind->interface; kind++)
        put_io_of_kind(table, sums, kind);
    pm_table_keep_largest(table, "bytes", SIZE_MAX);
    return table;
}

/* What the contexts of the counter at `index` hold. Their names start with its own, and so they follow it. */
static PmSamples sum_contexts(const PmCounterSums *sums, size_t index)
{
    const char *name = ((const PmCounterSum *)sums->list->pdata[index])->name;
    PmSamples parts = {0};
    for (size_t i = index + 1; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        if (!g_str_has_prefix(sum->name, name))
            break;
        if (sum->context == sum->name + strlen(name) + strlen(PM_CONTEXT_MARK)) {
            parts.count += sum->samples.count;
            parts.total += sum->samples.total;
        }
    }
    return parts;
}

PmTable *pm_leaks_table(const PmCounterSums *sums)
{
    PmTable *table = pm_table_new("leaks");
    pm_table_columns(table, PM_EVENT, "path");
    pm_table_columns(table, PM_TEXT, "allocation");
    pm_table_columns(table, PM_NUMBER, "blocks,bytes,min,max,ranks");
    pm_table_set_unit(table, "min,max", "bytes");
    for (size_t i = 0; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        if (!g_str_has_prefix(sum->name, PM_LEAK_PREFIX))
            continue;
        PmSamples all = sum->samples, parts = sum->context ? (PmSamples){0} : sum_contexts(sums, i);
        if (all.count <= parts.count)
            continue;
        g_autofree char *stem = pm_counter_sum_stem(sum);
        pm_table_text(table, sum->context);
        pm_table_text(table, stem + MIN(strlen(PM_LEAK_PREFIX), strlen(stem)));
        pm_table_put(table, all.count - parts.count, round(all.total - parts.total));
        if (parts.count == 0)
            pm_table_put(table, all.min, all.max, (double)sum->ranks);
        else
            pm_table_put(table, NAN, NAN, NAN);
    }
    pm_table_keep_largest(table, "bytes", SIZE_MAX);
    return table;
}
