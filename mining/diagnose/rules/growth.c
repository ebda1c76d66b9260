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

static double mean_in(const PmLedger *ledger, const PmAccount *account)
{
    const PmAccount *same = pm_ledger_account(ledger, account->name);
    return same ? same->mean : 0;
}

static Trend trend_of(const PmCase *subject, const PmAccount *account)
{
    double first = mean_in(subject->baseline, account), least = first;
    if (first * pm_case_ideal(subject, pm_case_last(subject)) >= POOR * account->mean)
        return SCALES;
    for (size_t p = 1; p + 1 < subject->series->points->len; p++) {
        double mean = mean_in(pm_case_ledger(subject, pm_case_point(subject, p)), account);
        least = mean > 0 && (least <= 0 || mean < least) ? mean : least;
    }
    if (subject->weak || account->mean > GROWS * least)
        return GROWTH;
    return first > 0 && account->mean >= STAYS * first ? REPLICATED : POOR_SCALING;
}

/* A smaller fault of an event is added to the finding that it has. */
static PmFinding *finding_for(PmLedger *ledger, const PmAccount *account, double loss, const char *advice)
{
    for (size_t i = 0; i < ledger->findings->len; i++) {
        PmFinding *finding = ledger->findings->pdata[i];
        if (finding->event == account->name && finding->won > loss &&
            (g_str_equal(finding->rule, "imbalance") || g_str_equal(finding->rule, "serial"))) {
            pm_say(finding, " Also, the mean of ");
            return finding;
        }
    }
    return pm_find(ledger, account->name, advice, "speedup --show events %s",
                   pm_events_option(ledger, account->name));
}

static void report(const PmCase *subject, Trend trend, const char *verb, const char *advice)
{
    PmLedger *ledger = subject->ledger;
    if (!subject->baseline || !subject->baseline->n_accounts)
        return;
    const PmPoint *first = subject->series->baseline, *last = pm_case_last(subject);
    double ideal = pm_case_ideal(subject, last), least = PM_NOTE_SHARE * ledger->time;
    g_autofree double *losses = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        if (account->use == PM_USE_WORK && account->left >= least && trend_of(subject, account) == trend)
            losses[e] = fmin(account->left, account->mean) - ideal * mean_in(subject->baseline, account);
    }
    PmFinding *finding = NULL;
    for (size_t e, made = 0; losses[e = pm_ledger_largest(ledger, losses)] >= least; losses[e] = 0, made++) {
        PmAccount *account = &ledger->accounts[e];
        double before = mean_in(subject->baseline, account);
        if (made < MOST_FINDINGS) {
            finding = finding_for(ledger, account, losses[e], advice);
            pm_say(finding, "%s %s: %s at %s and %s at %s, where %s would be ideal.", pm_short(account->name),
                   verb, pm_amount(ledger, before), pm_case_count(subject, first->count),
                   pm_amount(ledger, account->mean), pm_case_count(subject, last->count),
                   pm_amount(ledger, ideal * before));
        } else {
            pm_say(finding, " %s loses %s likewise.", pm_short(account->name), pm_amount(ledger, losses[e]));
        }
        pm_claim(ledger, finding, account, losses[e]);
    }
}

void pm_rule_growth(const PmCase *subject)
{
    report(subject, GROWTH, "grows with the count",
           subject->weak ? "Look for loops or tables over all ranks. If it grows only until a node is full, "
                           "the cores compete for memory bandwidth."
                         : "Look for loops, searches or tables over all ranks, and use a reduction or only "
                           "the neighbours instead. It will get worse with every core that is added.");
}

void pm_rule_replicated(const PmCase *subject)
{
    report(subject, REPLICATED, "does not get shorter",
           "Every core seems to do all of this work, so it is a serial section. Divide it among them, or do "
           "it once and store the result.");
}

void pm_rule_poor_scaling(const PmCase *subject)
{
    report(subject, POOR_SCALING, "shrinks too slowly",
           "Look for work that is repeated on every core, such as halo cells and set-up, and for cores that "
           "compete for memory bandwidth.");
}
