#include "stats/compare/diff.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/compare/event_history.h"
#include "stats/numeric/welch.h"

typedef struct {
    const PmEventHistory *event_history;
    double before, after;
    PmChange test;
    double p_adjusted;
} Row;

static PmRunSpan side_of(const PmDiff *diff, bool after)
{
    PmRunSummary *const *runs = (PmRunSummary *const *)diff->runs->pdata;
    return after ? (PmRunSpan){runs + diff->n_before, diff->runs->len - diff->n_before}
                 : (PmRunSpan){runs, diff->n_before};
}

static bool check_repeats(PmRunSpan side, const char *name, GError **error)
{
    for (size_t r = 1; r < side.count; r++)
        if (side.runs[r]->cores != side.runs[0]->cores)
            return pm_fail(error,
                           "%s holds runs on %.15g and on %.15g cores, which are no repeats; choose one "
                           "count, as with --where cores=%.15g",
                           name, side.runs[0]->cores, side.runs[r]->cores, side.runs[r]->cores);
    g_autofree char *varying = pm_varying_settings(side);
    if (varying)
        pm_warn("the runs of %s are averaged as repeats but differ in %s; --where picks among them", name,
                varying);
    return true;
}

static bool check_side_metric(PmRunSpan side, const PmRunSummary *model, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t r = 0; r < side.count; r++)
        g_ptr_array_add(runs, side.runs[r]);
    return pm_runs_check_metric(runs, model, error);
}

/* Tools differ in the clock that they read, and the user may want to compare just those. */
static bool check_metrics(PmRunSpan before, PmRunSpan after, GError **error)
{
    const PmMetric *first = &before.runs[0]->metric, *second = &after.runs[0]->metric;
    bool of_two_clocks =
        first->kind != second->kind && first->kind != PM_METRIC_COUNTER && second->kind != PM_METRIC_COUNTER;
    if (of_two_clocks)
        pm_warn("BEFORE measures %s and AFTER %s, which are different clocks", first->name, second->name);
    return check_side_metric(before, before.runs[0], error) &&
           check_side_metric(after, of_two_clocks ? after.runs[0] : before.runs[0], error);
}

bool pm_diff_check(const PmDiff *diff, GError **error)
{
    PmRunSpan before = side_of(diff, false), after = side_of(diff, true);
    if (!check_metrics(before, after, error) || !check_repeats(before, "BEFORE", error) ||
        !check_repeats(after, "AFTER", error))
        return false;
    if (diff->runs->len > 2)
        pm_note("%zu run%s before and %zu after%s", before.count, pm_plural(before.count), after.count,
                MIN(before.count, after.count) > 1 ? "" : "; a p-value needs two or more on each side");
    return true;
}

static Row compare_event_history(const PmDiff *diff, const PmEventHistory *event_history)
{
    size_t n_before = diff->n_before, n_after = diff->runs->len - n_before;
    const double *before = event_history->values, *after = before + n_before;
    return (Row){event_history, pm_sample_of(before, n_before).mean, pm_sample_of(after, n_after).mean,
                 pm_change_of_means(before, n_before, after, n_after), NAN};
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
    g_autoptr(GPtrArray) event_histories = pm_event_histories_new(diff->runs);
    g_autofree Row *rows = g_new(Row, event_histories->len + 1);
    rows[0] = compare_event_history(diff, event_histories->pdata[0]);
    rows[0].p_adjusted = rows[0].test.p_value;
    size_t events = 0, shared = 0;
    for (size_t t = 1; t < event_histories->len; t++) {
        const PmEventHistory *event_history = event_histories->pdata[t];
        shared += status_of(diff, event_history) == NULL;
        if (!(event_history->percent < diff->selection->min_percent))
            rows[++events] = compare_event_history(diff, event_history);
    }
    if (!shared && event_histories->len > 1 && !pm_selection_needs_events(diff->selection))
        pm_warn("the two sides have no event in common; are they runs of the same program?");
    adjust_for_many(rows + 1, events);
    qsort(rows + 1, events, sizeof *rows, largest_change_first);
    if (diff->selection->top)
        events = MIN(events, diff->selection->top);

    PmTable *table = pm_table_new("events");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "before,after,change,ratio,p_value");
    pm_table_columns(table, PM_TEXT, "status");
    pm_table_columns(table, PM_NUMBER, "p_adjusted,low,high");
    table->value_label = pm_event_history_label(diff->runs->pdata[0], diff->selection, !events);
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
