/* Routines so small that timing them distorts the run. */
#include "stats/counters/overhead.h"

#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Seconds that timing one call is taken to cost. */
#define TIMER_COST 0.2e-6

/* The time of a call under this is itself distorted, however little of the run it is. */
#define TINY 2e-6

static bool is_too_small(const PmTrialContext *context, const PmEventSummary *event)
{
    uint32_t number = pm_events_find(context->trial->events, event->name);
    double calls = event->mean[PM_CALLS];
    if (!(calls > 0) || event->meaning.in_mpi)
        return false;
    return (number != PM_NO_EVENT && pm_events_at(context->trial->events, number)->throttled) ||
           (calls * context->trial->threads->len > PM_OVERHEAD_LIMITS.calls * (double)event->present &&
            1e6 * event->mean[PM_INCLUSIVE] < PM_OVERHEAD_LIMITS.microseconds * calls);
}

void pm_rule_overhead(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    if (!context->roles || !pm_time_budget_in_seconds(budget) ||
        (context->trial->fields & PM_OVERHEAD_FIELDS) != PM_OVERHEAD_FIELDS)
        return;
    g_autofree double *calls = g_new0(double, budget->n_events + 1);
    size_t count = 0;
    double cost = 0, spent = 0;
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        if (event->activity == PM_ACTIVITY_MPI || !is_too_small(context, &context->view->events[e]))
            continue;
        calls[e] = event->calls;
        cost += fmin(event->left, event->calls * TIMER_COST * pm_event_stretch(event));
        spent += event->mean;
        count++;
    }
    if (!count)
        return;
    size_t lead = pm_time_budget_largest(budget, calls);
    const PmEventSummary *event = &context->view->events[lead];
    double each = event->mean[PM_INCLUSIVE] / event->mean[PM_CALLS];
    if (each > TINY && spent < PM_NOTE_SHARE * budget->time)
        return;
    PmFinding *finding =
        pm_finding_new(budget, event->name,
                       "Leave such routines out of the instrumentation and measure again; for TAU, overhead "
                       "--select-file writes the list.",
                       "overhead");
    pm_finding_explain(finding, "%s is timed %s times on a thread that calls it, at %s microseconds a call.",
                       pm_short(event->name),
                       pm_figure(calls[lead] * (double)context->threads / (double)event->present),
                       pm_figure(1e6 * each));
    if (count > 1)
        pm_finding_explain(finding, " %zu routines are too small to time.", count);
    if (cost < PM_NOTE_SHARE * budget->time)
        return;
    pm_finding_explain(finding, " The seconds assume that timing a call costs %g microseconds.",
                       1e6 * TIMER_COST);
    for (size_t e = 0; e < budget->n_events; e++)
        pm_finding_charge(budget, finding, &budget->events[e],
                          calls[e] * TIMER_COST * pm_event_stretch(&budget->events[e]));
}
