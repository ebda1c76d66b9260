#include "stats/study/study_build.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/derived_keys.h"
#include "stats/study/measure.h"
#include "stats/study/run_counts.h"
#include "stats/study/scaling_kind.h"
#include "stats/study/series_keys.h"

/* Returns the key and value that say so, or NULL. */
static const char *why_failed(const GPtrArray *parameters, size_t run)
{
    for (size_t i = 0; i < parameters->len; i++) {
        const PmParameter *status = parameters->pdata[i];
        if (status->role == PM_ROLE_STATUS && status->values[run] &&
            pm_status_is_failure(status->key, status->values[run]))
            return g_str_has_prefix(status->values[run], "failed: ")
                       ? status->values[run] + strlen("failed: ")
                       : pm_phrase("%s %.40s", status->key, status->values[run]);
    }
    return NULL;
}

static bool take_runs(PmStudy *study, const GPtrArray *runs, GError **error)
{
    if (!(study->parameters = pm_parameters_new(runs, study->options.roles, error)))
        return false;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        const char *why = why_failed(study->parameters, r);
        run->index = study->runs->len;
        if (why)
            g_ptr_array_add(failed, (void *)pm_phrase("%s (%s)", run->name, why));
        else
            g_ptr_array_add(study->runs, run);
        run->value = run->time;
        run->work = 1;
    }
    if (!failed->len)
        return true;
    if (!study->runs->len) {
        if (pm_run_is_report(runs->pdata[0]))
            pm_offer("if the times that they reached do compare", "--role status=repeat");
        return pm_fail(error, "every run has failed: %s; give runs that finished", pm_listed(failed));
    }
    pm_warn("left out as failed: %s", pm_listed(failed));
    g_ptr_array_unref(study->parameters);
    return (study->parameters = pm_parameters_new(study->runs, study->options.roles, error)) != NULL;
}

static bool count_runs(PmStudy *study, GError **error)
{
    /* To diff and regress, --by is only ever a timing table's column. */
    PmComparison comparison = study->options.comparison;
    if ((comparison == PM_ACROSS_REVISIONS || comparison == PM_ACROSS_REPEATS) &&
        !pm_run_is_row(study->runs->pdata[0]))
        study->options.by = NULL;
    else if (!study->options.by)
        study->options.by = pm_runs_default_count(study->runs);
    const char *by = study->options.by;
    bool is_optional = !by && comparison != PM_ACROSS_COUNTS;
    study->count_label = pm_runs_count_label(study->runs, by);
    study->counted = pm_runs_count(study->runs, by, is_optional ? NULL : error);
    for (size_t r = 0; !study->counted && r < study->runs->len; r++)
        ((PmRunSummary *)study->runs->pdata[r])->count = 1;
    return study->counted || is_optional;
}

static bool have_same_labels(const PmSeries *a, const PmSeries *b, size_t count)
{
    return memcmp(a->labels->pdata, b->labels->pdata, count * sizeof *a->labels->pdata) == 0;
}

/* Layouts solve one problem, so they all compare with the best run on the fewest workers. That holds where
 * the count is all the workers. */
static void share_baselines_of_layouts(const PmStudy *study)
{
    const char *by = study->options.by;
    if (study->first_layout == study->series_keys->len ||
        (by && pm_word_index(by, "cores|nodes|gpus") < 0 && !strchr(by, '*')))
        return;
    for (size_t first = 0, end = 0; first < study->all_series->len; first = end) {
        const PmSeries *leader = pm_study_series(study, first);
        const PmPoint *best = leader->baseline;
        for (; end < study->all_series->len &&
               (!study->first_layout ||
                have_same_labels(leader, pm_study_series(study, end), study->first_layout));
             end++) {
            const PmPoint *own = pm_study_series(study, end)->baseline;
            best = own->count < best->count || (own->count == best->count && own->cost.mean < best->cost.mean)
                       ? own
                       : best;
        }
        for (size_t s = first; s < end; s++)
            pm_study_series(study, s)->baseline = best;
    }
}

PmStudy *pm_study_new(GPtrArray *runs, PmStudyOptions options, GError **error)
{
    g_autoptr(PmStudy) study = g_new(PmStudy, 1);
    *study = (PmStudy){.options = options,
                       .selection = options.selection,
                       .given = g_ptr_array_ref(runs),
                       .runs = g_ptr_array_new(),
                       .series_keys = g_ptr_array_new()};
    if (!take_runs(study, runs, error) ||
        !pm_runs_check_metric(study->runs, study->runs->pdata[0], options.any_clock, error) ||
        !count_runs(study, error))
        return NULL;
    if (!pm_study_work_out_keys(study, error) || !pm_study_part_series(study, error))
        return NULL;
    g_autofree char *keys =
        study->series_keys->len ? pm_join_some(study->series_keys, study->series_keys->len) : NULL;
    study->series_label = pm_intern(keys);
    pm_study_choose_measure(study);
    share_baselines_of_layouts(study);
    pm_study_judge_scaling(study);
    return g_steal_pointer(&study);
}

void pm_study_free(PmStudy *study)
{
    g_clear_pointer(&study->other_baseline, g_ptr_array_unref);
    g_clear_pointer(&study->all_series, g_ptr_array_unref);
    g_clear_pointer(&study->parameters, g_ptr_array_unref);
    g_ptr_array_unref(study->series_keys);
    g_ptr_array_unref(study->runs);
    g_ptr_array_unref(study->given);
    g_clear_pointer(&study->other_runs, g_ptr_array_unref);
    g_free(study);
}

