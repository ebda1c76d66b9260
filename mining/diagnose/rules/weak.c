/* Tells the user that a study was judged as weak, or may be so. */
#include "mining/diagnose/rules/rules.h"
#include "stats/study/scaling_kind.h"

void pm_rule_weak_scaling(const PmSeriesContext *context)
{
    const PmSeries *series = context->series;
    if (!context->baseline || context->all->study->options.scaling)
        return;
    if (series->weak) {
        PmFinding *finding =
            pm_finding_new(context->budget, NULL,
                           "If the problem does not grow with the count, add --strong: more cores "
                           "then hardly pay, and the losses are larger than those listed.",
                           "efficiency");
        pm_finding_explain(finding, "The study was judged as one of weak scaling, as %s.", series->why);
    } else if (pm_series_may_be_weak(series)) {
        PmFinding *finding = pm_finding_new(context->budget, NULL,
                                            "If the problem grows with the count, add --weak.", "efficiency");
        finding->severity = PM_WARNING;
        pm_finding_explain(
            finding,
            "The runs get no faster: %s at %s, and %s at %s. Nothing says that the problem grows, so the "
            "study was judged as one of strong scaling.",
            pm_series_context_value(context, series->baseline),
            pm_series_context_count(context, series->baseline),
            pm_series_context_value(context, pm_series_last(series)),
            pm_series_context_count(context, pm_series_last(series)));
    }
}
