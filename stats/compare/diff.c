#include "stats/compare/diff.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/trial/condition.h"
#include "stats/compare/event_history.h"
#include "stats/numeric/welch.h"
#include "stats/study/study_build.h"
#include "stats/study/study_text.h"

typedef struct {
    const PmEventHistory *event_history;
    double before, after;
    PmChange test;
    double p_adjusted;
} Row;

static PmRunSpan side_of(const PmDiff *diff, bool after)
{
    PmRunSummary *const *runs = (PmRunSummary *const *)diff->study->runs->pdata;
    return after ? (PmRunSpan){runs + diff->n_before, diff->study->runs->len - diff->n_before}
                 : (PmRunSpan){runs, diff->n_before};
}

static bool refuse_series(const PmStudy *side, const char *name, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GString) one = g_string_new(NULL);
    for (size_t k = 0; k < side->series_keys->len; k++) {
        const char *key = side->series_keys->pdata[k];
        const PmRunSummary *run = pm_study_series(side, 0)->runs->pdata[0];
        const char *value = pm_metadata_get(run->metadata, key);
        g_autofree char *condition = value ? pm_condition_equal(key, value) : NULL;
        g_ptr_array_add(keys, (void *)key);
        if (condition)
            g_string_append_printf(one, "%s--%s %s", one->len ? " " : "", name, pm_quoted(condition));
    }
    if (one->len)
        pm_offer("to keep one kind", one->str);
    pm_offer("if they are repeats all the same", "--pool all");
    g_autofree char *upper = g_ascii_strup(name, -1);
    return pm_fail(error, "the runs of %s differ in %s, so they are no repeats; keep one kind with --where",
                   upper, pm_listed(keys));
}

/* Adds the runs that did not fail to `kept`. `name` is "before" or "after". */
static bool add_side(GPtrArray *kept, GPtrArray *runs, const char *name, PmStudyOptions options,
                     GError **error)
{
    /* A key that the user names need be on one side only. */
    g_autoptr(PmMetadata) roles = pm_roles_among(options.roles, runs);
    options.roles = roles;
    g_autoptr(PmStudy) side = pm_study_new(runs, options, error);
    if (!side)
        return false;
    g_autofree char *upper = g_ascii_strup(name, -1);
    const PmRunSummary *first = side->runs->pdata[0];
    for (size_t r = 0; r < side->runs->len; r++) {
        PmRunSummary *run = side->runs->pdata[r];
        if (run->count != first->count)
            return pm_fail(error,
                           "%s holds runs on %.15g and on %.15g cores, which are no repeats; choose one "
                           "count, as with --where cores=%.15g",
                           upper, first->count, run->count, run->count);
        g_ptr_array_add(kept, run);
    }
    for (size_t i = 0; i < side->parameters->len; i++) {
        const PmParameter *parameter = side->parameters->pdata[i];
        if (parameter->role == PM_ROLE_REVISION && parameter->distinct > 1)
            pm_warn("the runs of %s are averaged as repeats but differ in %s; --where picks among them",
                    upper, parameter->key);
    }
    pm_study_warn_of_far_repeats(side);
    return side->all_series->len == 1 || refuse_series(side, name, error);
}

PmDiff *pm_diff_new(GPtrArray *before, GPtrArray *after, PmStudyOptions options, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    options.comparison = PM_ACROSS_REPEATS;
    if (!add_side(runs, before, "before", options, error))
        return NULL;
    size_t n_before = runs->len;
    if (!add_side(runs, after, "after", options, error))
        return NULL;
    /* Tools differ in the clock that they read, and the user may want to compare just those. */
    const PmMetric *first = &((PmRunSummary *)runs->pdata[0])->metric,
                   *second = &((PmRunSummary *)runs->pdata[n_before])->metric;
    if (first->kind != second->kind && pm_metric_in_seconds(first) && pm_metric_in_seconds(second))
        pm_warn("BEFORE measures %s and AFTER %s, which are different clocks", first->name, second->name);
    options.pool_all = options.any_clock = true;
    PmStudy *study = pm_study_new(runs, options, error);
    if (!study)
        return NULL;
    size_t n_after = runs->len - n_before;
    if (runs->len > 2)
        pm_note("%zu run%s before and %zu after%s", n_before, pm_plural(n_before), n_after,
                MIN(n_before, n_after) > 1 ? "" : "; a p-value needs two or more on each side");
    PmDiff *diff = g_new(PmDiff, 1);
    *diff = (PmDiff){study, n_before};
    return diff;
}

void pm_diff_free(PmDiff *diff)
{
    pm_study_free(diff->study);
    g_free(diff);
}

