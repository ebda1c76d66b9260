#include "mining/diagnose/context/cases.h"

#include <string.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

enum {
    FEWEST_FOR_HISTORY = 6 /* runs, if no metadata says that they are one */
};

#define REVISION_WORDS "commit|revision|rev|sha|hash|git|version|tag|build|release"

static int by_time(const void *a, const void *b)
{
    double left = (*(PmRun *const *)a)->time, right = (*(PmRun *const *)b)->time;
    return (left > right) - (left < right);
}

PmLedger *pm_case_ledger(const PmCase *subject, const PmPoint *point)
{
    g_autoptr(GPtrArray) runs = pm_runs_borrow(point->runs);
    g_ptr_array_sort(runs, by_time);
    return g_hash_table_lookup(subject->all->ledgers, runs->pdata[(runs->len - 1) / 2]);
}

double pm_case_ideal(const PmCase *subject, const PmPoint *point)
{
    return subject->weak ? 1 : subject->series->baseline->count / point->count;
}

const char *pm_case_count(const PmCase *subject, double count)
{
    const char *label = subject->all->count_label;
    if (pm_word_index(label, "cores|ranks|nodes|threads|procs|tasks|cpus|gpus") < 0)
        return pm_phrase("%s = %.15g", label, count);
    return pm_phrase("%.15g %.*s", count, (int)strlen(label) - (count == 1), label);
}

static bool has_curve(const GPtrArray *all_series)
{
    for (size_t s = 0; s < all_series->len; s++)
        if (((PmSeries *)all_series->pdata[s])->points->len > 1)
            return true;
    return false;
}

static bool curves_are_weak(const PmCases *cases)
{
    for (size_t i = 0; i < cases->list->len; i++) {
        const PmCase *subject = &g_array_index(cases->list, PmCase, i);
        if (subject->baseline && !subject->weak)
            return false;
    }
    return has_curve(cases->all_series);
}

static bool revision_changes(const PmPoint *point)
{
    const PmRun *first = point->runs->pdata[0], *last = point->runs->pdata[point->runs->len - 1];
    for (size_t i = 0; i < first->metadata->len; i++) {
        PmPair pair = pm_metadata_at(first->metadata, i);
        if ((pm_has_word(pair.key, REVISION_WORDS) || (first->from_table && pm_has_word(pair.key, "date"))) &&
            pm_metadata_get(last->metadata, pair.key) != pair.value)
            return true;
    }
    return false;
}

static PmHistory *find_history(const PmCases *cases, const PmSeries *series)
{
    const PmPoint *point = series->baseline;
    bool revised = revision_changes(point);
    if (series->points->len > 1 || point->runs->len < (revised ? PM_FEWEST_FOR_STEPS : FEWEST_FOR_HISTORY) ||
        (!revised && cases->mixed.differences))
        return NULL;
    g_autoptr(GPtrArray) runs = pm_runs_borrow(point->runs);
    g_autoptr(PmHistory) history =
        pm_history_new(runs, (PmHistoryOptions){PM_HISTORY_DEFAULTS, .selection = &cases->for_history}, NULL);
    return history && (revised || ((PmCourse *)history->courses->pdata[0])->steps->len > 1)
               ? g_steal_pointer(&history)
               : NULL;
}

/* Returns whether any is a history. */
static bool open_cases(PmCases *cases, const PmDiagnosisOptions *options)
{
    bool any_history = false;
    g_array_set_size(cases->list, 0);
    for (size_t s = 0; s < cases->all_series->len; s++) {
        PmCase subject = {.all = cases, .series = cases->all_series->pdata[s], .weak = options->weak};
        subject.ledger = pm_case_ledger(&subject, pm_case_last(&subject));
        if ((subject.history = find_history(cases, subject.series))) {
            const GPtrArray *runs = ((PmTimeline *)subject.history->timelines->pdata[0])->runs;
            subject.ledger = g_hash_table_lookup(cases->ledgers, runs->pdata[runs->len - 1]);
            any_history = true;
        } else if (subject.series->points->len > 1) {
            subject.baseline = pm_case_ledger(&subject, subject.series->baseline);
            if (!options->weak && !options->strong)
                pm_guess_weak(&subject, options->by);
        }
        g_array_append_val(cases->list, subject);
    }
    return any_history;
}

