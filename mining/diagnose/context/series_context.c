#include "mining/diagnose/context/series_context.h"

#include <gsl/gsl_statistics_double.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/compare/history_build.h"
#include "stats/compare/run_order.h"

enum {
    FEWEST_FOR_HISTORY = 6 /* runs, if no metadata says that they are one */
};

#define LEVEL 1.1      /* times the value where a plateau begins */
#define LATE_RISE 0.25 /* the most of the whole rise that is left by then */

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

const char *pm_series_context_count(const PmSeriesContext *context, const PmPoint *point)
{
    return pm_counted(point->count, context->all->study->count_label);
}

const char *pm_series_context_value(const PmSeriesContext *context, const PmPoint *point)
{
    return pm_amount(&context->all->study->measure, point->value.mean);
}

const PmPoint *pm_series_context_plateau(const PmSeriesContext *context, const double *values)
{
    size_t count = context->series->points->len;
    for (size_t p = 1; p + 2 < count && values[count - 1] > LEVEL * values[0]; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        double most = gsl_stats_max(values + p, 1, count - p);
        if (most <= LEVEL * values[p] && most - values[p] <= LATE_RISE * (most - values[0]) &&
            pm_series_last(context->series)->count >= 2 * point->count)
            return point;
    }
    return NULL;
}

static PmHistory *find_history(const PmSeriesContexts *contexts, const PmSeries *series)
{
    bool revised = series->revised || contexts->order;
    if (series->points->len > 1 ||
        series->runs->len < (revised ? PM_FEWEST_FOR_CHANGE_POINTS : FEWEST_FOR_HISTORY))
        return NULL;
    g_autoptr(GPtrArray) runs = pm_runs_borrow(series->runs);
    pm_runs_order(runs, contexts->order, NULL);
    g_autoptr(PmHistory) history =
        pm_history_new(contexts->study, runs,
                       (PmHistoryOptions){PM_HISTORY_DEFAULTS, .order = contexts->order,
                                          .selection = &contexts->for_history},
                       NULL);
    return history && (revised || ((PmSegmentation *)history->segmentations->pdata[0])->segments->len > 1)
               ? g_steal_pointer(&history)
               : NULL;
}

static PmSeriesContext open_context(const PmSeriesContexts *contexts, const PmSeries *series)
{
    PmSeriesContext context = {.all = contexts, .series = series, .history = find_history(contexts, series)};
    context.budget = pm_series_context_budget(&context, pm_series_last(series));
    if (context.history) {
        const GPtrArray *runs = ((PmRunSequence *)context.history->sequences->pdata[0])->runs;
        context.budget = g_hash_table_lookup(contexts->budgets, runs->pdata[runs->len - 1]);
    } else if (series->baseline->count < pm_series_last(series)->count) {
        context.baseline = pm_series_context_budget(&context, series->baseline);
    }
    /* Without events nothing ties a curve's budget to one run, and its findings speak of means. The budget of
     * a rate is its inverse. */
    const PmPoint *last = pm_series_last(series);
    bool is_of_mean = context.baseline && context.budget->run->from_table;
    if (!pm_study_has_time(contexts->study))
        context.budget->time = context.budget->uncharged =
            1 / (is_of_mean ? last->value.mean : context.budget->run->value);
    else if (is_of_mean)
        context.budget->time = context.budget->uncharged = last->time.mean;
    return context;
}

static void clear_context(void *context)
{
    g_clear_pointer(&((PmSeriesContext *)context)->history, pm_history_free);
}

PmSeriesContexts *pm_series_contexts_new(PmDiagnosedStudy *diagnosed, const char *order, GHashTable *budgets)
{
    const PmStudy *study = diagnosed->compared;
    PmSeriesContexts *contexts = g_new(PmSeriesContexts, 1);
    *contexts = (PmSeriesContexts){.list = g_array_new(false, false, sizeof(PmSeriesContext)),
                                   .study = study,
                                   .budgets = budgets,
                                   .order = order,
                                   .for_history = *study->selection};
    contexts->for_history.min_percent = 1;
    g_array_set_clear_func(contexts->list, clear_context);
    bool any_history = false;
    for (size_t s = 0; s < study->all_series->len; s++) {
        PmSeriesContext context = open_context(contexts, pm_study_series(study, s));
        any_history |= context.history != NULL;
        g_array_append_val(contexts->list, context);
    }
    if (pm_study_curves(study, false))
        diagnosed->kind = PM_STUDY_SCALING;
    else if (any_history)
        diagnosed->kind = PM_STUDY_HISTORY;
    else if (study->all_series->len > 1)
        diagnosed->kind = PM_STUDY_MIXED;
    else
        diagnosed->kind = study->runs->len > 1 ? PM_STUDY_REPEATS : PM_STUDY_ONE_RUN;
    return contexts;
}

void pm_series_contexts_free(PmSeriesContexts *contexts)
{
    g_array_unref(contexts->list);
    g_free(contexts);
}
