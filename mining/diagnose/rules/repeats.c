/* Runs at one count: a history that got slower, or repeats that disagree. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "mining/diagnose/rules/rules.h"

enum {
    FEWEST_REPEATS = 3
};

/* Standard deviations over the mean. */
#define NOISY 0.05
#define VERY_NOISY 0.1

static double level_of(const PmEventHistory *event_history, const PmSegment *segment)
{
    return gsl_stats_mean(event_history->values + segment->first, 1, segment->count);
}

void pm_rule_regression(const PmSeriesContext *context)
{
    if (!context->history)
        return;
    PmTimeBudget *budget = context->budget;
    const PmSegmentation *total = context->history->segmentations->pdata[0];
    if (!total->verdict.regressed)
        return;
    const PmSegment *before = pm_segmentation_segment(total, total->verdict.best_level),
                    *after = pm_segmentation_latest(total);
    double now = pm_series_context_spent(context, pm_metric_cost(total->metric, after->mean));
    double rise = now - pm_series_context_spent(context, pm_metric_cost(total->metric, total->verdict.best));
    g_autofree double *rises = g_new0(double, budget->n_events + 1);
    const GPtrArray *event_histories = total->sequence->event_histories;
    for (size_t t = 1; t < event_histories->len; t++) {
        const PmEventHistory *event_history = event_histories->pdata[t];
        const PmEventBudget *event = pm_time_budget_event(budget, event_history->name);
        double own = pm_series_context_spent(context, level_of(event_history, after) -
                                                          level_of(event_history, before));
        if (event && own >= 0.1 * rise)
            rises[event - budget->events] = fmin(own, event->left);
    }
    double explained = pm_time_budget_sum(budget, rises);
    for (size_t e = 0; explained > rise && e < budget->n_events; e++)
        rises[e] *= rise / explained;
    size_t first_slow = pm_segmentation_segment(total, total->verdict.first_culprit)->first;
    PmFinding *finding = pm_finding_new(
        budget, explained > 0 ? budget->events[pm_time_budget_largest(budget, rises)].name : NULL,
        "Look at what changed with that run, in the code and on the machine. To catch the next one, run "
        "regress in CI.",
        "diff --before %s --after %s%s",
        pm_run_condition(context->all->study->given, pm_segmentation_run(total, first_slow - 1)),
        pm_run_condition(context->all->study->given, budget->run), budget->n_events ? " --top 5" : "");
    g_autoptr(GArray) differences = pm_segmentation_differences(total, total->verdict.first_culprit);
    g_autofree char *changed = pm_differences_text(differences);
    const char *subject = pm_study_subject(context->all->study);
    pm_finding_explain(finding, "%s %s by %s, from %s to %s, starting with %s%s.",
                       g_str_has_prefix(subject, "the ") ? pm_phrase("T%s", subject + 1) : subject,
                       after->mean > total->verdict.best ? "rose" : "fell",
                       pm_percent(fabs(after->mean / total->verdict.best - 1)),
                       pm_amount(total->metric, total->verdict.best), pm_amount(total->metric, after->mean),
                       pm_segmentation_run(total, first_slow)->name,
                       changed ? pm_phrase(" (%s)", changed) : "");
    if (explained > 0) {
        pm_finding_explain(finding, " The rise is in ");
        pm_finding_charge_and_list(budget, finding, rises);
        pm_finding_explain(finding, ".");
    } else {
        pm_finding_charge(budget, finding, NULL, rise);
    }
}

void pm_rule_noise(const PmSeriesContext *context)
{
    const PmMetric *measure = &context->all->study->measure;
    if (context->history)
        return;
    const PmPoint *worst = NULL;
    double spread = NOISY;
    for (size_t p = 0; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        if (point->value.size >= FEWEST_REPEATS && point->value.deviation / point->value.mean >= spread) {
            worst = point;
            spread = point->value.deviation / point->value.mean;
        }
    }
    if (!worst)
        return;
    double least = INFINITY, most = 0;
    for (size_t r = 0; r < worst->repeats->len; r++) {
        least = fmin(least, ((PmRunSummary *)worst->repeats->pdata[r])->value);
        most = fmax(most, ((PmRunSummary *)worst->repeats->pdata[r])->value);
    }
    PmTimeBudget *budget = context->budget;
    PmFinding *finding =
        pm_finding_new(budget, NULL,
                       "Do not trust differences smaller than this. Pin the ranks, ask for whole "
                       "nodes, and make more repeats.",
                       context->baseline         ? "speedup"
                       : budget->run->from_table ? "regress --show levels --confirm 2"
                                                 : "info");
    finding->severity = spread >= VERY_NOISY ? PM_WARNING : PM_NOTE;
    pm_finding_explain(finding, "The %zu repeats%s %s from %s to %s, with a standard deviation of %s.",
                       worst->time.size,
                       context->baseline ? pm_phrase(" at %s", pm_series_context_count(context, worst)) : "",
                       measure->direction == PM_HIGHER_IS_BETTER ? "range" : "take",
                       pm_amount(measure, least), pm_amount(measure, most), pm_percent(spread));
}
