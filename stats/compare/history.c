#include "stats/compare/history.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "stats/study/order.h"

/* Both in percent: of a run for an event to be tested, and of a level for a change to count. */
#define LEAST_SHARE 0.1
#define LEAST_CHANGE 1.0

static void free_timeline(void *data)
{
    PmTimeline *timeline = data;
    g_free(timeline->name);
    g_ptr_array_unref(timeline->runs);
    g_clear_pointer(&timeline->tracks, g_ptr_array_unref);
    g_free(timeline);
}

static void free_course(void *data)
{
    PmCourse *course = data;
    g_array_unref(course->steps);
    g_free(course->isolated);
    g_free(course);
}

static char *series_of(const PmRun *run, const char *experiment, const GPtrArray *keys, bool by_cores,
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
    return pm_compare_natural((*(PmTimeline *const *)a)->name, (*(PmTimeline *const *)b)->name);
}

/* Times at different core counts are no levels of one series. */
static bool part_runs(PmHistory *history, const GPtrArray *runs, GError **error)
{
    bool by_cores = false;
    for (size_t r = 1; r < runs->len; r++)
        by_cores |= ((PmRun *)runs->pdata[r])->cores != ((PmRun *)runs->pdata[0])->cores;
    if (by_cores)
        pm_note("the runs differ in their core count, and each count is a history of its own");
    g_autofree const char **experiments = pm_runs_experiments(runs);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t r = 0; r < runs->len; r++) {
        g_autofree char *name =
            series_of(runs->pdata[r], experiments[r], history->options.series_keys, by_cores, error);
        if (!name)
            return false;
        PmTimeline *timeline = g_hash_table_lookup(named, name);
        if (!timeline) {
            timeline = g_new(PmTimeline, 1);
            *timeline = (PmTimeline){g_steal_pointer(&name), g_ptr_array_new(), NULL};
            g_ptr_array_add(history->timelines, timeline);
            g_hash_table_insert(named, timeline->name, timeline);
        }
        g_ptr_array_add(timeline->runs, runs->pdata[r]);
    }
    g_ptr_array_sort(history->timelines, by_name);
    return true;
}

static bool drop_short_timelines(GPtrArray *timelines, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < timelines->len;) {
        const PmTimeline *timeline = timelines->pdata[i];
        if (timeline->runs->len >= PM_FEWEST_FOR_STEPS) {
            i++;
            continue;
        }
        const PmRun *last = timeline->runs->pdata[timeline->runs->len - 1];
        g_ptr_array_add(names, g_strdup_printf("%s (%s)", timeline->name, last->name));
        g_ptr_array_remove_index(timelines, i);
    }
    g_autofree char *list = pm_join_some(names, 4);
    if (!timelines->len)
        return pm_fail(error,
                       "a history needs %d runs of one series and core count, and each has fewer: %s; for "
                       "runs at different counts, use speedup",
                       PM_FEWEST_FOR_STEPS, list);
    if (names->len)
        pm_warn("not judged, for having fewer than %d runs: %s", PM_FEWEST_FOR_STEPS, list);
    return true;
}

static int largest_share_first(const void *a, const void *b)
{
    const PmTrack *left = *(PmTrack *const *)a, *right = *(PmTrack *const *)b;
    int order = pm_compare_falling(left->percent, right->percent);
    return order ? order : strcmp(left->name, right->name);
}

/* Tiny events are noisy, and each test makes the others stricter. Returns how many those were. */
static size_t choose_tracks(PmTimeline *timeline, const PmSelection *selection)
{
    GPtrArray *tracks = timeline->tracks = pm_tracks_new(timeline->runs);
    for (guint t = tracks->len - 1; t > 0; t--) {
        const PmTrack *track = tracks->pdata[t];
        if (!isfinite(gsl_stats_mean(track->values, 1, timeline->runs->len))) {
            pm_warn("%s is not tested, as its value is undefined in some runs", track->name);
            g_ptr_array_remove_index(tracks, t);
        }
    }
    qsort(tracks->pdata + 1, tracks->len - 1, sizeof *tracks->pdata, largest_share_first);
    bool chosen = pm_selection_limits_events(selection);
    double least = chosen ? selection->min_percent : LEAST_SHARE;
    size_t all = tracks->len, kept = selection->top ? MIN(all, selection->top + 1) : all;
    while (kept > 1 && ((PmTrack *)tracks->pdata[kept - 1])->percent < least)
        kept--;
    g_ptr_array_set_size(tracks, (int)kept);
    return chosen ? 0 : all - kept;
}

