#include "stats/compare/history_text.h"

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/view/view.h"
#include "stats/compare/gate.h"

enum {
    FEW_RUNS = 6,
    MOST_NAMED = 4,
    MOST_PASSES_TOLD = 3,
};

static const char *subject_of(const PmHistory *history, const PmSegmentation *segmentation)
{
    const char *series = segmentation->sequence->name;
    const char *name =
        segmentation->is_total ? pm_study_subject(history->study) : segmentation->event_history->name;
    return *series ? pm_phrase("%s (%s)", name, series) : name;
}

/* "r6", or "h.csv:7 (commit 1f2e3d4)". */
static const char *place_of_run(const PmHistory *history, const PmRunSummary *run)
{
    const char *label = pm_history_run_label(history, run);
    return label && !g_str_equal(label, run->name)
               ? pm_phrase("%s (%s %s)", run->name, history->label_key, label)
               : run->name;
}

static const char *place_of(const PmHistory *history, const PmSegmentation *segmentation, size_t observation)
{
    return place_of_run(history, pm_segmentation_run(segmentation, observation));
}

static const char *worse_than(const PmSegmentation *segmentation)
{
    return segmentation->metric->direction == PM_HIGHER_IS_BETTER ? "worse than" : "above";
}

/* "rose by 20.0% at r6, from 10 s to 12 s". */
static const char *regression_text(const PmHistory *history, const PmSegmentation *segmentation)
{
    const PmVerdict *verdict = &segmentation->verdict;
    const PmSegment *first = pm_segmentation_segment(segmentation, verdict->first_culprit),
                    *latest = pm_segmentation_latest(segmentation);
    const char *place = place_of(history, segmentation, first->first);
    if (verdict->best == 0)
        return pm_phrase("is new at %s", place);
    const char *how = first->gradual                                   ? "in a drift around"
                      : verdict->first_culprit < verdict->last_culprit ? "in steps that began at"
                      : first == latest                                ? "at"
                                                                       : "since";
    double percent = 100 * (latest->mean / verdict->best - 1);
    return pm_phrase("%s by %.1f%% %s %s, from %s to %s%s", percent > 0 ? "rose" : "fell", fabs(percent), how,
                     place, pm_amount(segmentation->metric, verdict->best),
                     pm_amount(segmentation->metric, latest->mean),
                     percent > 0 ? "" : pm_phrase(", a slowdown of %.1f%%", verdict->slowdown));
}

static void warn_of_regression(const PmHistory *history, const PmSegmentation *segmentation)
{
    bool is_lone = segmentation->verdict.first_culprit + 1 == segmentation->segments->len &&
                   pm_segmentation_latest(segmentation)->count == 1;
    pm_warn("regression: %s %s%s%s", subject_of(history, segmentation),
            regression_text(history, segmentation),
            segmentation->verdict.best == 0
                ? ""
                : pm_phrase(", which is over the threshold of %g%%", history->options.threshold),
            is_lone ? "; only this run shows it so far" : "");
    pm_note("if that is intended, add --accept %s",
            pm_quoted(pm_segmentation_acceptance(history, segmentation)));
}

static void warn_of_limit(const PmHistory *history, const PmSegmentation *total)
{
    size_t last = total->sequence->runs->len - 1;
    pm_warn("regression: %s is %s at %s, which is %s the limit of %s", subject_of(history, total),
            pm_amount(total->metric, total->event_history->values[last]), place_of(history, total, last),
            worse_than(total), pm_amount(total->metric, history->options.limit));
}

static void note_pass(const PmHistory *history, const PmSegmentation *total)
{
    const PmRunSequence *sequence = total->sequence;
    size_t count = sequence->runs->len, last = total->segments->len - 1;
    if (last)
        pm_note(
            "no regression: %s last changed at %s, by %+.1f%%, and is %s its best level%s",
            subject_of(history, total), place_of(history, total, pm_segmentation_latest(total)->first),
            pm_segmentation_percent(total, last),
            total->verdict.slowdown > 0 ? pm_phrase("%.1f%% %s", total->verdict.slowdown, worse_than(total))
                                        : "at",
            sequence->baseline ? pm_phrase(" since %s%s", sequence->is_accepted ? "the accepted run " : "",
                                           place_of(history, total, sequence->baseline))
                               : "");
    else
        pm_note("no lasting change in %s over %zu observation%s%s", subject_of(history, total), count,
                pm_plural(count),
                count < FEW_RUNS ? "; so few show only a change far above their noise" : "");
}

