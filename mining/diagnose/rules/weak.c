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

static double work_of(const PmLedger *ledger)
{
    return ledger->n_accounts ? pm_ledger_total(ledger, PM_USE_WORK) : ledger->time;
}

static const char *why_weak(const PmCase *subject, const char *by)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)subject->series);
    g_auto(PmMixedSettings) mixed = pm_mixed_settings(alone, by);
    if (mixed.growth)
        return pm_intern(mixed.growth);
    const PmMetadata *metadata = subject->ledger->run->metadata;
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair pair = pm_metadata_at(metadata, i);
        if (pm_has_word(pair.value, "weak") && !pm_has_word(pair.value, "strong") &&
            !pm_key_is_incidental(pair.key))
            return pm_phrase("%s is '%.40s'", pair.key, pair.value);
    }
    return NULL;
}

/* Weak scaling looks like this, and so does a program that does not scale at all. */
static const char *why_undivided(const PmCase *subject)
{
    if (pm_has_word(subject->all->count_label, "thread|threads"))
        return NULL;
    double first = subject->series->baseline->count, last = pm_case_last(subject)->count;
    for (size_t p = 1; p < subject->series->points->len; p++)
        if (work_of(pm_case_ledger(subject, pm_case_point(subject, p))) <
            UNDIVIDED * work_of(subject->baseline))
            return NULL;
    return last < WIDE_SPAN * first ? NULL
                                    : pm_phrase("The %s does not fall with the count: %s at %s, and %s at %s",
                                                subject->ledger->n_accounts ? "work of a thread" : "time",
                                                pm_amount(subject->ledger, work_of(subject->baseline)),
                                                pm_case_count(subject, first),
                                                pm_amount(subject->ledger, work_of(subject->ledger)),
                                                pm_case_count(subject, last));
}

/* By its maximum, since the mean of what one rank does alone falls in a weak study too. */
static bool divides_an_event(const PmCase *subject, double span)
{
    for (size_t e = 0; span > NEAR_IDEAL && e < subject->baseline->n_accounts; e++) {
        const PmAccount *first = &subject->baseline->accounts[e];
        if (first->use != PM_USE_WORK || first->mean < LARGE_EVENT * subject->baseline->time)
            continue;
        const PmAccount *last = pm_ledger_account(subject->ledger, first->name);
        if (last && last->max > 0 && last->max * span <= NEAR_IDEAL * first->max)
            return true;
    }
    return false;
}

void pm_guess_weak(PmCase *subject, const char *by)
{
    double span = pm_case_last(subject)->count / subject->series->baseline->count;
    bool divided = divides_an_event(subject, span);
    subject->why_weak = why_weak(subject, by);
    subject->only_guessed = !subject->why_weak;
    if (subject->only_guessed && !divided)
        subject->why_weak = why_undivided(subject);
    /* The size may be that of a rank's own part, or of the process grid. */
    subject->weak =
        subject->why_weak && !divided && work_of(subject->ledger) * sqrt(span) > work_of(subject->baseline);
}

void pm_rule_weak_scaling(const PmCase *subject)
{
    if (!subject->why_weak)
        return;
    PmFinding *finding = pm_find(
        subject->ledger, NULL,
        subject->weak
            ? "If the problem grows with the count, add --weak, here and in other commands. If it does not, "
              "add --strong: more cores then hardly pay, and the losses are larger than those listed."
            : "If the problem grows with the count, add --weak.",
        "efficiency");
    finding->severity = subject->only_guessed ? PM_WARNING : PM_NOTE;
    pm_say(finding, "%s. That suggests weak scaling, %s.", subject->why_weak,
           subject->weak ? "and the study was judged as such"
                         : "but the times fall, so the study was judged as strong");
}
