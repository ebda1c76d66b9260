#include "stats/compare/history_tables.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    FEW_RUNS = 6,
    MOST_NAMED = 4,
};

static const char *kind_of(const PmSegmentation *segmentation, size_t level)
{
    if (pm_segmentation_segment(segmentation, level - 1)->mean == 0)
        return "new";
    if (pm_segmentation_segment(segmentation, level)->mean == 0)
        return "gone";
    return pm_segmentation_segment(segmentation, level)->gradual ? "drift" : "step";
}

/* A row of a timing table is known better by its date or version than by its line. */
static const char *order_value(const PmHistory *history, const PmRunSummary *run)
{
    return history->options.order ? pm_metadata_get(run->metadata, history->options.order) : NULL;
}

PmTable *pm_history_changes_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("changes");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "trial");
    pm_table_columns(table, PM_NUMBER, "before,after,change_percent,p_value,runs");
    pm_table_columns(table, PM_TEXT, "kind,gate,series");
    pm_table_columns(table, PM_PROSE, "metadata");
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        for (size_t level = 1; level < segmentation->segments->len; level++) {
            const PmSegment *segment = pm_segmentation_segment(segmentation, level);
            double percent = pm_segmentation_percent(segmentation, level);
            g_autoptr(GArray) differences = pm_segmentation_differences(segmentation, level);
            g_autofree char *metadata = pm_differences_text(differences);
            pm_table_text(table, segmentation->event_history->name);
            pm_table_text(table, pm_segmentation_run(segmentation, segment->first)->name);
            pm_table_put(table, pm_segmentation_segment(segmentation, level - 1)->mean, segment->mean,
                         isfinite(percent) ? percent : NAN, segment->p_value, (double)segment->count);
            pm_table_text(table, kind_of(segmentation, level));
            pm_table_text(table, segmentation->regressed && level + 1 == segmentation->segments->len ? "fail"
                                                                                                     : NULL);
            pm_table_text(table, segmentation->sequence->name);
            pm_table_text(table, metadata);
        }
    }
    return table;
}

PmTable *pm_history_metadata_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("metadata");
    pm_table_columns(table, PM_TEXT, "trial,key");
    pm_table_columns(table, PM_PROSE, "before,after");
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        for (size_t level = 1; level < segmentation->segments->len; level++) {
            const PmRunSummary *run =
                pm_segmentation_run(segmentation, pm_segmentation_segment(segmentation, level)->first);
            if (!g_hash_table_add(listed, (void *)run))
                continue;
            g_autoptr(GArray) differences = pm_segmentation_differences(segmentation, level);
            for (size_t i = 0; i < differences->len; i++) {
                const PmDifference *difference = &g_array_index(differences, PmDifference, i);
                pm_table_text(table, run->name);
                pm_table_text(table, difference->key);
                pm_table_text(table, difference->before);
                pm_table_text(table, difference->after);
            }
        }
    }
    return table;
}

PmTable *pm_history_levels_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("levels");
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "trial,order");
    pm_table_columns(table, PM_NUMBER, "value,level,isolated");
    table->pivot = (PmPivot){"series,trial", "event", "value"};
    table->value_label = pm_event_history_label(history->study, false);
    table->series_label = pm_event_history_label(history->study, true);
    table->count_label = history->options.order ? history->options.order : "trial";
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        for (size_t level = 0; level < segmentation->segments->len; level++) {
            const PmSegment *segment = pm_segmentation_segment(segmentation, level);
            for (size_t r = segment->first; r < segment->first + segment->count; r++) {
                pm_table_text(table, segmentation->sequence->name);
                pm_table_text(table, segmentation->event_history->name);
                pm_table_text(table, pm_segmentation_run(segmentation, r)->name);
                pm_table_text(table, order_value(history, pm_segmentation_run(segmentation, r)));
                pm_table_put(table, segmentation->event_history->values[r], segment->mean,
                             segmentation->isolated[r]);
            }
        }
    }
    return table;
}

static char *subject_of(const PmSegmentation *segmentation)
{
    const char *series = segmentation->sequence->name;
    const char *total = pm_metric_subject(segmentation->metric);
    return g_strdup_printf("%s%s%s%s", segmentation->is_total ? total : segmentation->event_history->name,
                           *series ? " (" : "", series, *series ? ")" : "");
}

