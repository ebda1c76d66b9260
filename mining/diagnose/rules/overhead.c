/* Routines so small that timing them distorts the run. */
#include "stats/counters/overhead.h"

#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Seconds that timing one call is taken to cost. */
#define TIMER_COST 0.2e-6

/* The time of a call under this is itself distorted, however little of the run it is. */
#define TINY 2e-6

static bool is_too_small(const PmScene *scene, const PmEventSummary *event)
{
    uint32_t number = pm_events_find(scene->trial->events, event->name);
    double calls = event->mean[PM_CALLS];
    if (!(calls > 0) || g_str_has_prefix(event->name, "MPI"))
        return false;
    return (number != PM_NO_EVENT && pm_events_at(scene->trial->events, number)->throttled) ||
           (calls * scene->trial->threads->len > PM_OVERHEAD_LIMITS.calls * (double)event->present &&
            1e6 * event->mean[PM_INCLUSIVE] < PM_OVERHEAD_LIMITS.microseconds * calls);
}

void pm_rule_overhead(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    if (!scene->roles || !pm_ledger_in_seconds(ledger) ||
        (scene->trial->fields & PM_OVERHEAD_FIELDS) != PM_OVERHEAD_FIELDS)
        return;
    g_autofree double *calls = g_new0(double, ledger->n_accounts + 1);
    size_t count = 0;
    double cost = 0, spent = 0;
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        if (account->use == PM_USE_MPI || !is_too_small(scene, &scene->view->events[e]))
            continue;
        calls[e] = account->calls;
        cost += fmin(account->left, account->calls * TIMER_COST);
        spent += account->mean;
        count++;
    }
    if (!count)
        return;
    size_t lead = pm_ledger_largest(ledger, calls);
    const PmEventSummary *event = &scene->view->events[lead];
    double each = event->mean[PM_INCLUSIVE] / event->mean[PM_CALLS];
    if (each > TINY && spent < PM_NOTE_SHARE * ledger->time)
        return;
    PmFinding *finding =
        pm_find(ledger, event->name,
                "Leave such routines out of the instrumentation and measure again; for TAU, overhead "
                "--select-file writes the list.",
                "overhead");
    pm_say(finding, "%s is timed %s times on a thread that calls it, at %s microseconds a call.",
           pm_short(event->name), pm_figure(calls[lead] * (double)scene->threads / (double)event->present),
           pm_figure(1e6 * each));
    if (count > 1)
        pm_say(finding, " %zu routines are too small to time.", count);
    if (cost < PM_NOTE_SHARE * ledger->time)
        return;
    pm_say(finding, " The seconds assume that timing a call costs %g microseconds.", 1e6 * TIMER_COST);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        pm_claim(ledger, finding, &ledger->accounts[e], calls[e] * TIMER_COST);
}
