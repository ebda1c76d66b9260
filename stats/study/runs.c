#include "stats/study/runs.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/view/view_build.h"

static void free_run(void *data)
{
    PmRunSummary *run = data;
    g_free(run->name);
    g_free(run->origin);
    g_array_unref(run->metadata);
    g_array_unref(run->events);
    g_free(run);
}

GPtrArray *pm_runs_new(void)
{
    return g_ptr_array_new_with_free_func(free_run);
}

GPtrArray *pm_runs_borrow(const GPtrArray *runs)
{
    GPtrArray *borrowed = g_ptr_array_sized_new(runs->len);
    for (size_t i = 0; i < runs->len; i++)
        g_ptr_array_add(borrowed, runs->pdata[i]);
    return borrowed;
}

bool pm_runs_add(GPtrArray *runs, PmTrial *trial, PmSelection *selection, bool with_events, GError **error)
{
    PmRunSummary *run = g_new(PmRunSummary, 1);
    *run = (PmRunSummary){.name = g_strdup(trial->name),
                          .origin = g_strdup(trial->origin),
                          .format = pm_intern(trial->format),
                          .address = trial->address,
                          .metadata = g_array_ref(trial->metadata),
                          .metric = *pm_trial_metric(trial, 0),
                          .from_table = trial->detail == PM_DETAIL_RUN_TIME,
                          .lacks_events =
                              trial->detail == PM_DETAIL_RUN_TIME || trial->events->has_only_region_time,
                          .count_name = trial->count_name,
                          .remedy = trial->remedy,
                          .cores = trial->cores,
                          .ranks = (double)trial->ranks,
                          .time = trial->run_time,
                          .mean_time = trial->run_time,
                          .events = g_array_new(false, false, sizeof(PmRunEvent))};
    g_ptr_array_add(runs, run);
    if (run->from_table && !pm_selection_needs_events(selection)) {
        run->mean_time = pm_timing_only_mean(trial->metadata, trial->run_time);
        run->time = selection->mean_time ? run->mean_time : run->time;
        return true;
    }
    if (trial->totals_of) {
        run->metric = *trial->totals_of;
        run->mean_time = trial->totals.mean;
        run->time = selection->mean_time ? trial->totals.mean : trial->totals.max;
        return true;
    }

    g_autoptr(PmView) view = pm_view_new(trial, selection, error);
    if (!view)
        return false;
    run->metric = *view->metric;
    run->metric.values = NULL;
    run->time = view->run_time;
    run->mean_time = view->mean_time;
    pm_view_explain_time(view);
    for (size_t i = 0; with_events && i < view->n_events; i++) {
        const PmEventSummary *event = &view->events[i];
        PmRunEvent kept = {pm_intern(event->name), event->mean[PM_EXCLUSIVE], event->size, event->percent};
        g_array_append_val(run->events, kept);
    }
    if (with_events && trial->detail == PM_DETAIL_THREADS && pm_metric_adds_up(view->metric))
        run->useful = pm_useful_time(view);
    return run->time > 0 || !pm_metric_is_cost(view->metric) ||
           pm_fail(error, "%s: its %s is %s, which gives nothing to compare; leave it out with --where",
                   trial->origin, view->metric->name, run->time == 0 ? "0" : "negative or undefined");
}

bool pm_run_is_row(const PmRunSummary *run)
{
    return run->from_table && pm_timing_only_is_row(run->metadata);
}

const char *pm_run_lookup(const PmRunSummary *run, const char *key, const char *option, GError **error)
{
    const char *value = pm_metadata_get(run->metadata, key);
    if (value || g_ascii_strcasecmp(key, "format") == 0)
        return value ? value : run->format;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    pm_metadata_collect_keys(run->metadata, keys);
    g_autofree char *hint = pm_suggest(key, keys);
    pm_fail(error, "%s: has no value for %s '%s'; %s", run->origin, option, key, hint);
    return NULL;
}

/* The whole numbers in a name, but for those that number repeats, as in p8_run2. */
static GArray *numbers_in(const char *name)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    for (const char *at = name; *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789")) {
        g_autofree char *before = g_strndup(name, (size_t)(at - name));
        const char *end = before + strlen(before);
        while (end > before && strchr("_-=", end[-1]))
            end--;
        const char *start = end;
        while (start > before && g_ascii_isalpha(start[-1]))
            start--;
        g_autofree char *word = g_strndup(start, (size_t)(end - start));
        double number = (double)g_ascii_strtoull(at, NULL, 10);
        if (pm_word_index(word, "run|rep|repeat|try") < 0 && !(pm_word_index(word, "r") == 0 && numbers->len))
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static bool count_by_name(const GPtrArray *runs, GError **error)
{
    const PmRunSummary *first = runs->pdata[0];
    g_autoptr(GArray) model = numbers_in(first->name);
    size_t position = SIZE_MAX;
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        g_autoptr(GArray) numbers = numbers_in(run->name);
        bool clear = numbers->len && numbers->len == model->len;
        run->count = NAN; /* unless it differs from the first */
        for (size_t i = 0; clear && i < numbers->len; i++) {
            if (g_array_index(numbers, double, i) == g_array_index(model, double, i))
                continue;
            clear = position == SIZE_MAX || position == i;
            position = i;
            run->count = g_array_index(numbers, double, i);
        }
        if (!clear)
            return pm_fail(error,
                           "--by name: '%s' and '%s' do not differ in just one number; use --by with a "
                           "metadata key, or rename them",
                           first->name, run->name);
    }
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        if (isnan(run->count))
            run->count = g_array_index(model, double, position == SIZE_MAX ? 0 : position);
    }
    return true;
}

