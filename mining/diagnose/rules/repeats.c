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

static double level_of(const PmTrack *track, const PmStep *step)
{
    return gsl_stats_mean(track->values + step->first, 1, step->count);
}

void pm_rule_regression(const PmCase *subject)
{
    if (!subject->history)
        return;
    PmLedger *ledger = subject->ledger;
    const PmCourse *total = subject->history->courses->pdata[0];
    size_t best = 0;
    for (size_t level = 1; level < total->steps->len; level++)
        if (pm_course_step(total, level)->mean <= (1 + PM_NOTE_SHARE / 2) * pm_course_step(total, best)->mean)
            best = level;
    const PmStep *before = pm_course_step(total, best), *after = pm_course_step(total, total->steps->len - 1);
    double rise = after->mean - before->mean;
    if (rise < PM_NOTE_SHARE * after->mean)
        return;
    g_autofree double *rises = g_new0(double, ledger->n_accounts + 1);
    const GPtrArray *tracks = total->timeline->tracks;
    for (size_t t = 1; t < tracks->len; t++) {
        const PmTrack *track = tracks->pdata[t];
        const PmAccount *account = pm_ledger_account(ledger, track->name);
        double own = level_of(track, after) - level_of(track, before);
        if (account && own >= 0.1 * rise)
            rises[account - ledger->accounts] = fmin(own, account->left);
    }
    double explained = pm_ledger_sum(ledger, rises);
    for (size_t e = 0; explained > rise && e < ledger->n_accounts; e++)
        rises[e] *= rise / explained;
    size_t first_slow = pm_course_step(total, best + 1)->first;
    PmFinding *finding = pm_find(
        ledger, explained > 0 ? ledger->accounts[pm_ledger_largest(ledger, rises)].name : NULL,
        "Look at what changed with that run, in the code and on the machine. To catch the next one, run "
        "regress in CI.",
        "diff --before %s --after %s%s",
        pm_run_condition(subject->all->runs, pm_course_run(total, first_slow - 1)),
        pm_run_condition(subject->all->runs, ledger->run), ledger->n_accounts ? " --top 5" : "");
    g_autoptr(GArray) differences = pm_course_differences(total, best + 1);
    g_autofree char *changed = pm_differences_text(differences);
    pm_say(finding, "The run time rose by %s, from %s to %s, starting with %s%s.",
           pm_percent(rise / before->mean), pm_amount(ledger, before->mean), pm_amount(ledger, after->mean),
           pm_course_run(total, first_slow)->name, changed ? pm_phrase(" (%s)", changed) : "");
    if (explained > 0) {
        pm_say(finding, " The rise is in ");
        pm_claim_and_list(ledger, finding, rises);
        pm_say(finding, ".");
    } else {
        pm_claim(ledger, finding, NULL, rise);
    }
}

void pm_rule_noise(const PmCase *subject)
{
    const PmCases *all = subject->all;
    if (subject->history || (all->mixed.differences && all->keys != all->mixed.keys))
        return;
    const PmPoint *worst = NULL;
    double spread = NOISY;
    for (size_t p = 0; p < subject->series->points->len; p++) {
        const PmPoint *point = pm_case_point(subject, p);
        if (point->time.size >= FEWEST_REPEATS && point->time.deviation / point->time.mean >= spread) {
            worst = point;
            spread = point->time.deviation / point->time.mean;
        }
    }
    if (!worst)
        return;
    double least = INFINITY, most = 0;
    for (size_t r = 0; r < worst->runs->len; r++) {
        least = fmin(least, ((PmRun *)worst->runs->pdata[r])->time);
        most = fmax(most, ((PmRun *)worst->runs->pdata[r])->time);
    }
    PmLedger *ledger = subject->ledger;
    PmFinding *finding = pm_find(ledger, NULL,
                                 "Do not trust differences smaller than this. Pin the ranks, ask for whole "
                                 "nodes, and make more repeats.",
                                 subject->baseline         ? "speedup"
                                 : ledger->run->from_table ? "regress --show levels --confirm 2"
                                                           : "info");
    finding->severity = spread >= VERY_NOISY ? PM_WARNING : PM_NOTE;
    pm_say(finding, "The %zu repeats%s take from %s to %s, with a standard deviation of %s.",
           worst->time.size,
           subject->baseline ? pm_phrase(" at %s", pm_case_count(subject, worst->count)) : "",
           pm_amount(ledger, least), pm_amount(ledger, most), pm_percent(spread));
}
