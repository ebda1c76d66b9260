#include "stats/study/runs.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/formula/formula.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/view/view_build.h"
#include "core/vocabulary/key_kinds.h"

static void free_run(void *data)
{
    PmRunSummary *run = data;
    g_free(run->name);
    g_free(run->origin);
    g_array_unref(run->metadata);
    g_array_unref(run->events);
    g_clear_pointer(&run->work_events, g_array_unref);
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

static void add_up_computation(PmRunSummary *run, const PmView *view)
{
    run->compute = run->compute_calls = 0;
    run->work_events = g_array_new(false, false, sizeof(PmWorkEvent));
    for (const PmEventSummary *event = view->events; event < view->events + view->n_events; event++) {
        bool computes =
            event->meaning.category == PM_CATEGORY_COMPUTE || event->meaning.category == PM_CATEGORY_DEVICE;
        run->compute += computes ? event->mean[PM_EXCLUSIVE] : 0;
        run->compute_calls += computes ? event->mean[PM_CALLS] : 0;
        if (computes && 1000 * event->mean[PM_EXCLUSIVE] >= view->mean_time)
            g_array_append_vals(run->work_events,
                                &(PmWorkEvent){pm_intern(event->name), event->mean[PM_EXCLUSIVE], event->max},
                                1);
    }
}

/* Whether a study is weak must not depend on which of its events, or which metric, a command looks at. */
static void measure_computation(PmRunSummary *run, PmTrial *trial, const PmView *view)
{
    const PmSelection *chosen = view->selection;
    if (view->derivation)
        return;
    if (chosen->level == PM_LEVEL_FLAT && !chosen->events->len && !chosen->groups->len &&
        !chosen->excluded->len && !chosen->region) {
        add_up_computation(run, view);
        return;
    }
    g_autoptr(PmSelection) whole = pm_selection_new();
    whole->metric = chosen->metric;
    whole->side = chosen->side;
    g_autoptr(PmView) of_all = pm_view_new(trial, whole, NULL);
    if (of_all)
        add_up_computation(run, of_all);
}

/* Often only some ranks of a job are traced, and stand for all. */
static void count_workers(PmRunSummary *run, const PmTrial *trial, const PmSelection *selection)
{
    const char *stated =
        selection->side == PM_SIDE_ALL ? NULL : pm_metadata_get(trial->metadata, PM_COUNTED_BY);
    const char *size = stated && !selection->ranks ? pm_metadata_get(trial->metadata, "world_size") : NULL;
    double ranks;
    run->gpus = (double)trial->counts.gpus;
    if (size && pm_text_to_number(size, &ranks) && ranks > run->ranks && run->ranks > 0) {
        run->gpus = round(run->gpus * ranks / run->ranks);
        run->cores = run->ranks = ranks;
    }
    run->is_of_gpus = trial->is_of_gpus || trial->side == PM_SIDE_DEVICE;
    bool of_gpus = run->is_of_gpus || g_strcmp0(stated, "GPUs") == 0;
    run->workers = of_gpus && run->gpus > 0 ? "GPUs" : stated ? "ranks" : NULL;
    run->cores = of_gpus && run->gpus > 0 ? run->gpus : run->cores;
}

bool pm_selection_wants_rate(const PmSelection *selection, const PmTrial *trial)
{
    if (!pm_timing_only_wants_rate(trial->metadata, selection->metric))
        return false;
    g_autoptr(PmFormula) formula = pm_formula_new(trial, selection->metric, NULL);
    return !formula && pm_metric_in_seconds(pm_trial_metric(trial, 0));
}

static bool refuse_rate(const PmRunSummary *run, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    g_ptr_array_add(choices, (void *)run->metric.name);
    for (size_t i = 0; i < run->metadata->len; i++)
        if (pm_timing_only_wants_rate(run->metadata, pm_metadata_at(run->metadata, i).key))
            g_ptr_array_add(choices, (void *)pm_metadata_at(run->metadata, i).key);
    g_autofree char *hint = pm_suggest(typed, choices);
    return pm_fail(error, "%s: tells no rate '%s'; %s", run->origin, typed, hint);
}

/* The run becomes like a table's row: it has the rate in place of its timers, and its time as a key. */
static bool take_rate(PmRunSummary *run, PmTrial *trial, const char *typed, bool has_failed, GError **error)
{
    g_autoptr(PmSelection) whole = pm_selection_new();
    g_autoptr(PmView) view = run->from_table ? NULL : pm_view_new(trial, whole, NULL);
    double seconds = view ? view->run_time : trial->run_time;
    const PmPair *rate = pm_metadata_find(run->metadata, typed);
    if (!(rate && pm_text_to_number(rate->value, &run->time) && run->time > 0) && !has_failed)
        return refuse_rate(run, typed, error);
    run->metric = pm_metric_of_key(rate ? rate->key : typed);
    run->mean_time = run->time;
    run->from_table = run->lacks_events = true;
    if (seconds > 0)
        pm_metadata_set_number(run->metadata, "time", seconds);
    return true;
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
                          .compute = NAN,
                          .compute_calls = NAN,
                          .from_totals = trial->totals_of != NULL,
                          .events = g_array_new(false, false, sizeof(PmRunEvent))};
    g_ptr_array_add(runs, run);
    count_workers(run, trial, selection);
    /* The study leaves out a run that failed, so it need not have the events. */
    const char *status = pm_metadata_get(run->metadata, "status");
    bool has_failed = status && pm_status_is_failure("status", status);
    if (pm_selection_wants_rate(selection, trial) && !pm_selection_needs_events(selection))
        return take_rate(run, trial, selection->metric, has_failed, error);
    if (run->from_table && (has_failed || !pm_selection_needs_events(selection))) {
        run->metric = pm_timing_only_metric(&run->metric, run->metadata, &run->time);
        run->mean_time = pm_timing_only_mean(trial->metadata, run->time);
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
    measure_computation(run, trial, view);
    for (size_t i = 0; with_events && i < view->n_events; i++) {
        const PmEventSummary *event = &view->events[i];
        PmRunEvent kept = {pm_intern(event->name), event->mean[PM_EXCLUSIVE], event->size, event->percent};
        g_array_append_val(run->events, kept);
    }
    if (with_events && trial->detail == PM_DETAIL_THREADS && pm_metric_adds_up(view->metric))
        run->useful = pm_useful_time(view);
    return run->time > 0 || !pm_metric_has_direction(view->metric) ||
           pm_fail(error, "%s: its %s is %s, which gives nothing to compare; leave it out with --where",
                   trial->origin, view->metric->name, run->time == 0 ? "0" : "negative or undefined");
}

bool pm_run_is_report(const PmRunSummary *run)
{
    return !run->count_name && !pm_timing_only_is_row(run->metadata);
}

bool pm_run_is_row(const PmRunSummary *run)
{
    return run->count_name || (run->from_table && pm_timing_only_is_row(run->metadata));
}

bool pm_runs_have_events(const GPtrArray *runs)
{
    for (size_t r = 0; r < runs->len; r++)
        if (((PmRunSummary *)runs->pdata[r])->lacks_events)
            return false;
    return true;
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

static const char *what_is_measured(const PmRunSummary *run)
{
    return run->metric.definition ? run->metric.definition : run->metric.name;
}

/* A table's rows keep their unit, unless it is one of time. */
static void offer_units(const PmRunSummary *one, const PmRunSummary *other)
{
    const char *unit = pm_metadata_get(one->metadata, "unit");
    unit = unit ? unit : pm_metadata_get(other->metadata, "unit");
    if (!unit)
        return;
    pm_offer("for the rows in that unit", pm_phrase("--where %s", pm_quoted(pm_phrase("unit=%s", unit))));
    pm_offer("for the others", pm_phrase("--where %s", pm_quoted(pm_phrase("unit!=%s", unit))));
}

bool pm_runs_check_metric(const GPtrArray *runs, const PmRunSummary *model, bool any_clock, GError **error)
{
    for (size_t i = 0; i < runs->len; i++) {
        const PmRunSummary *run = runs->pdata[i];
        if ((run->metric.kind != model->metric.kind && !any_clock) ||
            run->metric.quantity != model->metric.quantity ||
            (!pm_metric_in_seconds(&run->metric) &&
             g_ascii_strcasecmp(what_is_measured(run), what_is_measured(model)) != 0)) {
            offer_units(model, run);
            return pm_fail(error,
                           "%s measures %s but %s measures %s; choose one with --metric, or leave trials out "
                           "with --where",
                           model->origin, what_is_measured(model), run->origin, what_is_measured(run));
        }
    }
    return true;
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
        if (!needs_app && g_hash_table_size(app_of) < 2) {
            names[r] = r ? names[0] : pm_intern("");
            continue;
        }
        g_autofree char *name = needs_app && address.app
                                    ? g_strconcat(address.app, "/", address.experiment, NULL)
                                    : g_strdup(address.experiment ? address.experiment : "files");
        names[r] = pm_intern(name);
    }
    return names;
}
