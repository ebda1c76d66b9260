/* Ranks that the program gives different jobs. */
#include <math.h>

#include "core/base/rounding.h"
#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

/* The most that a role's wait and the other's work differ by, as a factor, if they take turns. */
#define IN_TURN 1.25

/* The role's outermost routine that no other role runs, or else its largest work. */
static size_t mark_of(const PmTrialContext *context, size_t role)
{
    const PmTimeBudget *budget = context->budget;
    g_autofree double *own = g_new0(double, budget->n_events + 1),
                      *work = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        work[e] =
            budget->events[e].activity == PM_ACTIVITY_WORK ? pm_trial_context_role(context, role)[e].mean : 0;
        own[e] = work[e] > 0 ? fmax(context->view->events[e].mean[PM_INCLUSIVE], budget->events[e].mean) : 0;
        for (size_t other = 0; other < context->roles->count; other++)
            if (other != role && context->ranks[other] && pm_trial_context_role(context, other)[e].max > 0)
                own[e] = 0;
    }
    return pm_time_budget_largest(budget, pm_time_budget_sum(budget, own) > 0 ? own : work);
}

/* By role: a thread's mean work. */
static double *work_by_role(const PmTrialContext *context)
{
    double *work = g_new0(double, context->roles->count);
    for (size_t t = 0; t < context->trial->threads->len; t++)
        work[context->roles->labels[t]] +=
            context->work[t] / (double)context->roles->sizes[context->roles->labels[t]];
    return work;
}

/* The work of a rank of the role, if it were divided among that many. */
static double load_of(const PmTrialContext *context, const double *work, const size_t *ranks, size_t role)
{
    return ranks[role] ? work[role] * (double)context->ranks[role] / (double)ranks[role] : 0;
}

static size_t busiest_role(const PmTrialContext *context, const double *work, const size_t *ranks)
{
    size_t busiest = 0;
    for (size_t role = 1; role < context->roles->count; role++)
        if (pm_exceeds(load_of(context, work, ranks, role), load_of(context, work, ranks, busiest)))
            busiest = role;
    return busiest;
}

/* By role: the ranks that leave the busiest role least work. Each keeps one. */
static size_t *best_division(const PmTrialContext *context, const double *work)
{
    size_t *ranks = g_new0(size_t, context->roles->count), spare = 0;
    for (size_t role = 0; role < context->roles->count; role++) {
        ranks[role] = MIN(context->ranks[role], 1);
        spare += context->ranks[role] - ranks[role];
    }
    while (spare--)
        ranks[busiest_role(context, work, ranks)]++;
    return ranks;
}

/* By event: what the other roles wait longer than the busiest, scaled down to a sum of `most`. */
static double *longer_waits(const PmTrialContext *context, size_t busiest, double most)
{
    const PmTimeBudget *budget = context->budget;
    double *waits = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        for (size_t role = 0; budget->events[e].activity == PM_ACTIVITY_MPI && role < context->roles->count;
             role++) {
            double longer = pm_trial_context_role(context, role)[e].mean -
                            pm_trial_context_role(context, busiest)[e].mean;
            waits[e] += context->ranks[role] ? context->weights[role] * fmax(longer, 0) : 0;
        }
        waits[e] = fmin(waits[e], budget->events[e].left);
    }
    double sum = pm_time_budget_sum(budget, waits);
    for (size_t e = 0; sum > most && e < budget->n_events; e++)
        waits[e] *= most / sum;
    return waits;
}

/* Roles that exchange results all wait, in different calls, so their delays may show little of what another
 * division of the ranks would win. */
static void propose_division(const PmTrialContext *context, PmFinding *finding, const double *work)
{
    PmTimeBudget *budget = context->budget;
    g_autofree size_t *ranks = best_division(context, work);
    size_t busiest = busiest_role(context, work, context->ranks);
    double load = load_of(context, work, ranks, busiest_role(context, work, ranks)),
           gain = work[busiest] - load;
    if (gain < PM_NOTE_SHARE * budget->time)
        return;
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    for (size_t role = 0; role < context->roles->count; role++)
        if (context->ranks[role])
            g_ptr_array_add(counts, (void *)pm_phrase("%zu", ranks[role]));
    pm_finding_explain(finding, " With %s ranks, the busiest role would have %s of work each, %s less.",
                       pm_listed(counts), pm_amount(budget->metric, load), pm_amount(budget->metric, gain));
    finding->advice =
        "Move ranks to the busier role, if the program lets you choose and the roles work side by "
        "side. Start from those numbers, and measure again.";
    g_autofree double *waits = longer_waits(context, busiest, fmax(gain - finding->won, 0));
    for (size_t e = 0; e < budget->n_events; e++)
        pm_finding_charge(budget, finding, &budget->events[e], waits[e]);
}

