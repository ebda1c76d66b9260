#include "cmd/inputs/scaling_study.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"
#include "stats/study/settings.h"
#include "store/catalog.h"

static const PmOption SCALING_OPTIONS[] = {
    {"weak", .help = "the problem grows with the count"},
    {"baseline", .value = "WHICH",
     .help = "compare with a count, another input, or a series (default: each series' smallest count)"},
    {"by", .value = "COUNT",
     .help = "what to count: cores (default), ranks, nodes, name (the number in the trials' names), a "
             "metadata key, or a timing table's column"},
    {"series", .value = "KEY", .repeats = true, .help = "a curve for each value of this key or column"},
    {0},
};

static const PmOptionGroup scaling_options = {"Scaling", SCALING_OPTIONS};
const PmOptionGroup pm_series_options = {"Series", SCALING_OPTIONS + 2};

const PmOptionGroup *const pm_scaling_groups[] = {&scaling_options, PM_ANALYSIS_OPTIONS, NULL};

typedef struct {
    GPtrArray *runs;
    PmSelection *selection;
    PmEventUse events;
} Collection;

static bool collect_run(PmTrial **trial, void *data, GError **error)
{
    const Collection *collection = data;
    if (collection->events == PM_EVENTS_NEEDED && (*trial)->detail == PM_DETAIL_RUN_TIME)
        return pm_fail(error,
                       "%s: %s has no events; use profiles, or the table total of speedup or efficiency",
                       (*trial)->origin, pm_timing_only_source((*trial)->metadata));
    return pm_runs_add(collection->runs, *trial, collection->selection,
                       collection->events != PM_EVENTS_UNUSED, error);
}

/* Returns the series that holds the baseline's runs. */
static GPtrArray *load_baseline(PmInvocation *invocation, const char *path, const PmRequest *request,
                                Collection *collection, GError **error)
{
    const char *by = request->count_column;
    if (strcmp(path, "-") != 0 && !g_file_test(path, G_FILE_TEST_EXISTS) && !pm_names_store(path)) {
        pm_fail(error,
                "--baseline '%s' is no count, series or path; give a count, such as 4, or a run's path",
                path);
        return NULL;
    }
    /* A name such as "serial" holds no number. */
    bool by_name = by && g_ascii_strcasecmp(by, "name") == 0;
    if (!pm_invocation_visit_path(invocation, path, request, collect_run, collection, error) ||
        !(pm_runs_count(collection->runs, by, by_name ? NULL : error) ||
          (by_name && pm_runs_count(collection->runs, "cores", error))))
        return NULL;
    g_autoptr(GPtrArray) all_series = pm_series_group(collection->runs, NULL, error);
    if (((PmSeries *)all_series->pdata[0])->points->len == 1)
        return g_steal_pointer(&all_series);
    pm_fail(error, "--baseline %s holds runs at several counts; name the runs of one", path);
    return NULL;
}

static const PmSeries *series_named(const GPtrArray *all_series, const char *name)
{
    for (size_t i = 0; *name && i < all_series->len; i++)
        if (strcmp(((PmSeries *)all_series->pdata[i])->name, name) == 0)
            return all_series->pdata[i];
    return NULL;
}

static const char *count_label(const GPtrArray *runs, const char *by)
{
    const PmRunSummary *first = runs->pdata[0];
    if (pm_run_is_row(first))
        return first->count_name ? first->count_name : "cores";
    return by && g_ascii_strcasecmp(by, "name") != 0 ? by : "cores";
}

static bool any_lacks_events(const GPtrArray *runs)
{
    for (size_t i = 0; i < runs->len; i++)
        if (((PmRunSummary *)runs->pdata[i])->lacks_events)
            return true;
    return false;
}

static bool choose_baseline(PmInvocation *invocation, PmScalingStudy *study, const PmRequest *request,
                            PmEventUse events, GError **error)
{
    const char *baseline = pm_option_text(invocation->arguments, "baseline");
    double count;
    if (!baseline)
        return true;
    if (pm_text_to_number(baseline, &count))
        return pm_series_baseline_at(study->all_series, count, error);
    const PmSeries *series = series_named(study->all_series, baseline);
    if (!series) {
        Collection collection = {study->baseline_runs, invocation->selection, events};
        if (!(study->baseline_series = load_baseline(invocation, baseline, request, &collection, error)))
            return false;
        series = study->baseline_series->pdata[0];
    }
    pm_series_share_baseline(study->all_series, series->baseline);
    return true;
}