/* A history can pass the gate and still end slow. */
static void doubt_pass(const PmHistory *history, const PmSegmentation *total)
{
    size_t last = total->sequence->runs->len - 1;
    double sum = 0, others = 0;
    for (size_t r = pm_segmentation_latest(total)->first; r < last && total->sequence->baseline < last; r++) {
        sum += total->isolated[r] ? 0 : total->event_history->values[r];
        others += !total->isolated[r];
    }
    double above =
        others > 0 ? pm_slowdown(total->metric, sum / others, total->event_history->values[last]) : 0;
    if (pm_is_over_threshold(above, history->options.threshold))
        pm_warn("%s is %.1f%% %s its level in the last run, %s; more runs will tell a change from noise",
                subject_of(history, total), above, worse_than(total), place_of(history, total, last));
}

static void note_isolated(const PmHistory *history)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *total = history->segmentations->pdata[c];
        for (size_t r = 0; total->is_total && r < total->sequence->runs->len; r++)
            if (total->isolated[r])
                g_ptr_array_add(names, pm_segmentation_run(total, r)->name);
    }
    g_autofree char *list = pm_join_some(names, MOST_NAMED);
    if (names->len)
        pm_note("unusual runs that make no lasting level are set aside: %s", list);
}

static void note_repeats(const PmHistory *history)
{
    size_t runs = 0, observations = 0;
    for (size_t s = 0; s < history->sequences->len; s++) {
        const GPtrArray *all = ((PmRunSequence *)history->sequences->pdata[s])->observations;
        observations += all->len;
        for (size_t i = 0; i < all->len; i++)
            runs += ((GPtrArray *)all->pdata[i])->len;
    }
    if (observations < runs)
        pm_note("the runs of one revision count as one observation, their median; %zu runs make %zu", runs,
                observations);
}

static const char *revision_of(const PmHistory *history, const PmRunSummary *run)
{
    return pm_metadata_get(run->metadata, history->revision_keys->pdata[0]);
}

/* It may have been retired, or have crashed without leaving a row. Series that take turns, as two kinds of
 * runner do, never share a revision. */
static void warn_of_missing_series(const PmHistory *history)
{
    const GPtrArray *runs = history->study->runs;
    const char *newest =
        history->revision_keys->len ? revision_of(history, runs->pdata[runs->len - 1]) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) sequence_of = g_hash_table_new(NULL, NULL);
    bool any_shared = false;
    for (size_t s = 0; newest && s < history->sequences->len; s++) {
        PmRunSequence *sequence = history->sequences->pdata[s];
        for (size_t r = 0; r < sequence->runs->len; r++) {
            void *revision = (void *)revision_of(history, sequence->runs->pdata[r]);
            const PmRunSequence *other = g_hash_table_lookup(sequence_of, revision);
            any_shared |= other && other != sequence;
            g_hash_table_insert(sequence_of, revision, sequence);
        }
        if (g_hash_table_lookup(sequence_of, newest) != sequence && !sequence->has_failed)
            g_ptr_array_add(names, sequence->name);
    }
    if (names->len && any_shared)
        pm_warn("%s %s has no run of %s, so older runs were judged",
                (const char *)history->revision_keys->pdata[0], newest, pm_listed(names));
}

static void warn_of_failure(const PmHistory *history, const PmFailure *failure)
{
    pm_warn("regression: the last run%s%s, %s, has failed; run it again, or leave it out with --where",
            *failure->series ? " of " : "", failure->series, place_of_run(history, failure->run));
}

void pm_history_remark(const PmHistory *history)
{
    note_repeats(history);
    note_isolated(history);
    warn_of_missing_series(history);
    for (size_t f = 0; f < history->failures->len; f++)
        warn_of_failure(history, &g_array_index(history->failures, PmFailure, f));
    size_t passes = 0, count = history->sequences->len;
    for (size_t c = 0; c < history->segmentations->len; c++) {
        const PmSegmentation *segmentation = history->segmentations->pdata[c];
        if (segmentation->verdict.regressed)
            warn_of_regression(history, segmentation);
        if (segmentation->verdict.beyond_limit)
            warn_of_limit(history, segmentation);
        if (!segmentation->is_total || segmentation->sequence->has_failed ||
            pm_segmentation_fails(segmentation))
            continue;
        passes++;
        if (count <= MOST_PASSES_TOLD)
            note_pass(history, segmentation);
        doubt_pass(history, segmentation);
    }
    if (count > MOST_PASSES_TOLD)
        pm_note("%zu of %zu series pass (--show gate)", passes, count);
}
