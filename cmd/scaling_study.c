#include "cmd/scaling_study.h"

#include <string.h>

#include "core/notes.h"
#include "core/text.h"
#include "stats/scaling.h"
#include "stats/settings.h"

const PmOption pm_scaling_options[] = {
    {"weak", .help = "the problem grows with the count"},
    {"by", .value = "COUNT",
     .help =
         "what to count: cores (default), ranks, nodes, name (the number in the trials' names), a metadata "
         "key, or a timing table's column"},
    {"series", .value = "KEY", .repeats = true, .help = "a curve for each value of this key or column"},
    {"baseline", .value = "WHICH",
     .help = "compare with a count, another input, or a series (default: each series' smallest count)"},
    {0},
};

typedef struct {
    GPtrArray *runs;
    PmSelection *selection;
    bool with_events;
    bool needs_events; /* the user asked for that table, so a timing table is an error */
} Collection;

static bool collect_run(PmTrial **trial, void *data, GError **error)
{
    const Collection *collection = data;
    if (collection->needs_events && (*trial)->detail == PM_DETAIL_RUN_TIME)
        return pm_fail(error, "%s: a timing table has no events; leave out --show, or use profiles",
                       (*trial)->origin);
    return pm_runs_add(collection->runs, *trial, collection->selection, collection->with_events, error);
}

/* Returns the series that holds the baseline's runs. */
static GPtrArray *load_baseline(PmCall *call, const char *path, const PmRequest *request,
                                Collection *collection, GError **error)
{
    const char *by = request->count_column;
    if (strcmp(path, "-") != 0 && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        pm_fail(error,
                "--baseline '%s' is no count, series or path; give a count, such as 4, or a run's path",
                path);
        return NULL;
    }
    /* A name such as "serial" holds no number. */
    bool by_name = by && g_ascii_strcasecmp(by, "name") == 0;
    if (!pm_call_visit_path(call, path, request, collect_run, collection, error) ||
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
    const PmRun *first = runs->pdata[0];
    if (first->from_table)
        return first->count_name ? first->count_name : "cores";
    return by && g_ascii_strcasecmp(by, "name") != 0 ? by : "cores";
}

static bool any_from_table(const GPtrArray *runs)
{
    for (size_t i = 0; i < runs->len; i++)
        if (((PmRun *)runs->pdata[i])->from_table)
            return true;
    return false;
}

bool pm_run_scaling(PmCall *call, bool of_efficiency, GError **error)
{
    const char *by = pm_option_text(call->arguments, "by"),
               *baseline = pm_option_text(call->arguments, "baseline");
    const GPtrArray *keys = pm_option_all(call->arguments, "series");
    PmRequest request = pm_call_request(call, 0, 0);
    request.count_column = by;
    g_autoptr(GPtrArray) runs = pm_runs_new();
    Collection collection = {runs, call->selection, pm_call_wants(call, "events"),
                             strcmp(call->destination->shown->name, "events") == 0};
    if (!pm_call_visit(call, &request, collect_run, &collection, error) || !pm_runs_count(runs, by, error))
        return false;
    g_autoptr(GPtrArray) all_series = pm_series_group(runs, keys, error);
    if (!all_series)
        return false;

    g_autoptr(GPtrArray) baseline_runs = collection.runs = pm_runs_new();
    g_autoptr(GPtrArray) baseline_series = NULL;
    double count;
    if (baseline && pm_text_to_number(baseline, &count)) {
        if (!pm_series_baseline_at(all_series, count, error))
            return false;
    } else if (baseline) {
        const PmSeries *named = series_named(all_series, baseline);
        if (!named && !(baseline_series = load_baseline(call, baseline, &request, &collection, error)))
            return false;
        pm_series_share_baseline(all_series,
                                 (named ? named : (const PmSeries *)baseline_series->pdata[0])->baseline);
    }
    if (!pm_series_check(all_series, error))
        return false;

    g_autofree char *series_label = keys ? pm_join_some(keys, keys->len) : NULL;
    PmScaling scaling = {.all_series = all_series,
                         .selection = call->selection,
                         .weak = pm_option_given(call->arguments, "weak"),
                         .of_efficiency = of_efficiency,
                         .count_label = count_label(runs, by),
                         .series_label = pm_intern(series_label)};
    if (call->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to time, speedup and efficiency in the table events; losses and totals stay "
                "as they are");
    pm_warn_of_mixed_settings(all_series, by, scaling.weak);
    if (pm_call_wants(call, "total"))
        pm_call_add(call, pm_scaling_total_table(&scaling));
    if (collection.with_events && !any_from_table(runs) && !any_from_table(baseline_runs))
        pm_call_add(call, pm_scaling_events_table(&scaling));
    return true;
}