/* What --repeats makes of some values. */
static double typical(const PmStudy *study, const double *values, size_t count)
{
    g_autofree double *sorted = g_new(double, count);
    gsl_sort(memcpy(sorted, values, count * sizeof *values), 1, count);
    if (study->options.repeats == PM_REPEATS_MEDIAN)
        return gsl_stats_median_from_sorted_data(sorted, 1, count);
    if (study->options.repeats == PM_REPEATS_BEST)
        return sorted[study->measure.direction == PM_HIGHER_IS_BETTER ? count - 1 : 0];
    return pm_sample_of(values, count).mean;
}

static Row compare_event_history(const PmDiff *diff, const PmEventHistory *event_history)
{
    size_t n_before = diff->n_before, n_after = diff->study->runs->len - n_before;
    const double *before = event_history->values, *after = before + n_before;
    Row row = {event_history, typical(diff->study, before, n_before), typical(diff->study, after, n_after),
               pm_change_of_means(before, n_before, after, n_after), NAN};
    /* The test is one of means. */
    if (diff->study->options.repeats != PM_REPEATS_MEAN)
        row.test = (PmChange){.change = row.after - row.before, .margin = NAN, .p_value = NAN};
    return row;
}

/* Holm's step-down adjustment, over the rows that have a p-value. */
static void adjust_for_many(Row *rows, size_t count)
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
    const Row *left = a, *right = b;
    int order = pm_compare_falling(fabs(left->test.change), fabs(right->test.change));
    return order ? order : strcmp(left->event_history->name, right->event_history->name);
}

static const char *status_of(const PmDiff *diff, const PmEventHistory *event_history)
{
    if (event_history->first_run >= diff->n_before)
        return "new";
    return event_history->last_run < diff->n_before ? "gone" : NULL;
}

static PmTable *compare_all(const PmDiff *diff)
{
    g_autoptr(GPtrArray) event_histories = pm_event_histories_new(diff->study->runs);
    g_autofree Row *rows = g_new(Row, event_histories->len + 1);
    rows[0] = compare_event_history(diff, event_histories->pdata[0]);
    rows[0].p_adjusted = rows[0].test.p_value;
    size_t events = 0, shared = 0;
    for (size_t t = 1; t < event_histories->len; t++) {
        const PmEventHistory *event_history = event_histories->pdata[t];
        shared += status_of(diff, event_history) == NULL;
        if (!(event_history->percent < diff->study->selection->min_percent))
            rows[++events] = compare_event_history(diff, event_history);
    }
    if (!shared && event_histories->len > 1 && !pm_selection_needs_events(diff->study->selection))
        pm_warn("the two sides have no event in common; are they runs of the same program?");
    adjust_for_many(rows + 1, events);
    qsort(rows + 1, events, sizeof *rows, largest_change_first);
    if (diff->study->selection->top)
        events = MIN(events, diff->study->selection->top);

    PmTable *table = pm_table_new("events");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "before,after,change,ratio,p_value");
    pm_table_columns(table, PM_TEXT, "status");
    pm_table_columns(table, PM_NUMBER, "p_adjusted,low,high");
    table->value_label = pm_event_history_label(diff->study, !events);
    for (const Row *row = rows; row <= rows + events; row++) {
        double change = row->test.change, margin = row->test.margin;
        pm_table_text(table, row->event_history->name);
        pm_table_put(table, row->before, row->after, change,
                     row->before != 0 ? row->after / row->before : NAN, row->test.p_value);
        pm_table_text(table, status_of(diff, row->event_history));
        pm_table_put(table, row->p_adjusted, change - margin, change + margin);
    }
    return table;
}

PmTable *pm_diff_events_table(const PmDiff *diff)
{
    PmTable *all = compare_all(diff);
    size_t rows = pm_table_height(all), first = rows > 1;
    PmTable *events = pm_table_slice(all, "events", first, rows - first);
    events->plot_data = all;
    return events;
}

PmTable *pm_diff_total_table(const PmTable *events)
{
    return pm_table_slice(events->plot_data, "total", 0, 1);
}

PmTable *pm_diff_metadata_table(const PmDiff *diff)
{
    g_autoptr(GArray) differences = pm_differences_of_sets(side_of(diff, false), side_of(diff, true));
    PmTable *table = pm_table_new("metadata");
    pm_table_columns(table, PM_TEXT, "key");
    pm_table_columns(table, PM_PROSE, "before,after");
    for (size_t i = 0; i < differences->len; i++) {
        const PmDifference *difference = &g_array_index(differences, PmDifference, i);
        pm_table_text(table, difference->key);
        pm_table_text(table, difference->before);
        pm_table_text(table, difference->after);
    }
    return table;
}

void pm_diff_note_metadata(const PmDiff *diff)
{
    g_autoptr(GArray) differences = pm_differences_of_sets(side_of(diff, false), side_of(diff, true));
    g_autofree char *text = pm_differences_text(differences);
    if (text)
        pm_note("the metadata differs (--show metadata): %s", text);
}
