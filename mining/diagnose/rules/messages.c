/* Messages that come late, or that are too many and too small. */
#include <math.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

#define SMALL_BYTES 1024.0
#define MANY 10000.0  /* messages of a rank */
#define LATENCY 10e-6 /* the most seconds of a call that are put down to the call itself */

void pm_rule_late_sender(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    const char *metric =
        pm_trial_find_metric(context->trial, "late_sender", NULL) ? "late_sender" : "mpi_latesender";
    g_autofree double *late =
        pm_time_budget_in_seconds(budget) ? pm_trial_context_metric(context, metric) : NULL;
    if (!late)
        return;
    double total = 0;
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        late[e] *= pm_event_stretch(event);
        total += fmax(late[e], 0);
        /* Uneven work is what makes a sender late, so what that has charged is part of this. */
        late[e] =
            event->activity == PM_ACTIVITY_MPI ? fmax(late[e] - fmax(event->mean - event->left, 0), 0) : 0;
    }
    if (pm_time_budget_sum(budget, late) < PM_NOTE_SHARE * budget->time)
        return;
    PmFinding *finding = pm_finding_new(
        budget, budget->events[pm_time_budget_largest(budget, late)].name,
        "Send as soon as the data are ready, and compute on something else before waiting for them. "
        "A faster network will not help.",
        "profile --metric %s --top 5", metric);
    pm_finding_explain(
        finding,
        "A rank waits %s for messages that have not been sent yet. What no uneven routine explains is in ",
        pm_amount(budget->metric, total));
    pm_finding_charge_and_list(budget, finding, late);
    pm_finding_explain(finding, ".");
}

typedef struct {
    const char *counter;
    PmCall senders, companions;
    const char *what, *advice;
} Traffic;

static const Traffic TRAFFIC[] = {
    {"Message size sent to all nodes", PM_CALL_SEND, PM_CALL_RECEIVE, "messages",
     "Pack the messages for one neighbour into one, or exchange wider halos less often."},
    {"Message size for all-reduce", PM_CALL_ALLREDUCE, PM_CALL_ALLREDUCE, "reductions",
     "Combine several reductions into one call, or reduce less often."},
    {"Message size for broadcast", PM_CALL_BROADCAST, PM_CALL_BROADCAST, "broadcasts",
     "Pack the values into one broadcast."},
};

static void examine_traffic(PmTrialContext *context, const Traffic *traffic, const double *bytes_sent)
{
    PmTimeBudget *budget = context->budget;
    g_autofree double *costs = g_new0(double, budget->n_events + 1),
                      *sent = g_new0(double, budget->n_events + 1);
    double bytes = 0;
    bool sized = false;
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        bool sends = event->call == traffic->senders;
        if (!(event->calls > 0) || !(sends || event->call == traffic->companions))
            continue;
        sent[e] = sends ? event->calls : 0;
        const PmCounterSum *own =
            pm_counter_sums_find(context->counters, pm_phrase("Message size for %s", pm_short(event->name)));
        if (sends && (own || bytes_sent))
            bytes += own ? event->calls * own->samples.total / own->samples.count : bytes_sent[e];
        sized |= sends && own;
        costs[e] = event->calls;
    }
    double calls = pm_time_budget_sum(budget, sent);
    for (size_t e = 0; e < budget->n_events; e++)
        costs[e] = fmin(budget->events[e].left,
                        fmin(costs[e], calls) * LATENCY * pm_event_stretch(&budget->events[e]));
    const PmCounterSum *sizes = pm_counter_sums_find(context->counters, traffic->counter);
    double size = sizes ? sizes->samples.total / sizes->samples.count : bytes > 0 ? bytes / calls : NAN;
    if (context->roles)
        calls *= (double)context->threads / (double)context->trial->counts.present.ranks;
    if (calls < MANY || size >= SMALL_BYTES ||
        pm_time_budget_sum(budget, costs) < (isnan(size) ? PM_WARNING_SHARE : PM_NOTE_SHARE) * budget->time)
        return;
    PmFinding *finding = pm_finding_new(
        budget, budget->events[pm_time_budget_largest(budget, sent)].name, traffic->advice, "%s",
        sizes || sized ? "counters --counter 'Message size.*'" : "profile --group MPI --top 10");
    pm_finding_explain(
        finding,
        "A rank makes %s %s, %s a second, %s. At up to %g microseconds a call, their number costs time in ",
        pm_figure(calls), traffic->what, pm_figure(calls / budget->time),
        isnan(size) ? "whose size was not recorded" : pm_phrase("of %s on average", pm_bytes(size)),
        1e6 * LATENCY);
    pm_finding_charge_and_list(budget, finding, costs);
    pm_finding_explain(finding, ".");
}

void pm_rule_small_messages(PmTrialContext *context)
{
    g_autofree double *bytes_sent = pm_trial_context_metric(context, "bytes_sent");
    for (size_t i = 0; pm_time_budget_in_seconds(context->budget) && i < G_N_ELEMENTS(TRAFFIC); i++)
        examine_traffic(context, &TRAFFIC[i], bytes_sent);
}
