/* Whether a study is one of weak scaling, where the user did not say. */
#include <math.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

/* Work that stays above this part of the baseline's, over this span of counts, was probably not divided. */
#define UNDIVIDED 0.8
#define WIDE_SPAN 4

/* An event with this part of the baseline, and within this factor of ideal strong scaling, was divided. */
#define LARGE_EVENT 0.1
#define NEAR_IDEAL 1.5

static double work_of(const PmTimeBudget *budget)
{
    return budget->n_events ? pm_time_budget_total(budget, PM_CATEGORY_WORK) : budget->time;
}

static const char *why_weak(const PmSeriesContext *context, const char *by)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)context->series);
    g_auto(PmMixedSettings) mixed = pm_mixed_settings(alone, by);
    if (mixed.growth)
        return pm_intern(mixed.growth);
    const PmMetadata *metadata = context->budget->run->metadata;
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair pair = pm_metadata_at(metadata, i);
        if (pm_has_word(pair.value, "weak") && !pm_has_word(pair.value, "strong") &&
            !pm_key_is_incidental(pair.key))
            return pm_phrase("%s is '%.40s'", pair.key, pair.value);
    }
    return NULL;
}

/* Weak scaling looks like this, and so does a program that does not scale at all. */
static const char *why_undivided(const PmSeriesContext *context)
{
    if (pm_has_word(context->all->count_label, "thread|threads"))
        return NULL;
    double first = context->series->baseline->count, last = pm_series_context_last(context)->count;
    for (size_t p = 1; p < context->series->points->len; p++)
        if (work_of(pm_series_context_budget(context, pm_series_context_point(context, p))) <
            UNDIVIDED * work_of(context->baseline))
            return NULL;
    return last < WIDE_SPAN * first ? NULL
                                    : pm_phrase("The %s does not fall with the count: %s at %s, and %s at %s",
                                                context->budget->n_events ? "work of a thread" : "time",
                                                pm_amount(context->budget, work_of(context->baseline)),
                                                pm_series_context_count(context, first),
                                                pm_amount(context->budget, work_of(context->budget)),
                                                pm_series_context_count(context, last));
}

/* By its maximum, since the mean of what one rank does alone falls in a weak study too. */
static bool divides_an_event(const PmSeriesContext *context, double span)
{
    for (size_t e = 0; span > NEAR_IDEAL && e < context->baseline->n_events; e++) {
        const PmEventBudget *first = &context->baseline->events[e];
        if (first->category != PM_CATEGORY_WORK || first->mean < LARGE_EVENT * context->baseline->time)
            continue;
        const PmEventBudget *last = pm_time_budget_event(context->budget, first->name);
        if (last && last->max > 0 && last->max * span <= NEAR_IDEAL * first->max)
            return true;
    }
    return false;
}

void pm_guess_weak(PmSeriesContext *context, const char *by)
{
    double span = pm_series_context_last(context)->count / context->series->baseline->count;
    bool divided = divides_an_event(context, span);
    context->why_weak = why_weak(context, by);
    context->only_guessed = !context->why_weak;
    if (context->only_guessed && !divided)
        context->why_weak = why_undivided(context);
    /* The size may be that of a rank's own part, or of the process grid. */
    context->weak =
        context->why_weak && !divided && work_of(context->budget) * sqrt(span) > work_of(context->baseline);
}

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
