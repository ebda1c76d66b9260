#include "mining/diagnose/context/series_context.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

enum {
    FEWEST_FOR_HISTORY = 6 /* runs, if no metadata says that they are one */
};

#define REVISION_WORDS "commit|revision|rev|sha|hash|git|version|tag|build|release"

static int by_time(const void *a, const void *b)
{
    double left = (*(PmRunSummary *const *)a)->time, right = (*(PmRunSummary *const *)b)->time;
    return (left > right) - (left < right);
}

PmTimeBudget *pm_series_context_budget(const PmSeriesContext *context, const PmPoint *point)
{
    g_autoptr(GPtrArray) runs = pm_runs_borrow(point->runs);
    g_ptr_array_sort(runs, by_time);
    return g_hash_table_lookup(context->all->budgets, runs->pdata[(runs->len - 1) / 2]);
}

double pm_series_context_ideal(const PmSeriesContext *context, const PmPoint *point)
{
    return context->weak ? 1 : context->series->baseline->count / point->count;
}

static bool has_curve(const GPtrArray *all_series)
{
    for (size_t s = 0; s < all_series->len; s++)
        if (((PmSeries *)all_series->pdata[s])->points->len > 1)
            return true;
    return false;
}

static bool curves_are_weak(const PmSeriesContexts *contexts)
{
    for (size_t i = 0; i < contexts->list->len; i++) {
        const PmSeriesContext *context = &g_array_index(contexts->list, PmSeriesContext, i);
        if (context->baseline && !context->weak)
            return false;
    }
    return has_curve(contexts->all_series);
}

static bool revision_changes(const PmPoint *point)
{
    const PmRunSummary *first = point->runs->pdata[0], *last = point->runs->pdata[point->runs->len - 1];
    for (size_t i = 0; i < first->metadata->len; i++) {
        PmPair pair = pm_metadata_at(first->metadata, i);
        if ((pm_has_word(pair.key, REVISION_WORDS) || (first->from_table && pm_has_word(pair.key, "date"))) &&
            pm_metadata_get(last->metadata, pair.key) != pair.value)
            return true;
    }
    return false;
}

static PmHistory *find_history(const PmSeriesContexts *contexts, const PmSeries *series)
{
    const PmPoint *point = series->baseline;
    bool revised = revision_changes(point);
    if (series->points->len > 1 ||
        point->runs->len < (revised ? PM_FEWEST_FOR_CHANGE_POINTS : FEWEST_FOR_HISTORY) ||
        (!revised && contexts->mixed.differences))
        return NULL;
    g_autoptr(GPtrArray) runs = pm_runs_borrow(point->runs);
    g_autoptr(PmHistory) history = pm_history_new(
        runs, (PmHistoryOptions){PM_HISTORY_DEFAULTS, .selection = &contexts->for_history}, NULL);
    return history && (revised || ((PmSegmentation *)history->segmentations->pdata[0])->segments->len > 1)
               ? g_steal_pointer(&history)
               : NULL;
}

/* Work that stays above this part of the baseline's, over this span of counts, was probably not divided. */
#define UNDIVIDED 0.8
#define WIDE_SPAN 4

/* An event with this part of the baseline, and within this factor of ideal strong scaling, was divided. */
#define LARGE_EVENT 0.1
#define NEAR_IDEAL 1.5

static double work_of(const PmTimeBudget *budget)
{
    return budget->n_events ? pm_time_budget_total(budget, PM_ACTIVITY_WORK) : budget->time;
}

static const char *why_weak(const PmSeriesContext *context, const char *by)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)context->series);
    g_auto(PmMixedSettings) mixed = pm_mixed_settings(alone, by);
    if (mixed.growth)
        return pm_intern(mixed.growth);
    const PmMetadata *metadata = context->budget->run->metadata;
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair pair = pm_metadata_at(metadata, i);
        if (pm_has_word(pair.value, "weak") && !pm_has_word(pair.value, "strong") &&
            !pm_key_is_incidental(pair.key))
            return pm_phrase("%s is '%.40s'", pair.key, pair.value);
    }
    return NULL;
}

/* Weak scaling looks like this, and so does a program that does not scale at all. */
static const char *why_undivided(const PmSeriesContext *context)
{
    if (pm_has_word(context->all->count_label, "thread|threads"))
        return NULL;
    double first = context->series->baseline->count, last = pm_series_context_last(context)->count;
    for (size_t p = 1; p < context->series->points->len; p++)
        if (work_of(pm_series_context_budget(context, pm_series_context_point(context, p))) <
            UNDIVIDED * work_of(context->baseline))
            return NULL;
    return last < WIDE_SPAN * first
               ? NULL
               : pm_phrase("The %s does not fall with the count: %s at %s, and %s at %s",
                           context->budget->n_events ? "work of a thread" : "time",
                           pm_amount(context->budget->metric, work_of(context->baseline)),
                           pm_counted(first, context->all->count_label),
                           pm_amount(context->budget->metric, work_of(context->budget)),
                           pm_counted(last, context->all->count_label));
}

/* By its maximum, since the mean of what one rank does alone falls in a weak study too. */
static bool divides_an_event(const PmSeriesContext *context, double span)
{
    for (size_t e = 0; span > NEAR_IDEAL && e < context->baseline->n_events; e++) {
        const PmEventBudget *first = &context->baseline->events[e];
        if (first->activity != PM_ACTIVITY_WORK || first->mean < LARGE_EVENT * context->baseline->time)
            continue;
        const PmEventBudget *last = pm_time_budget_event(context->budget, first->name);
        if (last && last->max > 0 && last->max * span <= NEAR_IDEAL * first->max)
            return true;
    }
    return false;
}

