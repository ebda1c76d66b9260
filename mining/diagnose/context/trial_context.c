#include "mining/diagnose/context/trial_context.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/view/view_build.h"
#include "mining/diagnose/context/wording.h"

enum {
    LIST_BYTES = 48
};

#define WHOLE_RUN 0.95 /* start-up may lie outside the outermost timer */

static double *sum_by_thread(const PmTrialContext *context, const bool *marked)
{
    const PmView *view = context->view;
    PmRowRange share = context->trial->share;
    double *sums = g_new0(double, share.count + 1);
#pragma omp parallel for num_threads(pm_workers()) if (share.count > 1024)
    for (size_t t = 0; t < share.count; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e < view->n_events && marked[e])
                sums[t] += row->cells[i];
        }
    }
    return pm_row_range_join(share, sums, sizeof *sums);
}

double *pm_trial_context_column(const PmTrialContext *context, size_t event)
{
    g_autofree bool *marked = g_new0(bool, context->budget->n_events + 1);
    marked[event] = true;
    return sum_by_thread(context, marked);
}

double *pm_trial_context_activity(const PmTrialContext *context, PmActivity activity)
{
    g_autofree bool *marked = g_new0(bool, context->budget->n_events + 1);
    for (size_t e = 0; e < context->budget->n_events; e++)
        marked[e] = context->budget->events[e].activity == activity;
    return sum_by_thread(context, marked);
}

typedef struct {
    const PmView *view;
    const bool *chosen;
    PmField field;
} Choice;

/* A sum for each event, and then the number of threads. */
static void fold_chosen(const void *data, size_t begin, size_t end, double *partial)
{
    const Choice *choice = data;
    const PmView *view = choice->view;
    for (size_t t = begin; t < end; t++) {
        if (!choice->chosen[view->trial->share.first + t])
            continue;
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++)
            if (view->column_of[row->events[i]] < view->n_events)
                partial[view->column_of[row->events[i]]] += pm_row_field(view->values, row, choice->field)[i];
        partial[view->n_events]++;
    }
}

static double *means_of(Choice choice)
{
    size_t count = choice.view->n_events;
    double *means = g_new0(double, count + 1);
    pm_reduce(choice.view->trial->share, count + 1, 0, fold_chosen, &choice, means);
    for (size_t e = 0; e < count; e++)
        means[e] /= means[count];
    return means;
}

double *pm_trial_context_means(const PmTrialContext *context, const bool *chosen)
{
    return means_of((Choice){context->view, chosen, PM_EXCLUSIVE});
}

double *pm_trial_context_calls(const PmTrialContext *context, const bool *chosen)
{
    bool known = context->recorded->values->by_thread & PM_FIELD(PM_CALLS);
    return known ? means_of((Choice){context->recorded, chosen, PM_CALLS}) : NULL;
}

/* The selection must outlast the view. NULL if the trial lacks the metric. */
static PmView *view_in(const PmTrialContext *context, const char *metric, PmSelection *selection)
{
    *selection = *context->view->selection;
    selection->metric = metric;
    return pm_view_new(context->trial, selection, NULL);
}

/* From values for the events of another view to those of the budget, with NAN for one that it lacks. */
static double *in_budget_order(const PmTrialContext *context, const PmView *view, const double *values)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t e = 0; e < view->n_events; e++)
        g_hash_table_insert(by_name, (void *)view->events[e].name, (void *)&values[e]);
    double *ordered = g_new0(double, context->budget->n_events + 1);
    for (size_t e = 0; e < context->budget->n_events; e++) {
        const double *value = g_hash_table_lookup(by_name, context->budget->events[e].name);
        ordered[e] = value ? *value : NAN;
    }
    return ordered;
}

double *pm_trial_context_counts(const PmTrialContext *context, const char *counter, const bool *chosen)
{
    const PmMetric *metric = pm_trial_find_metric(context->trial, counter, NULL);
    PmSelection selection;
    g_autoptr(PmView) view =
        metric && metric != context->view->metric ? view_in(context, counter, &selection) : NULL;
    if (!view)
        return NULL;
    g_autofree double *means = means_of((Choice){view, chosen, PM_EXCLUSIVE});
    return in_budget_order(context, view, means);
}

