/* Work that one thread does alone, or that the first thread of each rank does while its workers idle. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Of the run. Serial code is no noise, so it counts even if it is spread over many small routines. */
#define LEAST_SERIAL 2e-4

static double thread_count(const PmTrialContext *context)
{
    return (double)(context->roles ? context->threads : context->trial->all_threads);
}

bool pm_on_one_thread(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    return thread_count(context) > 1 &&
           event->max >= PM_ALONE * (event->mean - event->idle) * thread_count(context);
}

/* More threads do not speed up a rank's I/O or its calls to a device, so those are left to their own rules.
 */
static bool keeps_workers_idle(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    return event->first_only && event->idle > 0 &&
           (event->category == PM_CATEGORY_COMPUTE || event->category == PM_CATEGORY_RUNTIME);
}

/* Then other ranks wait for it, and not only workers. */
static bool is_on_one_rank(const PmTrialContext *context, size_t e)
{
    return pm_on_one_thread(context, e) &&
           !(keeps_workers_idle(context, e) && context->trial->counts.present.ranks == 1);
}

static bool is_serial(const PmTrialContext *context, size_t e)
{
    return pm_on_one_thread(context, e) || keeps_workers_idle(context, e);
}

/* The event in which most of the delay of `work` is spent. */
static size_t main_wait(const PmTrialContext *context, size_t work)
{
    g_autofree double *waits = g_new0(double, context->budget->n_events + 1);
    for (size_t i = 0; i < context->delays->len; i++) {
        PmDelay delay = g_array_index(context->delays, PmDelay, i);
        waits[delay.wait] += delay.work == work ? delay.amount : 0;
    }
    return pm_time_budget_largest(context->budget, waits);
}

/* Routines of one thread for which the others wait in the same MPI routine are steps of one task, such as
 * reading, reordering and handing out a field. The code between parallel regions is one cause too. */
static void gather(const PmTrialContext *context, size_t lead, bool *marked)
{
    const PmTimeBudget *budget = context->budget;
    if (!is_on_one_rank(context, lead)) {
        for (size_t e = 0; e < budget->n_events; e++)
            marked[e] = !is_on_one_rank(context, e);
        return;
    }
    g_auto(PmContrast) contrast = context->roles ? pm_contrast_in(context, lead) : (PmContrast){0};
    size_t wait = main_wait(context, lead);
    if (!contrast.slow || budget->events[wait].call == PM_CALL_OTHER)
        return;
    g_autofree double *own = pm_trial_context_means(context, contrast.slow),
                      *delays = pm_trial_context_delays(context);
    for (size_t e = 0; e < budget->n_events; e++)
        marked[e] = delays[e] > 0 && is_on_one_rank(context, e) && 2 * own[e] > budget->events[e].max &&
                    main_wait(context, e) == wait;
}

static PmFinding *describe_lone_rank(const PmTrialContext *context, size_t e)
{
    const PmEventBudget *event = &context->budget->events[e];
    PmFinding *finding = pm_finding_of_uneven(
        context, e,
        event->category == PM_CATEGORY_IO
            ? "Let all ranks share this I/O (MPI-IO, parallel HDF5), overlap it with computing, "
              "or do less of it. More cores will not shorten it."
        : event->named_like_io ? "If this is I/O, as its name suggests, let all ranks share it (MPI-IO, "
                                 "parallel HDF5); if not, divide the work. More cores will not shorten it."
                               : "Divide this work among the cores, or overlap it with other work. More "
                                 "cores will not shorten it.");
    pm_finding_explain(finding, "%s takes %s%s, which does it alone.", pm_short(event->name),
                       pm_amount(context->budget->metric, event->max),
                       pm_slowest_threads(context, e, (PmRoleValue){event->mean, event->max}));
    return finding;
}

static PmFinding *describe(const PmTrialContext *context, size_t e)
{
    if (is_on_one_rank(context, e))
        return describe_lone_rank(context, e);
    const PmEventBudget *event = &context->budget->events[e];
    PmFinding *finding = pm_finding_of_uneven(
        context, e,
        pm_holds_untimed_code(context, e)
            ? "Find what the first thread does between parallel regions, with more timers or by sampling, "
              "and make it parallel. Merge regions that follow one another."
        : event->category == PM_CATEGORY_RUNTIME
            ? "This is the cost of starting and ending parallel regions. Use fewer, larger ones."
            : "Share this work among the threads of each rank, or run more ranks with fewer threads.");
    pm_finding_explain(finding, "%s keeps only the first thread of a rank busy, for up to %s.",
                       pm_short(event->name), pm_amount(context->budget->metric, event->max));
    return finding;
}

void pm_rule_serial(PmTrialContext *context)
{
    unsigned traced = context->delays->len;
    for (size_t e = 0; e < context->budget->n_events; e++) {
        const PmEventBudget *event = &context->budget->events[e];
        PmDelay idling = {e, e, .amount = fmin(event->idle, event->left), .of_workers = true};
        if (event->idle > 0 && is_serial(context, e) &&
            (event->activity == PM_ACTIVITY_WORK || event->category == PM_CATEGORY_RUNTIME))
            g_array_append_val(context->delays, idling);
    }
    pm_report_delays(context, &(PmDelayKind){is_serial, gather, describe, LEAST_SERIAL});
    g_array_set_size(context->delays, traced);
}
