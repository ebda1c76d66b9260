/* Reasons to doubt a run's numbers. */
#include <math.h>
#include <string.h>

#include "mining/diagnose/rules/rules.h"

enum {
    LIST_BYTES = 60
};

/* The part of a thread's time by which sums may be off. */
#define TOLERANCE 0.05

#define SHORT_RUN 0.1 /* seconds */

void pm_rule_missing_ranks(PmTrialContext *context)
{
    const PmTrial *trial = context->trial;
    if (!context->roles)
        return;
    bool selected = context->recorded->selection->ranks || context->recorded->selection->threads;
    if ((selected || !trial->missing->len) && !trial->damaged->len)
        return;
    PmFinding *finding = pm_finding_new(
        context->budget, NULL,
        "Copy the profiles again, or check that the job ended cleanly. The absent ranks may be "
        "the slow ones, so treat the other findings with care.",
        "info");
    finding->severity = PM_WARNING;
    g_autofree char *list = trial->damaged->len
                                ? pm_threads_format(&g_array_index(trial->damaged, PmThread, 0),
                                                    trial->damaged->len, false, LIST_BYTES)
                                : pm_ranges_format(trial->missing, LIST_BYTES);
    pm_finding_explain(finding, "Ranks %s are %s; the numbers rest on the %u threads that could be read.",
                       list, trial->damaged->len ? "damaged" : "missing", trial->threads->len);
}

static const char *inconsistency(const PmTrialContext *context, const PmEventSummary *event)
{
    const PmTimeBudget *budget = context->budget;
    const PmView *view = context->recorded;
    double slack = TOLERANCE * view->mean_time, inclusive = event->mean[PM_INCLUSIVE];
    if (event->min < -slack)
        return pm_phrase("has a negative exclusive value, %s", pm_amount(budget->metric, event->min));
    if (event->mean[PM_EXCLUSIVE] > inclusive + slack)
        return pm_phrase("has %s exclusive but only %s inclusive",
                         pm_amount(budget->metric, event->mean[PM_EXCLUSIVE]),
                         pm_amount(budget->metric, inclusive));
    bool is_root =
        strcmp(event->name, ".TAU application") == 0 && event->present == context->trial->threads->len;
    if (!view->selection->excluded->len &&
        (inclusive > view->mean_time + slack || (is_root && inclusive < view->mean_time - slack)))
        return pm_phrase("takes %s inclusive, but all exclusive values add up to %s",
                         pm_amount(budget->metric, inclusive), pm_amount(budget->metric, view->mean_time));
    return NULL;
}

void pm_rule_inconsistent_times(PmTrialContext *context)
{
    for (size_t e = 0; e < context->recorded->n_events; e++) {
        const PmEventSummary *event = &context->recorded->events[e];
        const char *fault = inconsistency(context, event);
        if (!fault)
            continue;
        PmFinding *finding = pm_finding_new(
            context->budget, event->name,
            "Look for timers that overlap or were never stopped, and for rows that were cut from "
            "the profile. Until then, shares of the run are uncertain.",
            "profile %s", pm_events_option(context->budget, event->name));
        finding->severity = PM_WARNING;
        pm_finding_explain(finding, "The times do not add up: %s %s.", pm_short(event->name), fault);
        return;
    }
}

bool pm_is_short_run(const PmTimeBudget *budget)
{
    /* A trace of GPUs or of Python is meant to be a few steps long. */
    return budget->n_events && !budget->run->workers && pm_time_budget_in_seconds(budget) &&
           budget->time < SHORT_RUN;
}

void pm_rule_short_run(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    if (pm_is_short_run(budget))
        pm_finding_explain(pm_finding_new(budget, NULL,
                                          "Profile a run of realistic size before changing anything.",
                                          "profile --top 10"),
                           "The run takes only %s, so one-off costs and chance decide its profile.",
                           pm_amount(budget->metric, budget->time));
}