/* True if each role waits in this call about as long as the busiest other one works. */
static bool holds_turns(const PmTrialContext *context, const double *work, size_t e)
{
    for (size_t role = 0; role < context->roles->count; role++) {
        double other = 0, wait = pm_trial_context_role(context, role)[e].mean;
        for (size_t k = 0; k < context->roles->count; k++)
            other = k != role && context->ranks[k] ? fmax(other, work[k]) : other;
        if (context->ranks[role] && (wait > IN_TURN * other || other > IN_TURN * wait))
            return false;
    }
    return true;
}

/* Roles that wait for one another's results lose time however the ranks are divided. */
static void find_turns(const PmTrialContext *context, PmFinding *finding, const double *work)
{
    PmTimeBudget *budget = context->budget;
    for (size_t e = 0; e < budget->n_events; e++) {
        PmEventBudget *event = &budget->events[e];
        if (event->call == PM_CALL_OTHER || event->left < PM_NOTE_SHARE * budget->time ||
            !holds_turns(context, work, e))
            continue;
        pm_finding_explain(finding,
                           " Each role waits in %s about as long as another works, so they seem to take "
                           "turns, which costs %s.",
                           pm_short(event->name),
                           pm_amount(budget->metric, pm_finding_charge(budget, finding, event, event->left)));
        finding->advice = "Let the roles work side by side, or try a run in which all ranks do both jobs. If "
                          "the program lets you, try other numbers of ranks in each role too.";
        return;
    }
}

void pm_rule_roles(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    if (budget->rank_roles < 2 || pm_is_short_run(budget))
        return;
    g_autofree double *work = work_by_role(context);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    size_t smallest = SIZE_MAX;
    for (size_t role = 0; role < context->roles->count; role++) {
        size_t ranks = context->ranks[role];
        if (!ranks)
            continue;
        const char *mark = budget->events[mark_of(context, role)].name;
        g_ptr_array_add(parts, (void *)pm_phrase("%zu run%s %s (%s of work%s)", ranks, ranks == 1 ? "s" : "",
                                                 pm_short(mark), pm_amount(budget->metric, work[role]),
                                                 ranks == 1 ? "" : " each"));
        if (smallest == SIZE_MAX || ranks < context->ranks[smallest] ||
            (ranks == context->ranks[smallest] && pm_exceeds(work[role], work[smallest])))
            smallest = role;
    }
    PmFinding *finding = pm_finding_new(
        budget, budget->events[mark_of(context, smallest)].name,
        "Compare ranks only within a role. If one role has less work and waits for the other, move "
        "ranks or work until they are even.",
        "imbalance --show roles");
    pm_finding_explain(finding, "The ranks have %zu roles: %s.", budget->rank_roles, pm_listed(parts));
    pm_finding_charge_delays(context, finding, NULL);
    propose_division(context, finding, work);
    find_turns(context, finding, work);
    finding->elsewhere = 0; /* its event stands for a role, and the waits are all due to that */
}

void pm_rule_role_change(const PmSeriesContext *context)
{
    for (size_t p = 1; p < context->series->points->len; p++) {
        const PmPoint *before = pm_series_point(context->series, p - 1),
                      *after = pm_series_point(context->series, p);
        const PmTimeBudget *changed = pm_series_context_budget(context, after);
        size_t were = pm_series_context_budget(context, before)->rank_roles;
        if (!were || !changed->rank_roles || were == changed->rank_roles || before->count < 2)
            continue;
        PmFinding *finding = pm_finding_new(
            context->budget, NULL,
            pm_phrase("The program divides its work differently from there on, so the curve has two parts. "
                      "To judge the second alone, use speedup --baseline %.15g.",
                      after->count),
            "efficiency");
        pm_finding_explain(
            finding, "The ranks have %zu role%s at %s and %zu at %s; the time goes from %s to %s.", were,
            pm_plural(were), pm_series_context_count(context, before), changed->rank_roles,
            pm_series_context_count(context, after), pm_amount(changed->metric, before->time.mean),
            pm_amount(changed->metric, after->time.mean));
        return;
    }
}