static bool count_by_key(PmRunSummary *run, const char *key, GError **error)
{
    const char *value = pm_run_lookup(run, key, "--by", error);
    return value &&
           (pm_text_to_number(value, &run->count) ||
            pm_fail(error, "%s: --by '%s' is '%s', which is no number; for a curve a value, use --series",
                    run->origin, key, value));
}

static void note_hybrid_runs(const GPtrArray *runs)
{
    const PmRunSummary *widest = NULL;
    for (size_t i = 0; i < runs->len; i++) {
        const PmRunSummary *run = runs->pdata[i];
        if (!run->from_table && !run->remedy && run->cores > run->ranks &&
            (!widest || run->cores > widest->cores))
            widest = run;
    }
    if (widest)
        pm_note("cores counts threads: %s has %g rank%s x %g threads; --by ranks counts the ranks",
                widest->name, widest->ranks, pm_plural((size_t)widest->ranks), widest->cores / widest->ranks);
}

bool pm_runs_count(const GPtrArray *runs, const char *by, GError **error)
{
    bool by_cores = !by || g_ascii_strcasecmp(by, "cores") == 0;
    bool by_name = by && g_ascii_strcasecmp(by, "name") == 0 && !pm_run_is_row(runs->pdata[0]);
    if (by_name && !count_by_name(runs, error))
        return false;
    for (size_t i = 0; i < runs->len; i++) {
        PmRunSummary *run = runs->pdata[i];
        if (by_cores && run->remedy && run->cores == 0)
            return pm_fail_usage(
                error,
                "%s: no parameter is plainly a number of cores; name the one to count, as in --by '%s'",
                run->origin, pm_metadata_at(run->metadata, 0).key);
        if (by_cores || pm_run_is_row(run))
            run->count = run->cores;
        else if (!by_name && !count_by_key(run, by, error))
            return false;
        if (run->count <= 0)
            return pm_fail(error, "%s: its count is %g, and must be above 0; choose another with --by",
                           run->origin, run->count);
    }
    if (!by)
        note_hybrid_runs(runs);
    return true;
}

static const char *what_is_measured(const PmRunSummary *run)
{
    return run->metric.definition ? run->metric.definition : run->metric.name;
}

bool pm_runs_check_metric(const GPtrArray *runs, const PmRunSummary *model, GError **error)
{
    for (size_t i = 0; i < runs->len; i++) {
        const PmRunSummary *run = runs->pdata[i];
        if (run->metric.kind != model->metric.kind ||
            (run->metric.kind == PM_METRIC_COUNTER &&
             g_ascii_strcasecmp(what_is_measured(run), what_is_measured(model)) != 0))
            return pm_fail(error,
                           "%s measures %s but %s measures %s; choose one with --metric, or leave trials out "
                           "with --where",
                           model->origin, what_is_measured(model), run->origin, what_is_measured(run));
    }
    return true;
}

bool pm_runs_check_cost(const GPtrArray *runs, const char *what, GError **error)
{
    const PmMetric *metric = &((const PmRunSummary *)runs->pdata[0])->metric;
    return pm_metric_is_cost(metric) ||
           pm_fail_usage(error,
                         "%s needs a cost, as time is, and %s is none; use a metric, or one over calls", what,
                         metric->name);
}

const char **pm_runs_experiments(const GPtrArray *runs)
{
    g_autoptr(GHashTable) app_of = g_hash_table_new(NULL, NULL);
    bool needs_app = false;
    for (size_t r = 0; r < runs->len; r++) {
        PmAddress address = ((PmRunSummary *)runs->pdata[r])->address;
        const char *app = g_hash_table_lookup(app_of, address.experiment);
        needs_app |= app && app != address.app;
        g_hash_table_insert(app_of, (void *)address.experiment, (void *)address.app);
    }
    const char **names = g_new(const char *, runs->len + 1);
    for (size_t r = 0; r < runs->len; r++) {
        PmAddress address = ((PmRunSummary *)runs->pdata[r])->address;
        g_autofree char *name = needs_app && address.app
                                    ? g_strconcat(address.app, "/", address.experiment, NULL)
                                    : g_strdup(address.experiment ? address.experiment : "files");
        names[r] = pm_intern(needs_app || g_hash_table_size(app_of) > 1 ? name : "");
    }
    return names;
}
