/* Traces lost time back to the uneven work that causes it. */
#include <math.h>

#include "mining/diagnose/context/trial_context.h"
#include "mining/diagnose/context/wording.h"
#include "stats/threads/wait_causes.h"

enum {
    MOST_SUSPECTS = 16,
    MOST_SHOWN = 12, /* events that the command of a finding names */
    MOST_APART = 4,  /* findings of one rule; further events share one, unless they are worth a warning */
};

typedef struct {
    PmTrialContext *context;
    double *uneven; /* by event: how much of its maximum less its mean has caused no delay yet */
} Tracing;

static bool is_wait(const PmEventBudget *event)
{
    return event->activity == PM_ACTIVITY_MPI || event->activity == PM_ACTIVITY_THREAD_WAIT ||
           event->activity == PM_ACTIVITY_SHUTDOWN;
}

static void add_delay(const Tracing *tracing, PmDelay delay)
{
    delay.amount = fmin(delay.amount, tracing->uneven[delay.work]);
    if (!(delay.amount > 0))
        return;
    tracing->uneven[delay.work] -= delay.amount;
    g_array_append_val(tracing->context->delays, delay);
}

static bool trace_correlations(const Tracing *tracing, GError **error)
{
    const PmTrialContext *context = tracing->context;
    g_autoptr(GArray) causes = pm_wait_causes(context->view, context->roles, error);
    for (size_t i = 0; causes && i < causes->len; i++) {
        const PmWaitCause *cause = &g_array_index(causes, PmWaitCause, i);
        if (is_wait(&context->budget->events[cause->wait]))
            add_delay(tracing,
                      (PmDelay){cause->work, cause->wait, cause->work_role, cause->role != cause->work_role,
                                .amount = cause->seconds * context->weights[cause->role]});
    }
    return causes != NULL;
}

static double *row_of(const PmTrialContext *context, size_t thread)
{
    g_autofree bool *chosen = g_new0(bool, context->trial->threads->len);
    chosen[thread] = true;
    return pm_trial_context_means(context, chosen);
}

/* Start-up and shutdown come first, then work, then waiting. */
static double in_round(const Tracing *tracing, size_t event, int round, double ahead)
{
    PmActivity activity = tracing->context->budget->events[event].activity;
    if (activity == PM_ACTIVITY_WORK)
        return round == 1 ? fmin(ahead, tracing->uneven[event]) : 0;
    return round == (activity >= PM_ACTIVITY_STARTUP ? 0 : 2) ? ahead : 0;
}

/* What the slowest thread takes longer than the mean one goes to the events in which it is most ahead. */
static void trace_slowest_thread(const Tracing *tracing)
{
    const PmTrialContext *context = tracing->context;
    PmTimeBudget *budget = context->budget;
    PmRowRange share = context->trial->share;
    double *own = g_new(double, share.count + 1);
    for (size_t t = 0; t < share.count; t++)
        own[t] = context->view->thread_times[t];
    g_autofree double *times = pm_row_range_join(share, own, sizeof *own);
    size_t slowest = SIZE_MAX;
    for (size_t t = 0; t < share.total; t++)
        if (slowest == SIZE_MAX || times[t] > times[slowest])
            slowest = t;
    g_autofree double *ahead = row_of(context, slowest), *turn = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        ahead[e] -= budget->events[e].mean;
    double rest = pm_time_budget_sum(budget, ahead);
    for (int round = 0; round < 3; round++) {
        for (size_t e = 0; e < budget->n_events; e++)
            turn[e] = in_round(tracing, e, round, ahead[e]);
        while (rest > 0) {
            size_t e = pm_time_budget_largest(budget, turn);
            if (turn[e] <= 1e-4 * budget->time)
                break;
            double part = fmin(turn[e], rest);
            turn[e] = 0;
            rest -= part;
            budget->events[e].left += part;
            add_delay(tracing, (PmDelay){e, e, context->roles->labels[slowest], .amount = part});
        }
    }
}