static void warn_of_regression(const PmHistory *history, const PmSegmentation *segmentation)
{
    size_t level = segmentation->segments->len - 1;
    const PmSegment *segment = pm_segmentation_segment(segmentation, level);
    const PmRunSummary *run = pm_segmentation_run(segmentation, segment->first);
    double percent = pm_segmentation_percent(segmentation, level);
    g_autofree char *subject = subject_of(segmentation);
    g_autoptr(GString) text = g_string_new(subject);
    if (isfinite(percent))
        g_string_append_printf(text, " %s by %.1f%% %s %s", percent > 0 ? "rose" : "fell", fabs(percent),
                               segment->gradual ? "in a drift around" : "at", run->name);
    else
        g_string_append_printf(text, " is new at %s", run->name);
    if (order_value(history, run))
        g_string_append_printf(text, " (%s %s)", history->options.order, order_value(history, run));
    if (percent < 0)
        g_string_append_printf(text, ", a slowdown of %.1f%%", pm_segmentation_latest_slowdown(segmentation));
    if (isfinite(percent))
        g_string_append_printf(text, ", which is over the threshold of %g%%", history->options.threshold);
    pm_warn("regression: %s%s", text->str, segment->count == 1 ? "; only this run shows it so far" : "");
}

/* The ways in which a history can pass the gate and still end slow. */
static void remark_on_pass(const PmHistory *history, const PmSegmentation *total)
{
    size_t count = total->sequence->runs->len, last = total->segments->len - 1, fastest = 0;
    double level = pm_segmentation_segment(total, last)->mean, threshold = history->options.threshold;
    g_autofree char *subject = subject_of(total);
    if (last)
        pm_note("no regression: %s last changed at %s, by %+.1f%%", subject,
                pm_segmentation_run(total, pm_segmentation_segment(total, last)->first)->name,
                pm_segmentation_percent(total, last));
    else
        pm_note("no lasting change in %s over %zu runs%s", subject, count,
                count < FEW_RUNS ? "; so few show only a change far above their noise" : "");

    for (size_t i = 1; i < last; i++)
        if (pm_segmentation_slowdown(total, pm_segmentation_segment(total, fastest)->mean,
                                     pm_segmentation_segment(total, i)->mean) < 0)
            fastest = i;
    double crept = pm_segmentation_slowdown(total, pm_segmentation_segment(total, fastest)->mean, level);
    const char *worse = total->metric->direction == PM_HIGHER_IS_BETTER ? "worse than" : "above";
    if (fastest + 1 < last && crept > threshold)
        pm_warn("%s is %.1f%% %s the level it had from %s, though its latest change passes", subject, crept,
                worse, pm_segmentation_run(total, pm_segmentation_segment(total, fastest)->first)->name);

    double sum = 0, others = 0;
    for (size_t r = pm_segmentation_segment(total, last)->first; r + 1 < count; r++) {
        sum += total->isolated[r] ? 0 : total->event_history->values[r];
        others += !total->isolated[r];
    }
    double above =
        others > 0 ? pm_segmentation_slowdown(total, sum / others, total->event_history->values[count - 1])
                   : 0;
    if (above > threshold + 1e-9)
        pm_warn("the last run, %s, is %.1f%% %s those before it; more runs will tell a change from noise",
                pm_segmentation_run(total, count - 1)->name, above, worse);
}

static void note_isolated(const PmSegmentation *total)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t r = 0; r < total->sequence->runs->len; r++)
        if (total->isolated[r])
            g_ptr_array_add(names, pm_segmentation_run(total, r)->name);
    g_autofree char *list = pm_join_some(names, MOST_NAMED);
    if (names->len)
        pm_note("unusual run times that make no lasting level are set aside: %s", list);
}

void pm_history_remark(const PmHistory *history)
{
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        if (segmentation->is_total)
            note_isolated(segmentation);
        if (segmentation->regressed)
            warn_of_regression(history, segmentation);
        else if (segmentation->is_total)
            remark_on_pass(history, segmentation);
    }
}