double pm_course_percent(const PmCourse *course, size_t level)
{
    double before = pm_course_step(course, level - 1)->mean, after = pm_course_step(course, level)->mean;
    return before > 0 ? 100 * (after - before) / before : INFINITY;
}

GArray *pm_course_differences(const PmCourse *course, size_t level)
{
    PmRun *const *runs = (PmRun *const *)course->timeline->runs->pdata;
    const PmStep *before = pm_course_step(course, level - 1), *after = pm_course_step(course, level);
    return pm_differences_at_step((PmRunSpan){runs + before->first, before->count},
                                  (PmRunSpan){runs + after->first, after->count});
}

static PmCourse *add_course(PmHistory *history, const PmTimeline *timeline, size_t track,
                            const PmStepSearch *search)
{
    size_t count = timeline->runs->len;
    PmCourse *course = g_new(PmCourse, 1);
    *course =
        (PmCourse){timeline, timeline->tracks->pdata[track], track == 0, .isolated = g_new(bool, count)};
    course->steps = pm_find_steps(course->track->values, count, search, course->isolated);
    /* Rounding must not carry a change of exactly the threshold over it. */
    course->regressed = (course->is_total || history->options.gate_events) && course->steps->len > 1 &&
                        pm_course_percent(course, course->steps->len - 1) > history->options.threshold + 1e-9;
    history->regressed |= course->regressed;
    g_ptr_array_add(history->courses, course);
    return course;
}

static double largest_change(const PmCourse *course)
{
    double largest = 0;
    for (size_t i = 1; i < course->steps->len; i++)
        largest = fmax(largest, fabs(pm_course_step(course, i)->mean - pm_course_step(course, i - 1)->mean));
    return largest;
}

static int largest_change_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return pm_compare_falling(largest_change(*(PmCourse *const *)a), largest_change(*(PmCourse *const *)b));
}

static void follow_timeline(PmHistory *history, const PmTimeline *timeline)
{
    PmStepSearch search = {.tests = history->timelines->len,
                           .least_change = fmin(LEAST_CHANGE, history->options.threshold) / 100,
                           .least_last = history->options.confirm};
    const PmCourse *total = add_course(history, timeline, 0, &search);

    /* Where the run time changed, its cause is sought with no allowance for having tried other positions. */
    g_autofree bool *known = g_new0(bool, timeline->runs->len);
    for (size_t level = 1; level < total->steps->len; level++)
        known[pm_course_step(total, level)->first] = true;
    size_t events = timeline->tracks->len - 1, first = history->courses->len;
    search.tests *= (double)events;
    search.wary = true;
    search.known = known;
    for (size_t t = 1; t <= events; t++)
        add_course(history, timeline, t, &search);
    g_qsort_with_data(history->courses->pdata + first, (int)events, sizeof(void *), largest_change_first,
                      NULL);
}

PmHistory *pm_history_new(GPtrArray *runs, PmHistoryOptions options, GError **error)
{
    if (runs->len < PM_FEWEST_FOR_STEPS) {
        pm_fail(error,
                "a history needs at least %d runs to tell a change from noise, and this has %u; add runs, or "
                "compare two with 'perfmine diff'",
                PM_FEWEST_FOR_STEPS, runs->len);
        return NULL;
    }
    g_autoptr(PmHistory) history = g_new(PmHistory, 1);
    *history = (PmHistory){options, g_ptr_array_new_with_free_func(free_timeline),
                           g_ptr_array_new_with_free_func(free_course), false};
    if (!pm_runs_check_metric(runs, runs->pdata[0], error) || !pm_runs_check_cost(runs, "regress", error) ||
        !pm_runs_order(runs, options.order, error) || !part_runs(history, runs, error) ||
        !drop_short_timelines(history->timelines, error))
        return NULL;
    size_t tiny = 0;
    for (size_t i = 0; i < history->timelines->len; i++) {
        size_t left_out = choose_tracks(history->timelines->pdata[i], options.selection);
        tiny = MAX(tiny, left_out);
        follow_timeline(history, history->timelines->pdata[i]);
    }
    if (tiny)
        pm_note("left out %zu event%s under %g%% of every run; --min-percent 0 tests all", tiny,
                pm_plural(tiny), LEAST_SHARE);
    return g_steal_pointer(&history);
}

void pm_history_free(PmHistory *history)
{
    g_ptr_array_unref(history->courses);
    g_ptr_array_unref(history->timelines);
    g_free(history);
}
