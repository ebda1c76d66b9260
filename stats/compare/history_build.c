#include "stats/compare/history_build.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/compare/failed_runs.h"
#include "stats/compare/gate.h"
#include "stats/compare/observations.h"

/* Both in percent: of a run for an event to be tested, and of a level for a change to count. */
#define LEAST_SHARE 0.1
#define LEAST_CHANGE 1.0

static void free_sequence(void *data)
{
    PmRunSequence *sequence = data;
    g_free(sequence->name);
    g_ptr_array_unref(sequence->observations);
    g_ptr_array_unref(sequence->runs);
    g_clear_pointer(&sequence->event_histories, g_ptr_array_unref);
    g_free(sequence);
}

static void free_segmentation(void *data)
{
    PmSegmentation *segmentation = data;
    g_array_unref(segmentation->segments);
    g_free(segmentation->isolated);
    g_free(segmentation->blamed);
    g_free(segmentation);
}

static void add_sequence(PmHistory *history, const char *name, const GPtrArray *runs)
{
    PmRunSequence *sequence = g_new(PmRunSequence, 1);
    *sequence = (PmRunSequence){.name = g_strdup(name),
                                .observations =
                                    pm_observations_new(runs, history->revision_keys, history->options.order),
                                .runs = g_ptr_array_new()};
    for (size_t i = 0; i < sequence->observations->len; i++)
        g_ptr_array_add(sequence->runs, ((GPtrArray *)sequence->observations->pdata[i])->pdata[0]);
    g_ptr_array_add(history->sequences, sequence);
}

static const char *name_of(const PmStudy *study, const PmSeries *series, const PmRunSummary *run,
                           bool by_count)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t k = 0; k < series->labels->len; k++)
        if (!by_count || g_ascii_strcasecmp(study->series_keys->pdata[k], "cores") != 0)
            g_string_append_printf(name, "%s%s", name->len ? ", " : "",
                                   (const char *)series->labels->pdata[k]);
    if (by_count)
        g_string_append_printf(name, "%s%s", name->len ? ", " : "",
                               run->count_name
                                   ? pm_phrase("%s %.15g", study->count_label, run->count)
                                   : pm_counted(run->count, run->workers ? run->workers : "cores"));
    return pm_intern(name->str);
}

/* The study has left them out, and the gate would judge an older run. */
static void add_failures(PmHistory *history)
{
    const GPtrArray *keys = history->study->series_keys;
    g_autoptr(GPtrArray) runs = pm_study_last_failures(history->study);
    g_autoptr(GHashTable) sequence_of = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; s < history->sequences->len; s++) {
        PmRunSequence *sequence = history->sequences->pdata[s];
        const PmRunSummary *latest = sequence->runs->pdata[sequence->runs->len - 1];
        g_hash_table_insert(sequence_of, (void *)pm_run_signature(latest, keys), sequence);
    }
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSequence *sequence = g_hash_table_lookup(sequence_of, pm_run_signature(runs->pdata[r], keys));
        PmFailure failure = {runs->pdata[r],
                             sequence ? pm_intern(sequence->name) : pm_run_series_name(runs->pdata[r], keys)};
        g_array_append_val(history->failures, failure);
        if (sequence)
            sequence->has_failed = true;
        history->fails = true;
    }
}

/* Times at different counts are no levels of one series. */
static void add_sequences(PmHistory *history)
{
    const PmStudy *study = history->study;
    bool by_count = false;
    for (size_t r = 1; r < study->runs->len; r++)
        by_count |=
            ((PmRunSummary *)study->runs->pdata[r])->count != ((PmRunSummary *)study->runs->pdata[0])->count;
    if (by_count)
        pm_note("the runs differ in their core count, and each count is a history of its own");
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        for (size_t p = 0; p < series->points->len; p++) {
            const GPtrArray *runs = pm_series_point(series, p)->repeats;
            add_sequence(history, name_of(study, series, runs->pdata[0], by_count), runs);
        }
    }
    add_failures(history);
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

static GPtrArray *observe_events(const GPtrArray *observations)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i < observations->len; i++)
        for (size_t r = 0; r < ((GPtrArray *)observations->pdata[i])->len; r++)
            g_ptr_array_add(runs, ((GPtrArray *)observations->pdata[i])->pdata[r]);
    GPtrArray *event_histories = pm_event_histories_new(runs);
    for (size_t t = 0; observations->len < runs->len && t < event_histories->len; t++)
        pm_observations_take_medians(observations, ((PmEventHistory *)event_histories->pdata[t])->values);
    return event_histories;
}

