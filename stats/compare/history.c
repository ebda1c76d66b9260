#include "stats/compare/history.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/study/run_order.h"

/* Both in percent: of a run for an event to be tested, and of a level for a change to count. */
#define LEAST_SHARE 0.1
#define LEAST_CHANGE 1.0

static void free_sequence(void *data)
{
    PmRunSequence *sequence = data;
    g_free(sequence->name);
    g_ptr_array_unref(sequence->runs);
    g_clear_pointer(&sequence->event_histories, g_ptr_array_unref);
    g_free(sequence);
}

static void free_segmentation(void *data)
{
    PmSegmentation *segmentation = data;
    g_array_unref(segmentation->segments);
    g_free(segmentation->isolated);
    g_free(segmentation);
}

static char *series_of(const PmRunSummary *run, const char *experiment, const GPtrArray *keys, bool by_cores,
                       GError **error)
{
    g_autoptr(GString) name = g_string_new(keys ? "" : experiment);
    for (size_t k = 0; keys && k < keys->len; k++) {
        const char *value = pm_run_lookup(run, keys->pdata[k], "--series", error);
        if (!value)
            return NULL;
        if (!by_cores || g_ascii_strcasecmp(keys->pdata[k], "cores") != 0)
            g_string_append_printf(name, "%s%s", name->len ? ", " : "", value);
    }
    if (by_cores && run->count_name)
        g_string_append_printf(name, "%s%s %.15g", name->len ? ", " : "", run->count_name, run->cores);
    else if (by_cores)
        g_string_append_printf(name, "%s%.15g core%s", name->len ? ", " : "", run->cores,
                               pm_plural((size_t)run->cores));
    return g_strdup(name->str);
}

static int by_name(const void *a, const void *b)
{
    return pm_compare_natural((*(PmRunSequence *const *)a)->name, (*(PmRunSequence *const *)b)->name);
}

/* Times at different core counts are no levels of one series. */
static bool part_runs(PmHistory *history, const GPtrArray *runs, GError **error)
{
    bool by_cores = false;
    for (size_t r = 1; r < runs->len; r++)
        by_cores |= ((PmRunSummary *)runs->pdata[r])->cores != ((PmRunSummary *)runs->pdata[0])->cores;
    if (by_cores)
        pm_note("the runs differ in their core count, and each count is a history of its own");
    g_autofree const char **experiments = pm_runs_experiments(runs);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t r = 0; r < runs->len; r++) {
        g_autofree char *name =
            series_of(runs->pdata[r], experiments[r], history->options.series_keys, by_cores, error);
        if (!name)
            return false;
        PmRunSequence *sequence = g_hash_table_lookup(named, name);
        if (!sequence) {
            sequence = g_new(PmRunSequence, 1);
            *sequence = (PmRunSequence){g_steal_pointer(&name), g_ptr_array_new(), NULL};
            g_ptr_array_add(history->sequences, sequence);
            g_hash_table_insert(named, sequence->name, sequence);
        }
        g_ptr_array_add(sequence->runs, runs->pdata[r]);
    }
    g_ptr_array_sort(history->sequences, by_name);
    return true;
}

static bool drop_short_sequences(GPtrArray *sequences, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sequences->len;) {
        const PmRunSequence *sequence = sequences->pdata[i];
        if (sequence->runs->len >= PM_FEWEST_FOR_CHANGE_POINTS) {
            i++;
            continue;
        }
        const PmRunSummary *last = sequence->runs->pdata[sequence->runs->len - 1];
        g_ptr_array_add(names, g_strdup_printf("%s (%s)", sequence->name, last->name));
        g_ptr_array_remove_index(sequences, i);
    }
    g_autofree char *list = pm_join_some(names, 4);
    if (!sequences->len)
        return pm_fail(error,
                       "a history needs %d runs of one series and core count, and each has fewer: %s; for "
                       "runs at different counts, use speedup",
                       PM_FEWEST_FOR_CHANGE_POINTS, list);
    if (names->len)
        pm_warn("not judged, for having fewer than %d runs: %s", PM_FEWEST_FOR_CHANGE_POINTS, list);
    return true;
}

static int largest_share_first(const void *a, const void *b)
{
    const PmEventHistory *left = *(PmEventHistory *const *)a, *right = *(PmEventHistory *const *)b;
    int order = pm_compare_falling(left->percent, right->percent);
    return order ? order : strcmp(left->name, right->name);
}

/* Tiny events are noisy, and each test makes the others stricter. Returns how many those were. */
static size_t choose_event_histories(PmRunSequence *sequence, const PmSelection *selection)
{
    GPtrArray *event_histories = sequence->event_histories = pm_event_histories_new(sequence->runs);
    for (guint t = event_histories->len - 1; t > 0; t--) {
        const PmEventHistory *event_history = event_histories->pdata[t];
        if (!isfinite(gsl_stats_mean(event_history->values, 1, sequence->runs->len))) {
            pm_warn("%s is not tested, as its value is undefined in some runs", event_history->name);
            g_ptr_array_remove_index(event_histories, t);
        }
    }
    qsort(event_histories->pdata + 1, event_histories->len - 1, sizeof *event_histories->pdata,
          largest_share_first);
    bool chosen = pm_selection_limits_events(selection);
    double least = chosen ? selection->min_percent : LEAST_SHARE;
    size_t all = event_histories->len, kept = selection->top ? MIN(all, selection->top + 1) : all;
    while (kept > 1 && ((PmEventHistory *)event_histories->pdata[kept - 1])->percent < least)
        kept--;
    g_ptr_array_set_size(event_histories, (int)kept);
    return chosen ? 0 : all - kept;
}

