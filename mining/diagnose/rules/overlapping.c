/* Timers that nest in ways that a report does not tell. They have no share of the run to charge, but they are
 * often all that names the part that scales badly. */
#include "mining/diagnose/rules/rules.h"

#define WHOLE_RUN 0.98 /* a timer with this much of the run says nothing */
#define POOR 0.8       /* its efficiency */

/* An event that is the whole run names no cause, so these timers get its loss. */
static void charge_whole_run(const PmSeriesContext *context, PmFinding *finding, double ideal)
{
    PmTimeBudget *budget = context->budget;
    PmEventBudget *whole = &budget->events[0];
    const PmEventBudget *before = pm_time_budget_event(context->baseline, whole->name);
    if (before && whole->mean >= WHOLE_RUN * budget->time)
        pm_finding_charge(budget, finding, whole, whole->left - ideal * before->mean);
}

void pm_rule_overlapping_timers(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    if (!context->baseline)
        return;
    const PmPoint *last = pm_series_last(context->series);
    double ideal = pm_series_ideal_time(context->series, last), least = PM_WARNING_SHARE * budget->time;
    g_autofree double *losses = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        const PmEventBudget *before =
            event->overlapping > 0 ? pm_time_budget_event(context->baseline, event->name) : NULL;
        if (before && before->overlapping > 0 && event->overlapping < WHOLE_RUN * budget->time &&
            ideal * before->overlapping < POOR * event->overlapping)
            losses[e] = event->overlapping - ideal * before->overlapping;
    }
    size_t largest = pm_time_budget_largest(budget, losses);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t e = largest; parts->len < PM_MOST_LISTED && losses[e] >= least;
         e = pm_time_budget_largest(budget, losses)) {
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%s of its %s)", pm_short(budget->events[e].name),
                                                 pm_amount(budget->metric, losses[e]),
                                                 pm_amount(budget->metric, budget->events[e].overlapping)));
        losses[e] = 0;
    }
    if (!parts->len)
        return;
    PmFinding *finding = pm_finding_new(
        budget, budget->events[largest].name,
        "One of these may lie inside another, so do not add them up. Start with the innermost.",
        "speedup --show events --value inclusive --top 10");
    finding->severity = PM_WARNING;
    pm_finding_explain(finding,
                       "Of the timers that overlap others, these lose most against ideal scaling at %s: %s.",
                       pm_series_context_count(context, last), pm_listed(parts));
    charge_whole_run(context, finding, ideal);
}