void pm_study_share_baseline(PmStudy *study, const PmPoint *baseline)
{
    for (size_t s = 0; s < study->all_series->len; s++)
        pm_study_series(study, s)->baseline = baseline;
}

static const PmPoint *best_at(const PmStudy *study, size_t first, size_t end, double count)
{
    const PmPoint *best = NULL;
    for (size_t s = first; s < end; s++)
        for (size_t p = 0; p < pm_study_series(study, s)->points->len; p++) {
            const PmPoint *point = pm_series_point(pm_study_series(study, s), p);
            best = point->count == count && (!best || point->cost.mean < best->cost.mean) ? point : best;
        }
    return best;
}

static bool refuse_count(const PmSeries *series, double count, GError **error)
{
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    for (size_t p = 0; p < series->points->len; p++)
        g_ptr_array_add(counts, g_strdup_printf("%.15g", pm_series_point(series, p)->count));
    g_autofree char *list = pm_join_some(counts, 16);
    return pm_fail(error, "--baseline: %s%s has no run at %.15g; choose from %s",
                   *series->name ? "the series " : "the input", series->name, count, list);
}

bool pm_study_baseline_at(PmStudy *study, double count, GError **error)
{
    for (size_t first = 0, end = 0; first < study->all_series->len; first = end) {
        while (end < study->all_series->len &&
               pm_study_series(study, end)->baseline == pm_study_series(study, first)->baseline)
            end++;
        const PmPoint *best = best_at(study, first, end, count);
        if (!best)
            return refuse_count(pm_study_series(study, first), count, error);
        for (size_t s = first; s < end; s++)
            pm_study_series(study, s)->baseline = best;
    }
    return true;
}

bool pm_study_take_baseline(PmStudy *study, GPtrArray *runs, const char *name, GError **error)
{
    /* A name such as "serial" holds no number. */
    const char *by = study->options.by;
    bool by_name = by && g_ascii_strcasecmp(by, "name") == 0;
    if (!(pm_runs_count(runs, by, by_name ? NULL : error) ||
          (by_name && pm_runs_count(runs, "cores", error))) ||
        !pm_runs_check_metric(study->runs, runs->pdata[0], false, error) ||
        !pm_runs_check_metric(runs, runs->pdata[0], false, error))
        return false;
    for (size_t r = 0; r < runs->len; r++)
        if (!pm_study_measure_run(study, runs->pdata[r], error))
            return false;
    g_autoptr(GPtrArray) no_labels = g_ptr_array_new();
    study->other_runs = g_ptr_array_ref(runs);
    study->other_baseline = pm_series_group(runs, no_labels);
    PmSeries *series = study->other_baseline->pdata[0];
    if (series->points->len > 1)
        return pm_fail(error, "--baseline %s holds runs at several counts; name the runs of one", name);
    pm_series_summarise(series, &study->measure, study->options.repeats);
    pm_study_share_baseline(study, series->baseline);
    return true;
}

static bool refuse_lone_counts(const PmStudy *study, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->makes_series && !parameter->is_given)
            g_ptr_array_add(keys, (void *)parameter->key);
    }
    if (study->options.series_keys || !keys->len)
        return pm_fail(
            error, "each series has runs at one count only, and scaling needs two; change --series or --by");
    pm_offer("if they are runs of one program on one problem", "--pool all");
    return pm_fail(error,
                   "the runs differ in %s, and none that agree have two counts, which scaling needs; give "
                   "more runs, or --pool them",
                   pm_listed(keys));
}

bool pm_study_check_sizes(const PmStudy *study, GError **error)
{
    const PmParameter *size = NULL;
    for (size_t i = 0; !size && i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        size = parameter->is_in_doubt && parameter->makes_series ? parameter : NULL;
    }
    if (!size)
        return true;
    if (pm_study_curves(study, false)) {
        pm_note(
            "where '%s' grows with the count but not as in weak scaling, each size is a series; --weak or "
            "--strong joins them",
            size->key);
        return true;
    }
    pm_offer("if each worker has as much to do at every count", "--weak");
    pm_offer("if the work is the same at every count", "--strong");
    if (size->kind == PM_KEY_SIZE && !strchr(size->key, '*'))
        pm_offer(pm_phrase("if the work is in proportion to %s", size->key),
                 pm_phrase("--role %s", pm_quoted(pm_phrase("%s=work", size->key))));
    return pm_fail(error, "'%s' grows with the count, but not as in weak scaling; say how the runs compare",
                   size->key);
}

bool pm_study_check_counts(const PmStudy *study, GError **error)
{
    if (!pm_study_check_sizes(study, error))
        return false;
    double count = pm_study_series(study, 0)->baseline->count;
    bool one_count = true;
    for (size_t r = 0; r < study->runs->len; r++)
        one_count &= ((PmRunSummary *)study->runs->pdata[r])->count == count;
    if (!pm_study_curves(study, false) && one_count)
        return pm_fail(
            error, "every run has the count %.15g, and scaling needs two; give more trials, or another --by",
            count);
    if (!pm_study_curves(study, false))
        return refuse_lone_counts(study, error);
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        if (series->points->len == 1 && pm_series_last(series) == series->baseline && *series->name &&
            study->first_layout == study->series_keys->len)
            pm_note("the series '%s' has one count; --baseline '%s' measures the others against it",
                    series->name, series->name);
    }
    return true;
}