const char *pm_trial_context_name_threads(const PmTrialContext *context, const bool *chosen)
{
    const PmTrial *trial = context->trial;
    bool parts_a_rank = false;
    for (size_t t = 0; t < trial->threads->len; t++)
        parts_a_rank |= !pm_thread_is_first(trial, t) && chosen[t] != chosen[t - 1];
    bool threaded = parts_a_rank || (pm_trial_is_threaded(trial) && pm_trial_thread(trial, 0)->thread);
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(PmThread));
    for (size_t t = 0; t < trial->threads->len; t++)
        if (chosen[t] && (threaded || pm_thread_is_first(trial, t)))
            g_array_append_vals(threads, pm_trial_thread(trial, t), 1);
    const PmThread *first = &g_array_index(threads, PmThread, 0);
    if (threads->len == 1)
        return threaded ? pm_phrase("thread %d of rank %d", first->thread, first->rank)
                        : pm_phrase("rank %d", first->rank);
    g_autofree char *list = pm_threads_format(first, threads->len, threaded, LIST_BYTES);
    return pm_phrase("ranks %s", list);
}

const char *pm_slowest_threads(const PmTrialContext *context, size_t event, PmRoleValue value)
{
    if (!context->roles)
        return " on the slowest rank";
    g_autofree double *values = pm_trial_context_column(context, event);
    g_autofree bool *chosen = g_new0(bool, context->trial->threads->len);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        chosen[t] = values[t] >= value.max - 0.1 * (value.max - value.mean);
    return pm_phrase(" on %s", pm_trial_context_name_threads(context, chosen));
}

bool pm_holds_untimed_code(const PmTrialContext *context, size_t event)
{
    const PmEventSummary *summary = &context->recorded->events[event];
    double inclusive = summary->mean[PM_INCLUSIVE];
    return summary->meaning.is_root || g_str_equal(summary->name, PM_UNTIMED_REST) ||
           (inclusive >= WHOLE_RUN * context->recorded->mean_time && inclusive > summary->mean[PM_EXCLUSIVE]);
}

PmFinding *pm_finding_of_uneven(const PmTrialContext *context, size_t event, const char *advice)
{
    const char *name = context->budget->events[event].name;
    return pm_finding_new(context->budget, name, advice, "imbalance %s",
                          pm_events_option(context->budget, name));
}

double *pm_trial_context_metric(const PmTrialContext *context, const char *metric)
{
    PmSelection selection;
    g_autoptr(PmView) view = view_in(context, metric, &selection);
    if (!view)
        return NULL;
    g_autofree double *means = g_new0(double, view->n_events + 1);
    for (size_t e = 0; e < view->n_events; e++)
        means[e] = view->events[e].mean[PM_EXCLUSIVE];
    return in_budget_order(context, view, means);
}

static void weigh_roles(PmTrialContext *context)
{
    const PmRoles *roles = context->roles;
    context->weights = g_new0(double, roles->count);
    context->ranks = g_new0(size_t, roles->count);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        context->ranks[roles->labels[t]] += pm_thread_is_first(context->trial, t);
    context->threads = context->trial->threads->len;
    for (size_t role = 0; role < roles->count; role++) {
        context->weights[role] = (double)roles->sizes[role] / (double)context->threads;
        context->budget->rank_roles += context->ranks[role] > 0;
    }
}

static void measure_running(const PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autofree bool *marked = g_new0(bool, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        marked[e] = budget->events[e].activity < PM_ACTIVITY_STARTUP;
    g_autofree double *times = sum_by_thread(context, marked);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        budget->running = fmax(budget->running, times[t]);
}

PmTrialContext *pm_trial_context_new(PmTimeBudget *budget, const PmView *view)
{
    PmTrialContext *context = g_new(PmTrialContext, 1);
    *context = (PmTrialContext){.budget = budget,
                                .recorded = view,
                                .view = pm_team_view_new(budget, view),
                                .trial = view->trial,
                                .counters = pm_counter_sums_new(view->trial),
                                .delays = g_array_new(false, false, sizeof(PmDelay))};
    if (context->trial->detail == PM_DETAIL_THREADS) {
        context->roles = pm_roles_new(context->view);
        context->values = pm_role_values(context->roles, context->view);
        context->work = pm_trial_context_activity(context, PM_ACTIVITY_WORK);
        weigh_roles(context);
        measure_running(context);
    }
    return context;
}

void pm_trial_context_free(PmTrialContext *context)
{
    pm_counter_sums_free(context->counters);
    g_array_unref(context->delays);
    g_clear_pointer(&context->roles, pm_roles_free);
    g_free(context->values);
    g_free(context->weights);
    g_free(context->ranks);
    pm_team_view_free(context->view);
    g_free(context->work);
    g_free(context);
}
