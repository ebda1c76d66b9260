#include "stats/compare/diff_tables.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/differences.h"

/* Shares of the change of the whole run: of one event, and of those that are named together. */
#define LEAST_CAUSE 0.1
#define ENOUGH_CAUSES 0.8

/* "fft at 4 cores", or "" for the only pair. */
static const char *name_of(const PmDiff *diff, const PmRunPair *pair)
{
    if (!diff->has_counts)
        return pair->series;
    return pm_phrase("%s%s%s", pair->series, *pair->series ? " at " : "",
                     pm_counted(pair->count, diff->count_label));
}

/* A plot shortens a long name in the middle, where the series differ. */
static const char *label_of(const PmDiff *diff, const PmRunPair *pair)
{
    return *pair->series && diff->has_counts ? pm_phrase("%s at %.15g", pair->series, pair->count)
                                             : name_of(diff, pair);
}

static const char *status_of(const PmComparedPair *pair, const PmDiffRow *row)
{
    size_t n_before = pair->runs->runs[PM_BEFORE]->len;
    if (pair->runs->has_failed)
        return "failed";
    if (row->event_history->first_run >= n_before)
        return "new";
    return row->event_history->last_run < n_before ? "gone" : NULL;
}

static const char *verdict_of(const PmComparedPair *pair)
{
    if (isnan(pair->slowdown))
        return NULL;
    if (pair->slowdown == 0)
        return "same";
    if (pm_row_is_within_noise(pm_pair_row(pair, 0)))
        return "within noise";
    return pair->slowdown > 0 ? "worse" : "better";
}

/* The few routines that make up most of the change of the run: "solve +2.1 s, pack +0.4 s". NULL if none do.
 */
static const char *causes_of(const PmComparedPair *pair)
{
    const PmDiffRow *total = pm_pair_row(pair, 0);
    const PmStudy *study = pair->study;
    if (!pm_pair_is_whole(pair) || pm_row_is_within_noise(total) || study->selection->value != PM_EXCLUSIVE ||
        !pm_metric_adds_up(pm_study_run_metric(study)))
        return NULL;
    double change =
        pm_metric_cost(&study->measure, total->after) - pm_metric_cost(&study->measure, total->before);
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    double explained = 0;
    for (size_t i = 1; i < pair->rows->len && causes->len < PM_MOST_LISTED && explained < ENOUGH_CAUSES;
         i++) {
        const PmDiffRow *row = pm_pair_row(pair, i);
        double share = row->test.change / change;
        if (change == 0 || !(share >= LEAST_CAUSE) || row->test.p_value > PM_SIGNIFICANT)
            continue;
        explained += share;
        g_ptr_array_add(
            causes, (void *)pm_phrase("%s %c%s", pm_short(row->event_history->name), change > 0 ? '+' : '-',
                                      pm_amount(pm_study_run_metric(study), fabs(row->test.change))));
    }
    g_autofree char *list = pm_join_some(causes, PM_MOST_LISTED);
    return causes->len ? pm_intern(list) : NULL;
}

/* A terminal leaves out the later columns where they are empty or all alike. */
static PmTable *new_table(const PmDiff *diff, const char *name, bool of_totals)
{
    PmTable *table = pm_table_new(name);
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "before,after,change,ratio,p_value");
    pm_table_columns(table, PM_TEXT, "status");
    pm_table_columns(table, PM_NUMBER, "p_adjusted,low,high");
    bool has_series = false, has_events = false;
    for (size_t p = 0; p < diff->pairs->len; p++) {
        const PmComparedPair *pair = pm_diff_pair(diff, p);
        has_series |= *pair->runs->series != '\0';
        has_events |= pair->rows->len > 1;
    }
    const PmColumn later[] = {
        {"series", PM_TEXT, .is_spare = !has_series},
        {"cores", PM_NUMBER, .is_spare = !diff->has_counts},
        {"verdict", PM_TEXT, .is_spare = !of_totals},
        {"gate", PM_TEXT, .is_spare = !of_totals || isnan(diff->options.threshold)},
        {"causes", PM_PROSE, .is_spare = !of_totals || !has_events},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(later); c++)
        pm_table_add_column(table, later[c]);
    table->count_label = diff->count_label;
    pm_table_set_unit(table, "before,after,change,low,high", pm_event_history_unit(diff->first));
    return table;
}

