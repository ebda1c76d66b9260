#include "cmd/report/sentences.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

enum {
    MOST_VALUES = 4,
    MOST_KEYS_NAMED = 6,
};

const char *pm_say_number(const PmTable *table, size_t row, const char *column)
{
    return pm_figure(pm_table_number_at(table, row, column));
}

const char *pm_say_event(const PmTable *table, size_t row, const char *column)
{
    return pm_short(pm_table_text_at(table, row, column));
}

size_t pm_row_of_largest(const PmTable *table, const char *column)
{
    size_t best = 0;
    for (size_t row = 1; row < pm_table_height(table); row++)
        if (fabs(pm_table_number_at(table, row, column)) > fabs(pm_table_number_at(table, best, column)) ||
            isnan(pm_table_number_at(table, best, column)))
            best = row;
    return best;
}

static int by_falling_value(const void *a, const void *b)
{
    double left = ((const PmRankedRow *)a)->value, right = ((const PmRankedRow *)b)->value;
    return (left < right) - (left > right);
}

void pm_rank_rows(GArray *rows)
{
    g_array_sort(rows, by_falling_value);
}

bool pm_tell_findings(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    size_t count = pm_table_height(part->table), serious = 0;
    for (size_t row = 0; row < count; row++)
        serious += strcmp(pm_table_text_at(part->table, row, "severity"), "note") != 0;
    if (!count)
        pm_html(part->sentence, "No rule found anything to fix.");
    else if (!serious)
        pm_html(part->sentence, "<b>Nothing is above a note.</b>");
    else
        pm_html(part->sentence,
                "<b>%zu of %zu finding%s</b> %s attention. They are ranked by the time that could be won.",
                serious, count, pm_plural(count), serious == 1 ? "needs" : "need");
    return true;
}

bool pm_tell_trials(PmReportPart *part, const PmReport *report)
{
    const GPtrArray *runs = report->study->runs;
    const PmRunSummary *shortest = runs->pdata[0], *longest = shortest;
    for (size_t i = 1; i < runs->len; i++) {
        const PmRunSummary *run = runs->pdata[i];
        shortest = run->time < shortest->time ? run : shortest;
        longest = run->time > longest->time ? run : longest;
    }
    if (runs->len == 1)
        pm_html(part->sentence, "The one trial takes <b>%s</b>.", pm_amount(report->metric, longest->time));
    else
        pm_html(part->sentence, "The <b>%zu trials</b> %s from %s (%s) to %s (%s).", (size_t)runs->len,
                report->metric->direction == PM_HIGHER_IS_BETTER ? "range" : "take",
                pm_amount(report->metric, shortest->time), shortest->name,
                pm_amount(report->metric, longest->time), longest->name);
    return true;
}

/* The distinct values of one key, in the order met. Metadata is interned. */
static GPtrArray *values_of(const GPtrArray *runs, const char *key)
{
    GPtrArray *values = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < runs->len; i++) {
        const char *value = pm_metadata_get(((const PmRunSummary *)runs->pdata[i])->metadata, key);
        if (g_hash_table_add(seen, (void *)value))
            g_ptr_array_add(values, (void *)(value ? value : "(none)"));
    }
    return values;
}

/* Those that say what was run, and where. A profiler's own switches are many, and are left to the CSV. */
static bool is_worth_showing(const char *key)
{
    return !g_str_has_prefix(key, "TAU_") && pm_word_index(key, "trial|folder") < 0;
}

bool pm_tell_metadata(PmReportPart *part, const PmReport *report)
{
    const GPtrArray *runs = report->study->runs;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < runs->len; i++)
        pm_metadata_collect_keys(((const PmRunSummary *)runs->pdata[i])->metadata, keys);
    part->excerpt = pm_table_new("keys");
    pm_table_columns(part->excerpt, PM_TEXT, "key");
    pm_table_columns(part->excerpt, PM_PROSE, runs->len > 1 ? "values" : "value");
    part->excerpt_rule = runs->len > 1 ? "The keys that differ, then the others without TAU's own switches"
                                       : "The keys without TAU's own switches";
    g_autoptr(GPtrArray) differing = g_ptr_array_new();
    for (int shared = 0; shared <= 1; shared++) {
        for (size_t k = 0; k < keys->len; k++) {
            const char *key = keys->pdata[k];
            g_autoptr(GPtrArray) values = values_of(runs, key);
            if (shared != (values->len == 1) || (shared ? !is_worth_showing(key) : strcmp(key, "trial") == 0))
                continue;
            g_autofree char *list = pm_join_some(values, MOST_VALUES);
            pm_table_text(part->excerpt, key);
            pm_table_text(part->excerpt, list);
            if (!shared)
                g_ptr_array_add(differing, (void *)key);
        }
    }
    g_autofree char *names = pm_join_some(differing, MOST_KEYS_NAMED);
    if (runs->len == 1)
        pm_html(part->sentence, "The trial records <b>%zu keys</b>.", (size_t)keys->len);
    else if (differing->len)
        pm_html(part->sentence, "The trials differ in <b>%zu of %zu keys</b>: %s.", (size_t)differing->len,
                (size_t)keys->len, names);
    else
        pm_html(part->sentence, "The trials differ in <b>no key</b> but their names.");
    return true;
}
