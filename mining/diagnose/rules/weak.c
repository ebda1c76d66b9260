/* Tells the user that a study looks like one of weak scaling. */
#include "mining/diagnose/rules/rules.h"

void pm_rule_weak_scaling(const PmSeriesContext *context)
{
    if (!context->why_weak)
        return;
    PmFinding *finding = pm_finding_new(
        context->budget, NULL,
        context->weak
            ? "If the problem grows with the count, add --weak, here and in other commands. If it does not, "
              "add --strong: more cores then hardly pay, and the losses are larger than those listed."
            : "If the problem grows with the count, add --weak.",
        "efficiency");
    finding->severity = context->only_guessed ? PM_WARNING : PM_NOTE;
    pm_finding_explain(finding, "%s. That suggests weak scaling, %s.", context->why_weak,
                       context->weak ? "and the study was judged as such"
                                     : "but the times fall, so the study was judged as strong");
}