double pm_segmentation_percent(const PmSegmentation *segmentation, size_t level)
{
    double before = pm_segmentation_segment(segmentation, level - 1)->mean,
           after = pm_segmentation_segment(segmentation, level)->mean;
    return before > 0 ? 100 * (after - before) / before : INFINITY;
}

GArray *pm_segmentation_differences(const PmSegmentation *segmentation, size_t level)
{
    PmRunSummary *const *runs = (PmRunSummary *const *)segmentation->sequence->runs->pdata;
    const PmSegment *before = pm_segmentation_segment(segmentation, level - 1),
                    *after = pm_segmentation_segment(segmentation, level);
    return pm_differences_at_step((PmRunSpan){runs + before->first, before->count},
                                  (PmRunSpan){runs + after->first, after->count});
}

static PmSegmentation *add_segmentation(PmHistory *history, const PmRunSequence *sequence,
                                        size_t event_history, const PmChangePointSearch *search)
{
    size_t count = sequence->runs->len;
    PmSegmentation *segmentation = g_new(PmSegmentation, 1);
    *segmentation = (PmSegmentation){sequence, sequence->event_histories->pdata[event_history],
                                     event_history == 0, .isolated = g_new(bool, count)};
    segmentation->segments =
        pm_find_change_points(segmentation->event_history->values, count, search, segmentation->isolated);
    /* Rounding must not carry a change of exactly the threshold over it. */
    segmentation->regressed = (segmentation->is_total || history->options.gate_events) &&
                              segmentation->segments->len > 1 &&
                              pm_segmentation_percent(segmentation, segmentation->segments->len - 1) >
                                  history->options.threshold + 1e-9;
    history->regressed |= segmentation->regressed;
    g_ptr_array_add(history->segmentations, segmentation);
    return segmentation;
}

static double largest_change(const PmSegmentation *segmentation)
{
    double largest = 0;
    for (size_t i = 1; i < segmentation->segments->len; i++)
        largest = fmax(largest, fabs(pm_segmentation_segment(segmentation, i)->mean -
                                     pm_segmentation_segment(segmentation, i - 1)->mean));
    return largest;
}

static int largest_change_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return pm_compare_falling(largest_change(*(PmSegmentation *const *)a),
                              largest_change(*(PmSegmentation *const *)b));
}

static void follow_sequence(PmHistory *history, const PmRunSequence *sequence)
{
    PmChangePointSearch search = {.tests = history->sequences->len,
                                  .least_change = fmin(LEAST_CHANGE, history->options.threshold) / 100,
                                  .least_last = history->options.confirm};
    const PmSegmentation *total = add_segmentation(history, sequence, 0, &search);

    /* Where the run time changed, its cause is sought with no allowance for having tried other positions. */
    g_autofree bool *known = g_new0(bool, sequence->runs->len);
    for (size_t level = 1; level < total->segments->len; level++)
        known[pm_segmentation_segment(total, level)->first] = true;
    size_t events = sequence->event_histories->len - 1, first = history->segmentations->len;
    search.tests *= (double)events;
    search.wary = true;
    search.known = known;
    for (size_t t = 1; t <= events; t++)
        add_segmentation(history, sequence, t, &search);
    g_qsort_with_data(history->segmentations->pdata + first, (int)events, sizeof(void *),
                      largest_change_first, NULL);
}

PmHistory *pm_history_new(GPtrArray *runs, PmHistoryOptions options, GError **error)
{
    if (runs->len < PM_FEWEST_FOR_CHANGE_POINTS) {
        pm_fail(error,
                "a history needs at least %d runs to tell a change from noise, and this has %u; add runs, or "
                "compare two with 'perfmine diff'",
                PM_FEWEST_FOR_CHANGE_POINTS, runs->len);
        return NULL;
    }
    g_autoptr(PmHistory) history = g_new(PmHistory, 1);
    *history = (PmHistory){options, g_ptr_array_new_with_free_func(free_sequence),
                           g_ptr_array_new_with_free_func(free_segmentation), false};
    if (!pm_runs_check_metric(runs, runs->pdata[0], error) || !pm_runs_check_cost(runs, "regress", error) ||
        !pm_runs_order(runs, options.order, error) || !part_runs(history, runs, error) ||
        !drop_short_sequences(history->sequences, error))
        return NULL;
    size_t tiny = 0;
    for (size_t i = 0; i < history->sequences->len; i++) {
        size_t left_out = choose_event_histories(history->sequences->pdata[i], options.selection);
        tiny = MAX(tiny, left_out);
        follow_sequence(history, history->sequences->pdata[i]);
    }
    if (tiny)
        pm_note("left out %zu event%s under %g%% of every run; --min-percent 0 tests all", tiny,
                pm_plural(tiny), LEAST_SHARE);
    return g_steal_pointer(&history);
}

void pm_history_free(PmHistory *history)
{
    g_ptr_array_unref(history->segmentations);
    g_ptr_array_unref(history->sequences);
    g_free(history);
}
