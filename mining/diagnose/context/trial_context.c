#include "mining/diagnose/context/trial_context.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/view/view_build.h"
#include "mining/diagnose/context/wording.h"

enum {
    LIST_BYTES = 48
};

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
                partial[view->column_of[row->events[i]]] += row->cells[i];
        partial[view->n_events]++;
    }
}

double *pm_trial_context_means(const PmTrialContext *context, const bool *chosen)
{
    size_t count = context->view->n_events;
    double *means = g_new0(double, count + 1);
    pm_reduce(context->trial->share, count + 1, 0, fold_chosen, &(Choice){context->view, chosen}, means);
    for (size_t e = 0; e < count; e++)
        means[e] /= means[count];
    return means;
}

const char *pm_trial_context_name_threads(const PmTrialContext *context, const bool *chosen)
{
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(PmThread));
    for (size_t t = 0; t < context->trial->threads->len; t++)
        if (chosen[t])
            g_array_append_vals(threads, pm_trial_thread(context->trial, t), 1);
    const PmThread *first = &g_array_index(threads, PmThread, 0);
    bool threaded = pm_trial_is_threaded(context->trial);
    if (threads->len == 1)
        return threaded ? pm_phrase("thread %d of rank %d", first->thread, first->rank)
                        : pm_phrase("rank %d", first->rank);
    g_autofree char *list = pm_threads_format(first, threads->len, threaded, LIST_BYTES);
    return pm_phrase("ranks %s", list);
}

double *pm_trial_context_metric(const PmTrialContext *context, const char *metric)
{
    PmSelection selection = *context->view->selection;
    selection.metric = metric;
    g_autoptr(PmView) view = pm_view_new(context->trial, &selection, NULL);
    if (!view)
        return NULL;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t e = 0; e < view->n_events; e++)
        g_hash_table_insert(by_name, (void *)view->events[e].name, &view->events[e]);
    double *means = g_new0(double, context->budget->n_events + 1);
    for (size_t e = 0; e < context->budget->n_events; e++) {
        const PmEventSummary *event = g_hash_table_lookup(by_name, context->budget->events[e].name);
        means[e] = event ? event->mean[PM_EXCLUSIVE] : NAN;
    }
    return means;
}

static void weigh_roles(PmTrialContext *context)
{
    const PmRoles *roles = context->roles;
    g_autofree bool *first = g_new(bool, context->trial->threads->len);
    context->weights = g_new0(double, roles->count);
    context->ranks = g_new0(size_t, roles->count);
    for (size_t t = 0; t < context->trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(context->trial, t);
        first[t] = !t || thread[-1].rank != thread->rank;
        context->ranks[roles->labels[t]] += first[t];
    }
    context->threads = context->trial->threads->len;
    for (size_t role = 0; role < roles->count; role++) {
        context->weights[role] = (double)roles->sizes[role] / (double)context->threads;
        context->budget->rank_roles += context->ranks[role] > 0;
    }
    if (pm_trial_is_threaded(context->trial))
        context->of_first = pm_trial_context_means(context, first);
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
                                .view = view,
                                .trial = view->trial,
                                .counters = pm_counter_sums_new(view->trial),
                                .delays = g_array_new(false, false, sizeof(PmDelay))};
    if (context->trial->detail == PM_DETAIL_THREADS) {
        context->roles = pm_roles_new(view);
        context->values = pm_role_values(context->roles, view);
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
    g_free(context->of_first);
    g_free(context->work);
    g_free(context);
}
