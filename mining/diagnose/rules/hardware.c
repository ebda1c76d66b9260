/* Large routines that use the processor poorly. Counters do not tell what a remedy would win. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

#define LARGE 0.1 /* of the run */

static const struct {
    const char *formula, *meaning;
    double limit;
    bool is_floor;
    bool decisive; /* an outer cache may miss nearly always and yet be asked seldom */
} SIGNS[] = {
    {"ipc", "instructions a cycle", 0.5, true, true},
    {"l1_miss_ratio", "L1 misses an access", 0.1, false, true},
    {"l1_mpki", "L1 misses in 1000 instructions", 50, false, true},
    {"l2_miss_ratio", "L2 misses an access", 0.5, false, false},
    {"l3_miss_ratio", "L3 misses an access", 0.5, false, false},
};

static void examine_account(PmLedger *ledger, size_t e, double *const *values)
{
    const PmAccount *account = &ledger->accounts[e];
    PmFinding *finding = NULL;
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++) {
        double value = values[s] ? values[s][e] : NAN;
        if (!(value > 0) || (SIGNS[s].is_floor ? value >= SIGNS[s].limit : value <= SIGNS[s].limit))
            continue;
        if (finding) {
            pm_say(finding, ", and ");
        } else {
            finding =
                pm_find(ledger, account->name,
                        "It probably waits for memory. Walk arrays in the order they are stored, block "
                        "loops to fit the cache, and check that the compiler vectorises them.",
                        "profile --metric %s %s", SIGNS[s].formula, pm_events_option(ledger, account->name));
            pm_say(finding, "%s takes %s of the run, with ", pm_short(account->name),
                   pm_percent(account->mean / ledger->time));
        }
        pm_say(finding, "%s %s (%s %g is poor)", pm_figure(value), SIGNS[s].meaning,
               SIGNS[s].is_floor ? "under" : "over", SIGNS[s].limit);
        if (SIGNS[s].decisive && account->mean >= PM_CRITICAL_SHARE * ledger->time)
            finding->severity = PM_WARNING;
    }
    if (finding)
        pm_say(finding, ".");
}

void pm_rule_hardware(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    if (pm_is_short_run(ledger))
        return;
    double *values[G_N_ELEMENTS(SIGNS)];
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++)
        values[s] = pm_scene_metric(scene, SIGNS[s].formula);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        if (account->use == PM_USE_WORK && !account->is_io && !account->named_like_io &&
            account->mean >= LARGE * ledger->time)
            examine_account(ledger, e, values);
    }
    for (size_t s = 0; s < G_N_ELEMENTS(SIGNS); s++)
        g_free(values[s]);
}