PmScalingStudy *pm_invocation_open_runs(PmInvocation *invocation, PmEventUse events, GError **error)
{
    const char *by = pm_option_text(invocation->arguments, "by");
    const GPtrArray *keys = pm_option_all(invocation->arguments, "series");
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.count_column = by;
    request.statistics_suffice = true;
    request.event_use = events;
    request.totals_suffice = events == PM_EVENTS_UNUSED && pm_selection_keeps_totals(invocation->selection);
    g_autoptr(PmScalingStudy) study = g_new(PmScalingStudy, 1);
    const GPtrArray *preloaded = invocation->preloaded.runs;
    *study = (PmScalingStudy){.runs = preloaded ? pm_runs_borrow(preloaded) : pm_runs_new(),
                              .baseline_runs = pm_runs_new()};
    Collection collection = {study->runs, invocation->selection, events};
    if ((!preloaded && !pm_invocation_visit(invocation, &request, collect_run, &collection, error)) ||
        !pm_runs_count(study->runs, by, error) ||
        !(study->all_series =
              keys ? pm_series_group(study->runs, keys, error) : pm_series_by_experiment(study->runs)) ||
        !choose_baseline(invocation, study, &request, events, error) ||
        !pm_series_check_metrics(study->all_series, error))
        return NULL;

    g_autofree char *series_label = keys ? pm_join_some(keys, keys->len) : NULL;
    study->scaling = (PmScaling){.all_series = study->all_series,
                                 .selection = invocation->selection,
                                 .weak = pm_option_given(invocation->arguments, "weak"),
                                 .count_label = count_label(study->runs, by),
                                 .series_label = pm_intern(series_label)};
    study->has_events = events != PM_EVENTS_UNUSED && !any_lacks_events(study->runs) &&
                        !any_lacks_events(study->baseline_runs);
    return g_steal_pointer(&study);
}

static void warn_of_mixed_settings(const PmInvocation *invocation, const PmScalingStudy *study)
{
    pm_warn_of_mixed_settings(study->all_series, pm_option_text(invocation->arguments, "by"),
                              study->scaling.weak);
}

PmScalingStudy *pm_invocation_open_counts(PmInvocation *invocation, PmEventUse events, GError **error)
{
    PmScalingStudy *study = pm_invocation_open_runs(invocation, events, error);
    if (!study)
        return NULL;
    const PmSeries *first = study->all_series->pdata[0];
    if (study->all_series->len == 1 && first->points->len == 1 && first->points->pdata[0] == first->baseline)
        pm_note("every run has the count %.15g; to see how it scales, give trials at two counts or more",
                first->baseline->count);
    warn_of_mixed_settings(invocation, study);
    return study;
}

static PmScalingStudy *open_comparison(PmInvocation *invocation, PmEventUse events, GError **error)
{
    g_autoptr(PmScalingStudy) study = pm_invocation_open_runs(invocation, events, error);
    if (!study || !pm_series_check_counts(study->all_series, error))
        return NULL;
    warn_of_mixed_settings(invocation, study);
    return g_steal_pointer(&study);
}

bool pm_scaling_study_adds_up(const PmScalingStudy *study, const char *what, GError **error)
{
    const PmMetric *metric = &pm_scaling_first_run(&study->scaling)->metric;
    return pm_metric_adds_up(metric) ||
           pm_fail_usage(error,
                         "%s needs values that add up, and %s does not; use a metric or a sum of metrics",
                         what, metric->name);
}

void pm_scaling_study_free(PmScalingStudy *study)
{
    g_clear_pointer(&study->all_series, g_ptr_array_unref);
    g_clear_pointer(&study->baseline_series, g_ptr_array_unref);
    g_ptr_array_unref(study->runs);
    g_ptr_array_unref(study->baseline_runs);
    g_free(study);
}

PmScalingStudy *pm_invocation_start_scaling(PmInvocation *invocation, bool of_efficiency, GError **error)
{
    PmEventUse events = pm_invocation_wants(invocation, "events") ? PM_EVENTS_IF_ANY : PM_EVENTS_UNUSED;
    if (pm_invocation_shows(invocation, "events") || pm_invocation_shows(invocation, "pop"))
        events = PM_EVENTS_NEEDED;
    bool compares = pm_invocation_wants(invocation, "total") || pm_invocation_wants(invocation, "events") ||
                    pm_option_given(invocation->arguments, "floor");
    PmScalingStudy *study = compares ? open_comparison(invocation, events, error)
                                     : pm_invocation_open_counts(invocation, events, error);
    if (!study)
        return NULL;
    study->scaling.of_efficiency = of_efficiency;
    const PmMetric *metric = &pm_scaling_first_run(&study->scaling)->metric;
    if (!pm_metric_is_cost(metric))
        pm_warn("%s is not a cost as time is, so it has no speedup or efficiency; the column time holds its "
                "value",
                metric->name);
    if (invocation->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to time, speedup and efficiency in the table events; losses and totals stay "
                "as they are");
    if (invocation->selection->level != PM_LEVEL_FLAT && !pm_invocation_wants(invocation, "events"))
        pm_note("--level applies to the table events; add --show events");
    if (study->has_events && pm_invocation_wants(invocation, "events"))
        pm_invocation_add(invocation, pm_scaling_events_table(&study->scaling));
    return study;
}
