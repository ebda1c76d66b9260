/* Time in the runtime that no rule has traced to a cause. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Parts of the run. */
#define MUCH_WAITING 0.15
#define RISEN 0.1

void pm_rule_startup(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    for (size_t e = 0; e < budget->n_events; e++) {
        PmEventBudget *event = &budget->events[e];
        if (event->activity < PM_ACTIVITY_STARTUP ||
            event->left < (event->left < event->mean / 2 ? PM_WARNING_SHARE : PM_NOTE_SHARE) * budget->time)
            continue;
        const PmEventBudget *before =
            context->baseline ? pm_time_budget_event(context->baseline, event->name) : NULL;
        PmFinding *finding = pm_finding_new(
            budget, event->name,
            event->activity == PM_ACTIVITY_STARTUP
                ? "This is paid once, so it matters only if real runs are this short. To judge the "
                  "rest, add --exclude 'MPI_Init.*|MPI_Finalize'."
                : "This is paid once, and includes waiting for the last rank and perhaps writing the "
                  "profile. To judge the rest, add --exclude 'MPI_Init.*|MPI_Finalize'.",
            "%s %s", before ? "breakdown" : "profile", pm_events_option(budget, event->name));
        pm_finding_explain(finding, "%s takes %s on the mean thread%s", pm_short(event->name),
                           pm_amount(budget->metric, event->mean),
                           event->max > 1.1 * event->mean
                               ? pm_phrase(" and up to %s", pm_amount(budget->metric, event->max))
                               : "");
        if (before)
            pm_finding_explain(finding, ", against %s at %s", pm_amount(budget->metric, before->mean),
                               pm_series_context_count(context, context->series->baseline));
        pm_finding_explain(finding, ".%s",
                           event->left < 0.9 * event->mean ? " Other findings explain part of that." : "");
        pm_finding_charge(budget, finding, event, event->left);
    }
}

static void report(const PmSeriesContext *context, PmActivity activity, const char *what, const char *advice)
{
    PmTimeBudget *budget = context->budget;
    const PmTimeBudget *baseline =
        context->baseline && context->baseline->n_events ? context->baseline : NULL;
    g_autofree double *left = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        left[e] = budget->events[e].activity == activity ? budget->events[e].left : 0;
    double open = pm_time_budget_sum(budget, left) / budget->time,
           share = fmax(pm_time_budget_total(budget, activity) / budget->time, open);
    double before = baseline ? pm_time_budget_total(baseline, activity) / baseline->time : NAN;
    bool risen = share - before >= RISEN && open >= PM_NOTE_SHARE;
    if (!risen && open < MUCH_WAITING)
        return;
    const char *event = budget->events[pm_time_budget_largest(budget, left)].name;
    PmFinding *finding =
        pm_finding_new(budget, event, advice, "%s %s", risen ? "efficiency --show events" : "profile",
                       activity == PM_ACTIVITY_MPI ? "--group MPI --top 5" : pm_events_option(budget, event));
    if (risen)
        pm_finding_explain(finding, "%s rises from %s of the run at %s to %s at %s.", what,
                           pm_percent(before), pm_series_context_count(context, context->series->baseline),
                           pm_percent(share),
                           pm_series_context_count(context, pm_series_last(context->series)));
    else
        pm_finding_explain(finding, "%s takes %s of the run.", what, pm_percent(share));
    pm_finding_explain(finding, open < 0.95 * share ? " What other findings do not explain is in "
                                                    : " It is spent in ");
    pm_finding_charge_and_list(budget, finding, left);
    pm_finding_explain(finding, ".");
}

void pm_rule_communication(const PmSeriesContext *context)
{
    const char *general =
        "Overlap messages with computing, synchronise less often, or give each rank more work. "
        "Imbalance that moves from step to step looks the same in a profile; a trace tells them apart.";
    report(context, PM_ACTIVITY_MPI,
           pm_run_is_report(context->budget->run) ? "Communication" : "MPI, without start-up and shutdown,",
           context->budget->rank_roles > 1 && !pm_is_short_run(context->budget)
               ? pm_phrase("The roles may wait here for one another's results, so first try other numbers of "
                           "ranks in each, if the program lets you. %s",
                           general)
               : general);
}

void pm_rule_thread_waits(const PmSeriesContext *context)
{
    report(context, PM_ACTIVITY_THREAD_WAIT, "Waiting for other threads",
           "Use fewer, larger parallel regions, drop needless barriers and locks, and try a dynamic "
           "schedule. Check that each thread is pinned to a core of its own.");
}