static void add_row(PmTable *table, const PmComparedPair *pair, size_t index)
{
    const PmDiffRow *row = pm_pair_row(pair, index);
    double change = row->test.change, margin = row->test.margin;
    pm_table_text(table, row->event_history->name);
    pm_table_put(table, row->before, row->after, change, row->before != 0 ? row->after / row->before : NAN,
                 row->test.p_value);
    pm_table_text(table, status_of(pair, row));
    pm_table_put(table, row->p_adjusted, change - margin, change + margin);
    pm_table_text(table, pair->runs->series);
    pm_table_put(table, pair->runs->count);
    pm_table_text(table, index ? NULL : verdict_of(pair));
    pm_table_text(table, !index && pair->fails ? "fail" : NULL);
    pm_table_text(table, index ? NULL : causes_of(pair));
}

static void add_rows(PmTable *table, const PmComparedPair *pair, size_t first, size_t events)
{
    for (size_t i = first; i <= events && i < pair->rows->len; i++)
        add_row(table, pair, i);
}

/* For the plot: the geometric mean, and then the change of each pair, in percent. */
static PmTable *percent_table(const PmDiff *diff)
{
    PmTable *table = pm_table_new("percent");
    pm_table_columns(table, PM_TEXT, "event,status");
    pm_table_columns(table, PM_NUMBER, "change,ratio,p_adjusted,low,high,size");
    table->value_label = pm_phrase("%s (%%)", pm_study_subject(diff->first));
    table->series_label = "comparisons";
    pm_table_text(table, "geometric mean");
    pm_table_text(table, NULL);
    pm_table_put(table, 100 * (diff->geometric_mean - 1), diff->geometric_mean, NAN, NAN, NAN, G_MAXDOUBLE);
    for (size_t p = 0; p < diff->pairs->len; p++) {
        const PmDiffRow *row = pm_pair_row(pm_diff_pair(diff, p), 0);
        double change = 100 * row->test.change / row->before, margin = 100 * row->test.margin / row->before;
        if (!isfinite(change))
            continue;
        pm_table_text(table, label_of(diff, pm_diff_pair(diff, p)->runs));
        pm_table_text(table, NULL);
        pm_table_put(table, change, row->after / row->before, row->p_adjusted, change - margin,
                     change + margin, fabs(change));
    }
    pm_table_keep_largest(table, "size", pm_table_height(table));
    return table;
}

PmTable *pm_diff_events_table(const PmDiff *diff)
{
    const PmSelection *selection = diff->first->selection;
    size_t most = selection->top ? selection->top : SIZE_MAX;
    const PmComparedPair *only = diff->pairs->len == 1 ? pm_diff_pair(diff, 0) : NULL;
    bool has_events = only && only->rows->len > 1;
    PmTable *table = new_table(diff, "events", !has_events);
    for (size_t p = 0; p < diff->pairs->len; p++)
        add_rows(table, pm_diff_pair(diff, p), has_events,
                 only || pm_selection_limits_events(selection) ? most : 0);
    table->value_label = pm_event_history_label(diff->first, !has_events);
    table->plot_data = only ? new_table(diff, "events", true) : percent_table(diff);
    if (only) {
        add_rows(table->plot_data, only, 0, most);
        table->plot_data->value_label = table->value_label;
        table->plot_data->series_label = "events";
    }
    return table;
}

PmTable *pm_diff_total_table(const PmDiff *diff)
{
    PmTable *table = new_table(diff, "total", true);
    for (size_t p = 0; p < diff->pairs->len; p++)
        add_row(table, pm_diff_pair(diff, p), 0);
    return table;
}

PmTable *pm_diff_summary_table(const PmDiff *diff)
{
    double worse = 0, better = 0, failed = 0;
    for (size_t p = 0; p < diff->pairs->len; p++) {
        worse += g_strcmp0(verdict_of(pm_diff_pair(diff, p)), "worse") == 0;
        better += g_strcmp0(verdict_of(pm_diff_pair(diff, p)), "better") == 0;
        failed += pm_diff_pair(diff, p)->fails;
    }
    PmTable *table = pm_table_new("summary");
    pm_table_columns(table, PM_NUMBER, "compared,unmatched,worse,better,failing,geometric_mean");
    pm_table_put(table, (double)diff->compared, (double)(diff->pairs->len - diff->compared), worse, better,
                 failed, diff->geometric_mean);
    return table;
}

