#include "stats/compare/diff.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/compare/spread.h"
#include "stats/study/measure.h"
#include "stats/study/study_build.h"
#include "stats/study/study_text.h"

/* What --repeats makes of some values. */
static double typical(const PmStudy *study, double trim, const double *values, size_t count)
{
    if (!count)
        return NAN;
    g_autofree double *sorted = g_new(double, count);
    gsl_sort(memcpy(sorted, values, count * sizeof *values), 1, count);
    if (study->options.repeats == PM_REPEATS_MEDIAN)
        return gsl_stats_median_from_sorted_data(sorted, 1, count);
    if (study->options.repeats == PM_REPEATS_BEST)
        return sorted[study->measure.direction == PM_HIGHER_IS_BETTER ? count - 1 : 0];
    return pm_trimmed_sample(values, count, trim).mean;
}

/* One run may stand for the repeats that its harness made. */
static PmSample sample_of_side(const PmComparedPair *pair, PmDiffSide side, const double *values, double trim)
{
    const GPtrArray *runs = pair->runs->runs[side];
    return runs->len > 1 ? pm_trimmed_sample(values, runs->len, trim) : pm_run_own_sample(runs->pdata[0]);
}

static PmDiffRow compare_event_history(const PmComparedPair *pair, size_t index, double trim)
{
    const PmEventHistory *event_history = pair->event_histories->pdata[index];
    size_t n_before = pair->runs->runs[PM_BEFORE]->len, n_after = pair->runs->runs[PM_AFTER]->len;
    const double *before = event_history->values, *after = before + n_before;
    PmDiffRow row = {event_history,
                     typical(pair->study, trim, before, n_before),
                     typical(pair->study, trim, after, n_after),
                     {NAN, NAN, NAN},
                     NAN};
    if (!pm_pair_is_whole(pair))
        return row;
    row.test = index == 0 && MIN(n_before, n_after) == 1
                   ? pm_change_of_samples(sample_of_side(pair, PM_BEFORE, before, trim),
                                          sample_of_side(pair, PM_AFTER, after, trim))
                   : pm_change_of_means(before, n_before, after, n_after, trim);
    /* The interval is that of a change of means. */
    if (pair->study->options.repeats != PM_REPEATS_MEAN)
        row.test = (PmChange){row.after - row.before, NAN, row.test.p_value};
    return row;
}

/* Holm's step-down adjustment, over the rows that have a p-value. */
static void adjust_for_many(PmDiffRow *rows, size_t count)
{
    g_autofree double *p_values = g_new(double, count + 1);
    g_autofree size_t *order = g_new(size_t, count + 1);
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        p_values[i] = isnan(rows[i].test.p_value) ? INFINITY : rows[i].test.p_value;
        tested += p_values[i] <= 1;
    }
    gsl_sort_index(order, p_values, 1, count);
    double reached = 0;
    for (size_t i = 0; i < tested; i++) {
        reached = fmax(reached, p_values[order[i]] * (double)(tested - i));
        rows[order[i]].p_adjusted = fmin(reached, 1);
    }
}

static int largest_change_first(const void *a, const void *b)
{
    const PmDiffRow *left = a, *right = b;
    int order = pm_compare_falling(fabs(left->test.change), fabs(right->test.change));
    return order ? order : strcmp(left->event_history->name, right->event_history->name);
}

static void compare_events(PmComparedPair *pair, double trim)
{
    const PmSelection *selection = pair->study->selection;
    size_t n_before = pair->runs->runs[PM_BEFORE]->len, shared = 0;
    for (size_t t = 1; t < pair->event_histories->len; t++) {
        const PmEventHistory *event_history = pair->event_histories->pdata[t];
        shared += event_history->first_run < n_before && event_history->last_run >= n_before;
        if (event_history->percent < selection->min_percent)
            continue;
        PmDiffRow row = compare_event_history(pair, t, trim);
        g_array_append_val(pair->rows, row);
    }
    if (!shared && pair->event_histories->len > 1 && !pm_selection_needs_events(selection))
        pm_warn("the two sides have no event in common; are they runs of the same program?");
    adjust_for_many(pm_pair_row(pair, 0) + 1, pair->rows->len - 1);
    qsort(pm_pair_row(pair, 0) + 1, pair->rows->len - 1, sizeof(PmDiffRow), largest_change_first);
}

/* Trimming keeps a far repeat out of the result only among five or more. */
static void warn_of_far_repeats(const PmComparedPair *pair, double trim)
{
    for (PmDiffSide side = PM_BEFORE; side <= PM_AFTER; side++)
        if (trim * pair->runs->runs[side]->len < 1)
            pm_warn_of_far_repeats(pair->study, pair->runs->runs[side]);
}

