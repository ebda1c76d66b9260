/* Files and memory. */
#include <math.h>

#include "core/base/names.h"
#include "mining/diagnose/rules/rules.h"
#include "stats/counters/tables.h"

#define LARGE_LEAK 1e6        /* bytes of a rank */
#define SMALL_REQUEST 65536.0 /* bytes */

static double sum_column(const PmTable *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < pm_table_height(table); row++)
        sum += fmax(pm_table_number_at(table, row, column), 0);
    return sum;
}

void pm_rule_io(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    g_autofree double *costs = pm_scene_delays(scene), *own = g_new0(double, ledger->n_accounts + 1);
    g_autofree bool *marked = g_new0(bool, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        marked[e] = account->is_io;
        for (size_t i = 0; marked[e] && i < ledger->findings->len; i++)
            marked[e] = ((PmFinding *)ledger->findings->pdata[i])->event != account->name;
        own[e] = marked[e] ? fmin(account->mean, account->left) : 0;
        costs[e] = marked[e] ? costs[e] + own[e] : 0;
    }
    g_autoptr(PmTable) files = pm_io_table(scene->counters);
    double calls = sum_column(files, "calls"), bytes = sum_column(files, "bytes");
    ledger->does_io |= calls > 0;
    if (pm_ledger_sum(ledger, costs) < PM_WARNING_SHARE * ledger->time)
        return;
    const char *event = ledger->accounts[pm_ledger_largest(ledger, costs)].name;
    PmFinding *finding = pm_find(ledger, event,
                                 bytes < SMALL_REQUEST * calls
                                     ? "Buffer the data into fewer, larger requests, or use collective I/O."
                                     : "Read and write less or less often, overlap it with computing, and "
                                       "check how the files are striped.",
                                 "profile %s", pm_events_option(ledger, event));
    pm_say(finding, "I/O takes %s of the run, in ", pm_percent(pm_ledger_sum(ledger, own) / ledger->time));
    pm_claim_and_list(ledger, finding, own);
    pm_say(finding, ".%s",
           calls > 0 ? pm_phrase(" It moves %s, %s a request.", pm_bytes(bytes), pm_bytes(bytes / calls))
                     : "");
    double without_delays = finding->won;
    pm_claim_delays(scene, finding, marked);
    if (finding->won > without_delays)
        pm_say(finding, " In all that is %s, or %s of the run.", pm_amount(ledger, finding->won),
               pm_percent(finding->won / ledger->time));
}

static bool is_found_serial(const PmLedger *ledger, const PmAccount *account)
{
    for (size_t i = 0; i < ledger->findings->len; i++) {
        const PmFinding *finding = ledger->findings->pdata[i];
        if (finding->event == account->name && g_str_equal(finding->rule, "serial"))
            return true;
    }
    return false;
}

/* It comes late, so that a guess takes no seconds from what was measured. */
void pm_rule_guessed_io(const PmCase *subject)
{
    PmLedger *ledger = subject->ledger;
    g_autofree double *own = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        if (account->named_like_io && !is_found_serial(ledger, account))
            own[e] = fmin(account->mean, account->left);
    }
    double share = pm_ledger_sum(ledger, own) / ledger->time;
    if (!(share >= PM_WARNING_SHARE))
        return;
    const char *event = ledger->accounts[pm_ledger_largest(ledger, own)].name;
    PmFinding *finding = pm_find(ledger, event,
                                 "Check whether this is I/O, as with tau_exec -io. If so, read and write "
                                 "less or less often, or overlap it with computing.",
                                 "profile %s", pm_events_option(ledger, event));
    finding->ceiling = ledger->does_io ? PM_WARNING : PM_NOTE;
    pm_say(finding, "I/O may take %s of the run, in ", pm_percent(share));
    pm_claim_and_list(ledger, finding, own);
    pm_say(finding, ". That is a guess from the name%s.",
           ledger->does_io ? ", though the run does show I/O" : ", which no I/O group or counter supports");
}

void pm_rule_leak(PmScene *scene)
{
    g_autoptr(PmTable) leaks = pm_leaks_table(scene->counters);
    if (!pm_table_height(leaks))
        return;
    const char *path = pm_table_text_at(leaks, 0, "path");
    double bytes = sum_column(leaks, "bytes");
    PmFinding *finding =
        pm_find(scene->ledger, *path ? pm_name_leaf(path) : NULL,
                "Free these blocks. A leak in the time loop grows until a long run is out of memory.",
                "counters --show leaks");
    finding->severity = bytes >= LARGE_LEAK * (double)scene->trial->ranks ? PM_WARNING : PM_NOTE;
    pm_say(finding, "%s in %.0f blocks are never freed", pm_bytes(bytes), sum_column(leaks, "blocks"));
    if (*path)
        pm_say(finding, "; %s of that is allocated in %s", pm_bytes(pm_table_number_at(leaks, 0, "bytes")),
               pm_short(finding->event));
    pm_say(finding, ".");
}