/* For each key, the difference in the first pair that has one. */
static GArray *differences_of(const PmDiff *diff)
{
    GArray *all = g_array_new(false, false, sizeof(PmDifference));
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    for (size_t p = 0; p < diff->pairs->len; p++) {
        GPtrArray *const *runs = pm_diff_pair(diff, p)->runs->runs;
        if (!pm_pair_is_whole(pm_diff_pair(diff, p)))
            continue;
        g_autoptr(GArray) own =
            pm_differences_of_sets((PmRunSpan){(PmRunSummary **)runs[PM_BEFORE]->pdata, runs[PM_BEFORE]->len},
                                   (PmRunSpan){(PmRunSummary **)runs[PM_AFTER]->pdata, runs[PM_AFTER]->len});
        for (size_t i = 0; i < own->len; i++)
            if (g_hash_table_add(keys, (void *)g_array_index(own, PmDifference, i).key))
                g_array_append_val(all, g_array_index(own, PmDifference, i));
    }
    return all;
}

PmTable *pm_diff_metadata_table(const PmDiff *diff)
{
    g_autoptr(GArray) differences = differences_of(diff);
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
    g_autoptr(GArray) differences = differences_of(diff);
    g_autofree char *text = pm_differences_text(differences);
    if (text)
        pm_note("the metadata differs (--show metadata): %s", text);
}

static void warn_of_slowdown(const PmDiff *diff, const PmComparedPair *pair)
{
    const PmDiffRow *total = pm_pair_row(pair, 0);
    const PmMetric *measure = &pair->study->measure;
    const char *name = name_of(diff, pair->runs), *causes = causes_of(pair);
    bool rose = total->after > total->before;
    const char *text = pm_phrase("%s%s %s by %.1f%%, from %s to %s%s", pm_study_subject(pair->study),
                                 *name ? pm_phrase(" (%s)", name) : "", rose ? "rose" : "fell",
                                 100 * fabs(total->after / total->before - 1),
                                 pm_amount(measure, total->before), pm_amount(measure, total->after),
                                 rose ? "" : pm_phrase(", a slowdown of %.1f%%", pair->slowdown));
    if (pair->fails)
        pm_warn("regression: %s, which is over the threshold of %g%%%s%s", text, diff->options.threshold,
                causes ? pm_phrase("; it comes from %s", causes) : "",
                isnan(total->p_adjusted) ? "; only repeats could tell that from noise" : "");
    else
        pm_warn("%s, but that is within the noise; more repeats will tell", text);
}

void pm_diff_remark(const PmDiff *diff)
{
    g_autoptr(GPtrArray) gone = g_ptr_array_new(), added = g_ptr_array_new();
    for (size_t p = 0; p < diff->pairs->len; p++) {
        const PmComparedPair *pair = pm_diff_pair(diff, p);
        if (pair->runs->has_failed)
            pm_warn("%severy run of %s has failed in AFTER", pair->fails ? "regression: " : "",
                    name_of(diff, pair->runs));
        else if (!pm_pair_is_whole(pair))
            g_ptr_array_add(pair->runs->runs[PM_BEFORE]->len ? gone : added,
                            (void *)name_of(diff, pair->runs));
        else if (pm_is_over_threshold(pair->slowdown, diff->options.threshold))
            warn_of_slowdown(diff, pair);
    }
    if (gone->len)
        pm_warn("not compared, as only BEFORE has it: %s", pm_listed(gone));
    if (added->len)
        pm_note("not compared, as only AFTER has it: %s", pm_listed(added));
    if (diff->compared > 1 && isfinite(diff->geometric_mean))
        pm_note("the geometric mean of the %zu ratios is %.4g, %+.1f%% (--show summary)", diff->compared,
                diff->geometric_mean, 100 * (diff->geometric_mean - 1));
}
