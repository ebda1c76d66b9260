#include "stats/compare/history_tables.h"

#include <math.h>

static const char *kind_of(const PmSegmentation *segmentation, size_t level)
{
    if (pm_segmentation_segment(segmentation, level - 1)->mean == 0)
        return "new";
    if (pm_segmentation_segment(segmentation, level)->mean == 0)
        return "gone";
    return pm_segmentation_segment(segmentation, level)->gradual ? "drift" : "step";
}

PmTable *pm_history_changes_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("changes");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "trial");
    pm_table_columns(table, PM_NUMBER, "before,after,change_percent,p_value,runs");
    pm_table_set_unit(table, "before,after", pm_event_history_unit(history->study));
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
            pm_table_text(table, segmentation->blamed[level] ? "fail" : NULL);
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
    pm_table_columns(table, PM_NUMBER, "value,level,isolated,repeats");
    pm_table_set_unit(table, "value,level", pm_event_history_unit(history->study));
    pm_table_columns(table, PM_TEXT, "gate");
    table->pivot = (PmPivot){"series,trial", "event", "value"};
    table->value_label = pm_event_history_label(history->study, false);
    table->series_label = pm_event_history_label(history->study, true);
    table->count_label = history->label_key ? history->label_key : "trial";
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        for (size_t level = 0; level < segmentation->segments->len; level++) {
            const PmSegment *segment = pm_segmentation_segment(segmentation, level);
            for (size_t r = segment->first; r < segment->first + segment->count; r++) {
                pm_table_text(table, segmentation->sequence->name);
                pm_table_text(table, segmentation->event_history->name);
                pm_table_text(table, pm_segmentation_run(segmentation, r)->name);
                pm_table_text(table, pm_history_run_label(history, pm_segmentation_run(segmentation, r)));
                pm_table_put(table, segmentation->event_history->values[r], segment->mean,
                             segmentation->isolated[r],
                             ((GPtrArray *)segmentation->sequence->observations->pdata[r])->len);
                pm_table_text(table, pm_segmentation_fails(segmentation) ? "fail" : NULL);
            }
        }
    }
    return table;
}

static void add_verdict(PmTable *table, const PmHistory *history, const PmSegmentation *segmentation)
{
    const PmVerdict *verdict = &segmentation->verdict;
    const PmRunSequence *sequence = segmentation->sequence;
    size_t since = pm_segmentation_segment(segmentation, verdict->first_culprit)->first;
    pm_table_text(table, sequence->name);
    pm_table_text(table, segmentation->event_history->name);
    pm_table_text(table, pm_history_run_name(history, pm_segmentation_run(segmentation, sequence->baseline)));
    pm_table_put(table, verdict->best, pm_segmentation_latest(segmentation)->mean,
                 segmentation->event_history->values[sequence->runs->len - 1],
                 isfinite(verdict->slowdown) ? verdict->slowdown : NAN);
    pm_table_text(table, verdict->regressed
                             ? pm_history_run_name(history, pm_segmentation_run(segmentation, since))
                             : NULL);
    pm_table_text(table, pm_segmentation_fails(segmentation) ? "fail" : "pass");
}

PmTable *pm_history_gate_table(const PmHistory *history)
{
    PmTable *table = pm_table_new("gate");
    pm_table_columns(table, PM_TEXT, "series");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "baseline");
    pm_table_columns(table, PM_NUMBER, "best,present,last,slowdown_percent");
    pm_table_set_unit(table, "best,present,last", pm_event_history_unit(history->study));
    pm_table_columns(table, PM_TEXT, "since,gate");
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        if ((segmentation->is_total && !segmentation->sequence->has_failed) ||
            segmentation->verdict.regressed)
            add_verdict(table, history, segmentation);
    }
    for (size_t f = 0; f < history->failures->len; f++) {
        const PmFailure *failure = &g_array_index(history->failures, PmFailure, f);
        pm_table_text(table, failure->series);
        pm_table_text(table, PM_TOTAL);
        pm_table_text(table, NULL);
        pm_table_put(table, NAN, NAN, NAN, NAN);
        pm_table_text(table, pm_history_run_name(history, failure->run));
        pm_table_text(table, "fail");
    }
    return table;
}
