/* Large routines that use the processor poorly. Counters do not tell what a remedy would win. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

#define LARGE 0.1 /* of the run */

static const struct {
    const char *formula, *meaning;
    double limit;
    bool is_floor;
    bool decisive; /* an outer cache may miss nearly always and yet be asked seldom */
} SIGNS[] = {
    {"ipc", "instructions a cycle", 0.5, true, true},
    {"l1_miss_ratio", "L1 misses an access", 0.1, false, true},
    {"l1_mpki", "L1 misses in 1000 instructions", 50, false, true},
    {"l2_miss_ratio", "L2 misses an access", 0.5, false, false},
    {"l3_miss_ratio", "L3 misses an access", 0.5, false, false},
};

static void examine_event(PmTimeBudget *budget, size_t e, double *const *values)
{
    const PmEventBudget *event = &budget->events[e];
    PmFinding *finding = NULL;
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++) {
        double value = values[s] ? values[s][e] : NAN;
        if (!(value > 0) || (SIGNS[s].is_floor ? value >= SIGNS[s].limit : value <= SIGNS[s].limit))
            continue;
        if (finding) {
            pm_finding_explain(finding, ", and ");
        } else {
            finding = pm_finding_new(
                budget, event->name,
                "It probably waits for memory. Walk arrays in the order they are stored, block "
                "loops to fit the cache, and check that the compiler vectorises them.",
                "profile --metric %s %s", SIGNS[s].formula, pm_events_option(budget, event->name));
            pm_finding_explain(finding, "%s takes %s of the run, with ", pm_short(event->name),
                               pm_percent(event->mean / budget->time));
        }
        pm_finding_explain(finding, "%s %s (%s %g is poor)", pm_figure(value), SIGNS[s].meaning,
                           SIGNS[s].is_floor ? "under" : "over", SIGNS[s].limit);
        if (SIGNS[s].decisive && event->mean >= PM_CRITICAL_SHARE * budget->time)
            finding->severity = PM_WARNING;
    }
    if (finding)
        pm_finding_explain(finding, ".");
}

void pm_rule_hardware(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    if (pm_is_short_run(budget))
        return;
    double *values[G_N_ELEMENTS(SIGNS)];
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++)
        values[s] = pm_trial_context_metric(context, SIGNS[s].formula);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        if (event->activity == PM_ACTIVITY_WORK && event->category != PM_CATEGORY_IO &&
            !event->named_like_io && event->mean >= LARGE * budget->time)
            examine_event(budget, e, values);
    }
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++)
        g_free(values[s]);
}
