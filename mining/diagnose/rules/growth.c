/* Work that does not shrink as it should when cores are added. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

enum {
    MOST_FINDINGS = 3 /* of one rule */
};

#define GROWS 1.2 /* times its least at a smaller count */
#define STAYS 0.8 /* times the baseline's */
#define POOR 0.8  /* its efficiency */

typedef enum {
    SCALES,
    GROWTH,
    REPLICATED,
    POOR_SCALING,
} Trend;

static double mean_in(const PmTimeBudget *budget, const PmEventBudget *event)
{
    const PmEventBudget *same = pm_time_budget_event(budget, event->name);
    return same ? same->mean : 0;
}

static Trend trend_of(const PmSeriesContext *context, const PmEventBudget *event)
{
    double first = mean_in(context->baseline, event), least = first;
    if (first * pm_series_ideal_time(context->series, pm_series_last(context->series)) >= POOR * event->mean)
        return SCALES;
    for (size_t p = 1; p + 1 < context->series->points->len; p++) {
        double mean = mean_in(pm_series_context_budget(context, pm_series_point(context->series, p)), event);
        least = mean > 0 && (least <= 0 || mean < least) ? mean : least;
    }
    if (context->series->weak || event->mean > GROWS * least)
        return GROWTH;
    return first > 0 && event->mean >= STAYS * first ? REPLICATED : POOR_SCALING;
}

/* A smaller fault of an event is added to the finding that it has. */
static PmFinding *finding_for(PmTimeBudget *budget, const PmEventBudget *event, double loss,
                              const char *advice)
{
    for (size_t i = 0; i < budget->findings->len; i++) {
        PmFinding *finding = budget->findings->pdata[i];
        if (finding->event == event->name && finding->won > loss &&
            (g_str_equal(finding->rule, "imbalance") || g_str_equal(finding->rule, "serial"))) {
            pm_finding_explain(finding, " Also, the mean of ");
            return finding;
        }
    }
    if (event->is_untimed)
        advice = "The report does not say how this time is spent. If it is start-up and reading the input, "
                 "longer runs will scale better. Otherwise a profiler can name the routines.";
    return pm_finding_new(budget, event->name, advice, "speedup --show events %s",
                          pm_events_option(budget, event->name));
}

static const char *subject_of(const PmEventBudget *event)
{
    return event->is_untimed ? "The time that the report does not divide up" : pm_short(event->name);
}

static void report(const PmSeriesContext *context, Trend trend, const char *verb, const char *advice)
{
    PmTimeBudget *budget = context->budget;
    if (!context->baseline || !context->baseline->n_events)
        return;
    const PmPoint *first = context->series->baseline, *last = pm_series_last(context->series);
    double ideal = pm_series_ideal_time(context->series, last), least = PM_NOTE_SHARE * budget->time;
    g_autofree double *losses = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++) {
        const PmEventBudget *event = &budget->events[e];
        if (event->activity == PM_ACTIVITY_WORK && event->left >= least && trend_of(context, event) == trend)
            losses[e] = fmin(event->left, event->mean) - ideal * mean_in(context->baseline, event);
    }
    PmFinding *finding = NULL;
    for (size_t e, made = 0; losses[e = pm_time_budget_largest(budget, losses)] >= least;
         losses[e] = 0, made++) {
        PmEventBudget *event = &budget->events[e];
        double before = mean_in(context->baseline, event);
        if (made < MOST_FINDINGS) {
            finding = finding_for(budget, event, losses[e], advice);
            pm_finding_explain(finding, "%s %s: %s at %s and %s at %s, where %s would be ideal.",
                               subject_of(event), verb, pm_amount(budget->metric, before),
                               pm_series_context_count(context, first),
                               pm_amount(budget->metric, event->mean), pm_series_context_count(context, last),
                               pm_amount(budget->metric, ideal * before));
        } else {
            pm_finding_explain(finding, " %s loses %s likewise.", subject_of(event),
                               pm_amount(budget->metric, losses[e]));
        }
        pm_finding_charge(budget, finding, event, losses[e]);
    }
}

void pm_rule_growth(const PmSeriesContext *context)
{
    report(context, GROWTH, "grows with the count",
           context->series->weak
               ? "Look for loops or tables over all ranks. If it grows only until a node is full, "
                 "the cores compete for memory bandwidth."
               : "Look for loops, searches or tables over all ranks, and use a reduction or only "
                 "the neighbours instead. It will get worse with every core that is added.");
}

void pm_rule_replicated(const PmSeriesContext *context)
{
    report(context, REPLICATED, "does not get shorter",
           "Every core seems to do all of this work, so it is a serial section. Divide it among them, or do "
           "it once and store the result.");
}

void pm_rule_poor_scaling(const PmSeriesContext *context)
{
    report(context, POOR_SCALING, "shrinks too slowly",
           "Look for work that is repeated on every core, such as halo cells and set-up, and for cores that "
           "compete for memory bandwidth.");
}