/* Pairs the largest excess of work with the largest room in a wait, until either runs out. */
static void match(const Tracing *tracing, uint32_t role, double *excess, double *room)
{
    const PmTimeBudget *budget = tracing->context->budget;
    for (size_t step = 0; step < MOST_SUSPECTS; step++) {
        size_t work = pm_time_budget_largest(budget, excess), wait = pm_time_budget_largest(budget, room);
        double amount = fmin(excess[work], room[wait]);
        if (!(amount > 0))
            return;
        add_delay(tracing, (PmDelay){work, wait, role, .amount = amount});
        excess[work] -= amount;
        room[wait] -= amount;
    }
}

/* Where no correlation shows, the busiest thread still tells: it waits less by what it works more. */
static void trace_busiest_thread(const Tracing *tracing, uint32_t role)
{
    const PmTrialContext *context = tracing->context;
    const PmTimeBudget *budget = context->budget;
    size_t busiest = SIZE_MAX;
    for (size_t t = 0; t < context->trial->threads->len; t++)
        if (context->roles->labels[t] == role &&
            (busiest == SIZE_MAX || context->work[t] > context->work[busiest]))
            busiest = t;
    g_autofree double *excess = row_of(context, busiest), *room = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        double more = (excess[e] - pm_trial_context_role(context, role)[e].mean) * context->weights[role];
        excess[e] = budget->events[e].activity == PM_ACTIVITY_WORK ? more : 0;
        room[e] = is_wait(&budget->events[e]) ? -more : 0;
    }
    for (size_t i = 0; i < context->delays->len; i++) {
        PmDelay delay = g_array_index(context->delays, PmDelay, i);
        if (delay.role == role && !delay.between_roles) {
            excess[delay.work] -= delay.amount;
            room[delay.wait] -= delay.amount;
        }
    }
    match(tracing, role, excess, room);
}

/* Statistics do not tell which rank waits, only that there is enough waiting. */
static void trace_statistics(const Tracing *tracing)
{
    const PmTrialContext *context = tracing->context;
    size_t count = context->budget->n_events;
    g_autofree double *excess = g_new0(double, count + 1), *room = g_new0(double, count + 1);
    for (size_t e = 0; e < count; e++) {
        const PmEventBudget *event = &context->budget->events[e];
        excess[e] = tracing->uneven[e];
        room[e] = is_wait(event) ? event->mean - fmax(context->view->events[e].min, 0) : 0;
    }
    match(tracing, 0, excess, room);
}

bool pm_trial_context_find_delays(PmTrialContext *context, GError **error)
{
    g_autofree double *uneven = g_new0(double, context->budget->n_events + 1);
    for (size_t e = 0; e < context->budget->n_events; e++) {
        const PmEventBudget *event = &context->budget->events[e];
        uneven[e] = event->activity == PM_ACTIVITY_WORK ? fmax(event->max - event->mean, 0) : 0;
    }
    Tracing tracing = {context, uneven};
    if (!context->roles) {
        trace_statistics(&tracing);
        return true;
    }
    if (!trace_correlations(&tracing, error))
        return false;
    if (!pm_trial_takes_turns(context->trial))
        trace_slowest_thread(&tracing);
    for (uint32_t role = 0; role < context->roles->count; role++)
        if (context->roles->sizes[role] > 1)
            trace_busiest_thread(&tracing, role);
    return true;
}

double *pm_trial_context_delays(const PmTrialContext *context)
{
    double *amounts = g_new0(double, context->budget->n_events + 1);
    for (size_t i = 0; i < context->delays->len; i++) {
        PmDelay delay = g_array_index(context->delays, PmDelay, i);
        amounts[delay.work] += delay.amount;
    }
    return amounts;
}