static bool count_runs(PmCases *cases, const char *by, GError **error)
{
    const GPtrArray *runs = cases->runs;
    const PmRun *first = runs->pdata[0];
    const char *named = first->from_table                           ? first->count_name
                        : by && g_ascii_strcasecmp(by, "name") != 0 ? by
                                                                    : NULL;
    cases->count_label = named ? named : "cores";
    cases->counted = pm_runs_count(runs, by, by ? error : NULL);
    if (cases->counted || by)
        return cases->counted;
    for (size_t r = 0; r < runs->len; r++)
        ((PmRun *)runs->pdata[r])->count = 1;
    return true;
}

/* Runs that differ in a setting are no repeats. They stay together only if parting them leaves no curve. */
static void part_by_settings(PmCases *cases, const PmDiagnosisOptions *options)
{
    g_autoptr(GPtrArray) parted = pm_series_group(cases->runs, cases->mixed.keys, NULL);
    if (!parted || (has_curve(cases->all_series) && !has_curve(parted)))
        return;
    g_ptr_array_unref(cases->all_series);
    cases->all_series = g_steal_pointer(&parted);
    cases->keys = cases->mixed.keys;
    open_cases(cases, options);
}

static void clear_case(void *subject)
{
    g_clear_pointer(&((PmCase *)subject)->history, pm_history_free);
}

PmCases *pm_cases_new(PmDiagnosedStudy *study, const PmDiagnosisOptions *options, GHashTable *ledgers,
                      GError **error)
{
    g_autoptr(PmCases) cases = g_new(PmCases, 1);
    *cases = (PmCases){.list = g_array_new(false, false, sizeof(PmCase)),
                       .runs = study->runs,
                       .ledgers = ledgers,
                       .keys = options->series_keys,
                       .for_history = *options->selection};
    cases->for_history.min_percent = 1;
    g_array_set_clear_func(cases->list, clear_case);
    const GPtrArray *runs = study->runs;
    if (!pm_runs_check_metric(runs, runs->pdata[0], error) || !count_runs(cases, options->by, error) ||
        !(cases->all_series =
              cases->keys ? pm_series_group(runs, cases->keys, error) : pm_series_by_experiment(runs)))
        return NULL;
    cases->mixed = pm_mixed_settings(cases->all_series, options->by);
    bool any_history = open_cases(cases, options);
    if (cases->mixed.differences && !any_history && !cases->keys && cases->all_series->len == 1)
        part_by_settings(cases, options);

    if (has_curve(cases->all_series))
        study->kind = PM_STUDY_SCALING;
    else if (any_history)
        study->kind = PM_STUDY_HISTORY;
    else if (cases->all_series->len > 1 || cases->mixed.differences)
        study->kind = PM_STUDY_MIXED;
    else
        study->kind = runs->len > 1 ? PM_STUDY_REPEATS : PM_STUDY_ONE_RUN;
    g_autofree char *series_label = cases->keys ? pm_join_some(cases->keys, cases->keys->len) : NULL;
    study->scaling = (PmScaling){.all_series = cases->counted ? cases->all_series : NULL,
                                 .selection = options->selection,
                                 .weak = options->weak || curves_are_weak(cases),
                                 .count_label = cases->count_label,
                                 .series_label = pm_intern(series_label)};
    study->series_keys = cases->keys;
    return g_steal_pointer(&cases);
}

void pm_cases_free(PmCases *cases)
{
    g_array_unref(cases->list);
    g_clear_pointer(&cases->all_series, g_ptr_array_unref);
    pm_mixed_settings_clear(&cases->mixed);
    g_free(cases);
}
