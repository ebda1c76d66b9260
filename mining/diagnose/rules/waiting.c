/* Time in the runtime that no rule has traced to a cause. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

/* Parts of the run. */
#define MUCH_WAITING 0.15
#define RISEN 0.1

void pm_rule_startup(const PmCase *subject)
{
    PmLedger *ledger = subject->ledger;
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        PmAccount *account = &ledger->accounts[e];
        if (account->use < PM_USE_STARTUP ||
            account->left <
                (account->left < account->mean / 2 ? PM_WARNING_SHARE : PM_NOTE_SHARE) * ledger->time)
            continue;
        const PmAccount *before =
            subject->baseline ? pm_ledger_account(subject->baseline, account->name) : NULL;
        PmFinding *finding =
            pm_find(ledger, account->name,
                    account->use == PM_USE_STARTUP
                        ? "This is paid once, so it matters only if real runs are this short. To judge the "
                          "rest, add --exclude 'MPI_Init.*|MPI_Finalize'."
                        : "This is paid once, and includes waiting for the last rank and perhaps writing the "
                          "profile. To judge the rest, add --exclude 'MPI_Init.*|MPI_Finalize'.",
                    "%s %s", before ? "breakdown" : "profile", pm_events_option(ledger, account->name));
        pm_say(finding, "%s takes %s on the mean thread%s", pm_short(account->name),
               pm_amount(ledger, account->mean),
               account->max > 1.1 * account->mean
                   ? pm_phrase(" and up to %s", pm_amount(ledger, account->max))
                   : "");
        if (before)
            pm_say(finding, ", against %s at %s", pm_amount(ledger, before->mean),
                   pm_case_count(subject, subject->series->baseline->count));
        pm_say(finding, ".%s",
               account->left < 0.9 * account->mean ? " Other findings explain part of that." : "");
        pm_claim(ledger, finding, account, account->left);
    }
}

static void report(const PmCase *subject, PmUse use, const char *what, const char *advice)
{
    PmLedger *ledger = subject->ledger;
    const PmLedger *baseline = subject->baseline && subject->baseline->n_accounts ? subject->baseline : NULL;
    g_autofree double *left = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        left[e] = ledger->accounts[e].use == use ? ledger->accounts[e].left : 0;
    double open = pm_ledger_sum(ledger, left) / ledger->time,
           share = fmax(pm_ledger_total(ledger, use) / ledger->time, open);
    double before = baseline ? pm_ledger_total(baseline, use) / baseline->time : NAN;
    bool risen = share - before >= RISEN && open >= PM_NOTE_SHARE;
    if (!risen && open < MUCH_WAITING)
        return;
    const char *event = ledger->accounts[pm_ledger_largest(ledger, left)].name;
    PmFinding *finding =
        pm_find(ledger, event, advice, "%s %s", risen ? "efficiency --show events" : "profile",
                use == PM_USE_MPI ? "--group MPI --top 5" : pm_events_option(ledger, event));
    if (risen)
        pm_say(finding, "%s rises from %s of the run at %s to %s at %s.", what, pm_percent(before),
               pm_case_count(subject, subject->series->baseline->count), pm_percent(share),
               pm_case_count(subject, pm_case_last(subject)->count));
    else
        pm_say(finding, "%s takes %s of the run.", what, pm_percent(share));
    pm_say(finding, open < 0.95 * share ? " What other findings do not explain is in " : " It is spent in ");
    pm_claim_and_list(ledger, finding, left);
    pm_say(finding, ".");
}

void pm_rule_communication(const PmCase *subject)
{
    const char *general =
        "Overlap messages with computing, synchronise less often, or give each rank more work. "
        "Imbalance that moves from step to step looks the same in a profile; a trace tells them apart.";
    report(subject, PM_USE_MPI, "MPI, without start-up and shutdown,",
           subject->ledger->rank_roles > 1 && !pm_is_short_run(subject->ledger)
               ? pm_phrase("The roles may wait here for one another's results, so first try other numbers of "
                           "ranks in each, if the program lets you. %s",
                           general)
               : general);
}

void pm_rule_thread_waits(const PmCase *subject)
{
    report(subject, PM_USE_THREAD_WAIT, "Waiting for other threads",
           "Use fewer, larger parallel regions, drop needless barriers and locks, and try a dynamic "
           "schedule. Check that each thread is pinned to a core of its own.");
}