/* Tiny events are noisy, and each test makes the others stricter. Returns how many those were. */
static size_t choose_event_histories(PmRunSequence *sequence, const PmSelection *selection)
{
    GPtrArray *event_histories = sequence->event_histories = observe_events(sequence->observations);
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

/* For a sequence that is too short to tell a change. */
static GArray *single_level(const double *values, size_t count)
{
    GArray *segments = g_array_new(false, false, sizeof(PmSegment));
    return g_array_append_vals(segments, &(PmSegment){0, count, gsl_stats_mean(values, 1, count), NAN, false},
                               1);
}

static PmSegmentation *add_segmentation(PmHistory *history, const PmRunSequence *sequence,
                                        size_t event_history, PmChangePointSearch search)
{
    size_t count = sequence->runs->len;
    PmSegmentation *segmentation = g_new(PmSegmentation, 1);
    const PmStudy *study = history->study;
    *segmentation =
        (PmSegmentation){sequence,
                         sequence->event_histories->pdata[event_history],
                         event_history && study->measured_by ? pm_study_run_metric(study) : &study->measure,
                         event_history == 0,
                         .isolated = g_new0(bool, count),
                         .blamed = g_new0(bool, count)};
    const double *values = segmentation->event_history->values;
    search.higher_is_better = segmentation->metric->direction == PM_HIGHER_IS_BETTER;
    segmentation->segments = count < PM_FEWEST_FOR_CHANGE_POINTS
                                 ? single_level(values, count)
                                 : pm_find_change_points(values, count, &search, segmentation->isolated);
    pm_segmentation_judge(segmentation, &history->options);
    history->fails |= pm_segmentation_fails(segmentation);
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
    g_autofree double *errors = g_new(double, sequence->runs->len);
    for (size_t i = 0; i < sequence->runs->len; i++)
        errors[i] = pm_observation_error(sequence->observations->pdata[i]);
    search.errors = errors;
    const PmSegmentation *total = add_segmentation(history, sequence, 0, search);

    /* Where the run time changed, its cause is sought with no allowance for having tried other positions. */
    g_autofree bool *known = g_new0(bool, sequence->runs->len);
    for (size_t level = 1; level < total->segments->len; level++)
        known[pm_segmentation_segment(total, level)->first] = true;
    size_t events = sequence->event_histories->len - 1, first = history->segmentations->len;
    search.tests *= (double)events;
    search.errors = NULL;
    search.known = known;
    for (size_t t = 1; t <= events; t++)
        add_segmentation(history, sequence, t, search);
    g_qsort_with_data(history->segmentations->pdata + first, (int)events, sizeof(void *),
                      largest_change_first, NULL);
}

/* A row of a timing table is known better by its commit or its date than by its line. */
static void choose_keys(PmHistory *history)
{
    const PmStudy *study = history->study;
    history->revision_keys = pm_revision_keys(study, history->options.order);
    history->naming_keys = pm_revision_keys(study, history->options.order);
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->kind == PM_KEY_MOMENT && parameter->distinct > 1)
            g_ptr_array_add(history->naming_keys, (void *)parameter->key);
    }
    history->label_key = history->options.order;
    if (!history->label_key && history->naming_keys->len && pm_run_is_row(study->runs->pdata[0]))
        history->label_key = history->naming_keys->pdata[0];
}

PmHistory *pm_history_new(const PmStudy *study, const GPtrArray *only, PmHistoryOptions options,
                          GError **error)
{
    const GPtrArray *runs = only ? only : study->runs;
    /* A limit needs no earlier run. */
    if (runs->len < PM_FEWEST_FOR_CHANGE_POINTS && options.limit == 0) {
        pm_fail(error,
                "a history needs at least %d runs to tell a change from noise, and this has %u; add runs, or "
                "compare two with 'perfmine diff'",
                PM_FEWEST_FOR_CHANGE_POINTS, runs->len);
        return NULL;
    }
    g_autoptr(PmHistory) history = g_new(PmHistory, 1);
    *history = (PmHistory){study, options, .sequences = g_ptr_array_new_with_free_func(free_sequence),
                           .segmentations = g_ptr_array_new_with_free_func(free_segmentation),
                           .failures = g_array_new(false, false, sizeof(PmFailure))};
    choose_keys(history);
    if (only)
        add_sequence(history, "", only);
    else
        add_sequences(history);
    if ((options.limit == 0 && !drop_short_sequences(history->sequences, error)) ||
        !pm_history_find_baselines(history, error))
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