static void guess_weak(PmSeriesContext *context, const char *by)
{
    double span = pm_series_context_last(context)->count / context->series->baseline->count;
    bool divided = divides_an_event(context, span);
    context->why_weak = why_weak(context, by);
    context->only_guessed = !context->why_weak;
    if (context->only_guessed && !divided)
        context->why_weak = why_undivided(context);
    /* The size may be that of a rank's own part, or of the process grid. */
    context->weak =
        context->why_weak && !divided && work_of(context->budget) * sqrt(span) > work_of(context->baseline);
}

/* Returns whether any is a history. */
static bool open_contexts(PmSeriesContexts *contexts, const PmDiagnosisOptions *options)
{
    bool any_history = false;
    g_array_set_size(contexts->list, 0);
    for (size_t s = 0; s < contexts->all_series->len; s++) {
        PmSeriesContext context = {
            .all = contexts, .series = contexts->all_series->pdata[s], .weak = options->weak};
        context.budget = pm_series_context_budget(&context, pm_series_context_last(&context));
        if ((context.history = find_history(contexts, context.series))) {
            const GPtrArray *runs = ((PmRunSequence *)context.history->sequences->pdata[0])->runs;
            context.budget = g_hash_table_lookup(contexts->budgets, runs->pdata[runs->len - 1]);
            any_history = true;
        } else if (context.series->points->len > 1) {
            context.baseline = pm_series_context_budget(&context, context.series->baseline);
            if (!options->weak && !options->strong)
                guess_weak(&context, options->by);
        }
        g_array_append_val(contexts->list, context);
    }
    return any_history;
}

static bool count_runs(PmSeriesContexts *contexts, const char *by, GError **error)
{
    const GPtrArray *runs = contexts->runs;
    const PmRunSummary *first = runs->pdata[0];
    const char *named = first->from_table                           ? first->count_name
                        : by && g_ascii_strcasecmp(by, "name") != 0 ? by
                                                                    : NULL;
    contexts->count_label = named ? named : "cores";
    contexts->counted = pm_runs_count(runs, by, by ? error : NULL);
    if (contexts->counted || by)
        return contexts->counted;
    for (size_t r = 0; r < runs->len; r++)
        ((PmRunSummary *)runs->pdata[r])->count = 1;
    return true;
}

/* Runs that differ in a setting are no repeats. They stay together only if parting them leaves no curve. */
static void part_by_settings(PmSeriesContexts *contexts, const PmDiagnosisOptions *options)
{
    g_autoptr(GPtrArray) parted = pm_series_group(contexts->runs, contexts->mixed.keys, NULL);
    if (!parted || (has_curve(contexts->all_series) && !has_curve(parted)))
        return;
    g_ptr_array_unref(contexts->all_series);
    contexts->all_series = g_steal_pointer(&parted);
    contexts->keys = contexts->mixed.keys;
    open_contexts(contexts, options);
}

static void clear_context(void *context)
{
    g_clear_pointer(&((PmSeriesContext *)context)->history, pm_history_free);
}

PmSeriesContexts *pm_series_contexts_new(PmDiagnosedStudy *study, const PmDiagnosisOptions *options,
                                         GHashTable *budgets, GError **error)
{
    g_autoptr(PmSeriesContexts) contexts = g_new(PmSeriesContexts, 1);
    *contexts = (PmSeriesContexts){.list = g_array_new(false, false, sizeof(PmSeriesContext)),
                                   .runs = study->runs,
                                   .budgets = budgets,
                                   .keys = options->series_keys,
                                   .for_history = *options->selection};
    contexts->for_history.min_percent = 1;
    g_array_set_clear_func(contexts->list, clear_context);
    const GPtrArray *runs = study->runs;
    if (!pm_runs_check_metric(runs, runs->pdata[0], error) || !count_runs(contexts, options->by, error) ||
        !(contexts->all_series =
              contexts->keys ? pm_series_group(runs, contexts->keys, error) : pm_series_by_experiment(runs)))
        return NULL;
    contexts->mixed = pm_mixed_settings(contexts->all_series, options->by);
    bool any_history = open_contexts(contexts, options);
    if (contexts->mixed.differences && !any_history && !contexts->keys && contexts->all_series->len == 1)
        part_by_settings(contexts, options);

    if (has_curve(contexts->all_series))
        study->kind = PM_STUDY_SCALING;
    else if (any_history)
        study->kind = PM_STUDY_HISTORY;
    else if (contexts->all_series->len > 1 || contexts->mixed.differences)
        study->kind = PM_STUDY_MIXED;
    else
        study->kind = runs->len > 1 ? PM_STUDY_REPEATS : PM_STUDY_ONE_RUN;
    g_autofree char *series_label = contexts->keys ? pm_join_some(contexts->keys, contexts->keys->len) : NULL;
    study->scaling = (PmScaling){.all_series = contexts->counted ? contexts->all_series : NULL,
                                 .selection = options->selection,
                                 .weak = options->weak || curves_are_weak(contexts),
                                 .count_label = contexts->count_label,
                                 .series_label = pm_intern(series_label)};
    study->series_keys = contexts->keys;
    return g_steal_pointer(&contexts);
}

void pm_series_contexts_free(PmSeriesContexts *contexts)
{
    g_array_unref(contexts->list);
    g_clear_pointer(&contexts->all_series, g_ptr_array_unref);
    pm_mixed_settings_clear(&contexts->mixed);
    g_free(contexts);
}