static bool compare_pair(PmComparedPair *pair, const PmDiffOptions *options, GError **error)
{
    static const PmEventHistory no_total = {.name = PM_TOTAL};
    g_autoptr(GPtrArray) runs = pm_runs_borrow(pair->runs->runs[PM_BEFORE]);
    for (size_t r = 0; r < pair->runs->runs[PM_AFTER]->len; r++)
        g_ptr_array_add(runs, pair->runs->runs[PM_AFTER]->pdata[r]);
    if (!runs->len) {
        g_array_append_vals(pair->rows, &(PmDiffRow){&no_total, NAN, NAN, {NAN, NAN, NAN}, NAN}, 1);
        return true;
    }
    /* Tools differ in the clock that they read, and the user may want to compare just those. */
    const PmMetric *first = &((PmRunSummary *)runs->pdata[0])->metric,
                   *second = &((PmRunSummary *)runs->pdata[runs->len - 1])->metric;
    if (first->kind != second->kind && pm_metric_in_seconds(first) && pm_metric_in_seconds(second))
        pm_warn("BEFORE measures %s and AFTER %s, which are different clocks", first->name, second->name);
    PmStudyOptions pooled = options->study;
    g_autoptr(PmMetadata) roles = pm_roles_among(pooled.roles, runs);
    pooled.roles = roles;
    pooled.pool_all = pooled.any_clock = true;
    pooled.series_keys = NULL;
    if (!(pair->study = pm_study_new(runs, pooled, error)) ||
        (!isnan(options->threshold) && !pm_study_require_direction(pair->study, "--threshold", error)))
        return false;
    pair->study->options.roles = NULL;
    warn_of_far_repeats(pair, options->trim);
    pair->event_histories = pm_event_histories_new(pair->study->runs);
    PmDiffRow total = compare_event_history(pair, 0, options->trim);
    g_array_append_val(pair->rows, total);
    const PmMetric *measure = &pair->study->measure;
    if (pm_metric_has_direction(measure))
        pair->slowdown = pm_slowdown(measure, total.before, total.after);
    if (pm_pair_is_whole(pair))
        compare_events(pair, options->trim);
    return true;
}

static void judge(PmDiff *diff)
{
    g_autofree PmDiffRow *totals = g_new(PmDiffRow, diff->pairs->len);
    for (size_t p = 0; p < diff->pairs->len; p++)
        totals[p] = *pm_pair_row(pm_diff_pair(diff, p), 0);
    adjust_for_many(totals, diff->pairs->len);
    double logs = 0, threshold = diff->options.threshold;
    for (size_t p = 0; p < diff->pairs->len; p++) {
        PmComparedPair *pair = pm_diff_pair(diff, p);
        *pm_pair_row(pair, 0) = totals[p];
        pair->fails =
            (pair->runs->has_failed && !isnan(threshold)) ||
            (pm_is_over_threshold(pair->slowdown, threshold) && !pm_row_is_within_noise(&totals[p]));
        diff->fails |= pair->fails;
        diff->has_counts |= fabs(pair->runs->count - pm_diff_pair(diff, 0)->runs->count) > 0;
        if (!pm_pair_is_whole(pair))
            continue;
        diff->first = diff->first ? diff->first : pair->study;
        diff->compared++;
        /* A rate among times counts by its inverse. */
        double own = log(totals[p].after / totals[p].before);
        logs += pair->study->measure.direction == diff->first->measure.direction ? own : -own;
    }
    diff->geometric_mean = exp(logs / (double)diff->compared);
}

static void clear_pair(void *data)
{
    PmComparedPair *pair = data;
    g_clear_pointer(&pair->study, pm_study_free);
    g_clear_pointer(&pair->event_histories, g_ptr_array_unref);
    g_array_unref(pair->rows);
}

PmDiff *pm_diff_new(GPtrArray *before, GPtrArray *after, PmDiffOptions options, GError **error)
{
    const char *count_label;
    GArray *run_pairs = pm_pair_runs(before, after, options.study, &count_label, error);
    if (!run_pairs)
        return NULL;
    g_autoptr(PmDiff) diff = g_new(PmDiff, 1);
    *diff =
        (PmDiff){options, count_label, run_pairs, .pairs = g_array_new(false, false, sizeof(PmComparedPair))};
    g_array_set_clear_func(diff->pairs, clear_pair);
    for (size_t p = 0; p < run_pairs->len; p++) {
        PmComparedPair pair = {&g_array_index(run_pairs, PmRunPair, p), .slowdown = NAN,
                               .rows = g_array_new(false, false, sizeof(PmDiffRow))};
        g_array_append_val(diff->pairs, pair);
        if (!compare_pair(pm_diff_pair(diff, p), &options, error))
            return NULL;
    }
    judge(diff);
    return g_steal_pointer(&diff);
}

void pm_diff_free(PmDiff *diff)
{
    g_array_unref(diff->pairs);
    g_array_unref(diff->run_pairs);
    g_free(diff);
}