void pm_finding_charge_delays(PmTrialContext *context, PmFinding *finding, const bool *marked)
{
    PmTimeBudget *budget = context->budget;
    g_autofree double *waits = g_new0(double, budget->n_events + 1);
    double later = 0, idle = 0, all = 0, of_others = 0;
    PmFinding before = *finding;
    for (size_t i = 0; i < context->delays->len; i++) {
        PmDelay *delay = &g_array_index(context->delays, PmDelay, i);
        if (!(marked ? marked[delay->work] : delay->between_roles))
            continue;
        if (delay->wait == delay->work)
            *(delay->of_workers ? &idle : &later) +=
                pm_finding_charge(budget, finding, &budget->events[delay->work], delay->amount);
        else
            waits[delay->wait] = fmin(waits[delay->wait] + delay->amount, budget->events[delay->wait].left);
        all += delay->amount;
        of_others += marked && budget->events[delay->work].name != finding->event ? delay->amount : 0;
        delay->amount = 0;
    }
    double waited = pm_time_budget_sum(budget, waits), least = 0.05 * fmax(fmax(waited, later), idle);
    if (idle > least)
        pm_finding_explain(finding, " The workers idle meanwhile, which is %s of the mean thread.",
                           pm_amount(budget->metric, idle));
    if (waited > least) {
        pm_finding_explain(finding, " The %s %swait in ",
                           !marked        ? "less busy ranks"
                           : idle > least ? "other ranks"
                                          : "others",
                           context->roles ? "" : "probably ");
        pm_finding_charge_and_list(budget, finding, waits);
        pm_finding_explain(finding, ".");
    }
    if (later > least)
        pm_finding_explain(finding, " It keeps the slowest thread running %s longer than the mean one.",
                           pm_amount(budget->metric, later));
    /* These seconds belong to the work that is waited for, and not to the calls that wait. */
    finding->elsewhere = before.elsewhere + (all > 0 ? (finding->won - before.won) * of_others / all : 0);
}

/* How much of an event's delays a finding would get now. */
static double claimable(const PmTrialContext *context, size_t work)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree double *waits = g_new0(double, budget->n_events + 1);
    for (size_t i = 0; i < context->delays->len; i++) {
        PmDelay delay = g_array_index(context->delays, PmDelay, i);
        if (delay.work == work)
            waits[delay.wait] = fmin(waits[delay.wait] + delay.amount, budget->events[delay.wait].left);
    }
    return fmin(pm_time_budget_sum(budget, waits), budget->uncharged);
}

static void show_also(const PmTimeBudget *budget, PmFinding *finding, const char *event)
{
    g_autofree char *command = finding->command;
    finding->command = g_strjoin(" ", command, pm_events_option(budget, event), NULL);
}

/* Names the other events of a finding, each with what it costs. */
static void list_others(const PmTrialContext *context, PmFinding *finding, size_t lead, const bool *marked,
                        const char *how)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree double *costs = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        costs[e] = marked[e] && e != lead ? claimable(context, e) : 0;
    if (pm_time_budget_sum(budget, costs) > 0)
        pm_finding_explain(finding, " %s costs %s, and the rest comes %s %s.", pm_short(finding->event),
                           pm_amount(budget->metric, claimable(context, lead)), how,
                           pm_time_budget_list(budget, costs));
    for (size_t shown = 1; shown < MOST_SHOWN && pm_time_budget_sum(budget, costs) > 0; shown++) {
        size_t e = pm_time_budget_largest(budget, costs);
        show_also(budget, finding, budget->events[e].name);
        costs[e] = 0;
    }
}

void pm_report_delays(PmTrialContext *context, const PmDelayKind *kind)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree double *amounts = pm_trial_context_delays(context);
    for (size_t e = 0; e < budget->n_events; e++)
        amounts[e] = amounts[e] >= kind->least * budget->time && kind->fits(context, e) ? amounts[e] : 0;
    for (size_t made = 0; pm_time_budget_sum(budget, amounts) >= PM_NOTE_SHARE * budget->time; made++) {
        size_t lead = pm_time_budget_largest(budget, amounts);
        g_autofree bool *marked = g_new0(bool, budget->n_events + 1);
        kind->gather(context, lead, marked);
        marked[lead] = true;
        double together = 0;
        for (size_t e = 0; e < budget->n_events; e++)
            together += marked[e] ? amounts[e] : 0;
        bool pooled = together < (made < MOST_APART ? PM_NOTE_SHARE : PM_WARNING_SHARE) * budget->time;
        for (size_t e = 0; e < budget->n_events; e++) {
            marked[e] = (marked[e] || pooled) && amounts[e] > 0;
            amounts[e] = marked[e] ? 0 : amounts[e];
        }
        PmFinding *finding = kind->describe(context, lead);
        list_others(context, finding, lead, marked,
                    pooled || !context->roles ? "likewise from" : "from the same threads, in");
        pm_finding_charge_delays(context, finding, marked);
    }
}
