/* Ranks that the program gives different jobs. */
#include <math.h>

#include "mining/rules/rules.h"

/* The role's outermost routine that no other role runs, or else its largest work. */
static size_t mark_of(const PmScene *scene, size_t role)
{
    const PmLedger *ledger = scene->ledger;
    g_autofree double *own = g_new0(double, ledger->n_accounts + 1),
                      *work = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        work[e] = ledger->accounts[e].use == PM_USE_WORK ? pm_scene_role(scene, role)[e].mean : 0;
        own[e] = work[e] > 0 ? fmax(scene->view->events[e].mean[PM_INCLUSIVE], ledger->accounts[e].mean) : 0;
        for (size_t other = 0; other < scene->roles->count; other++)
            if (other != role && scene->ranks[other] && pm_scene_role(scene, other)[e].max > 0)
                own[e] = 0;
    }
    return pm_ledger_largest(ledger, pm_ledger_sum(ledger, own) > 0 ? own : work);
}

void pm_rule_roles(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    if (ledger->rank_roles < 2 || pm_is_short_run(ledger))
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autofree bool *all = g_new(bool, ledger->n_accounts + 1);
    const char *event = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t role = 0; role < scene->roles->count; role++) {
        size_t ranks = scene->ranks[role];
        if (!ranks)
            continue;
        double work = 0;
        for (size_t e = 0; e < ledger->n_accounts; e++) {
            all[e] = true;
            work += ledger->accounts[e].use == PM_USE_WORK ? pm_scene_role(scene, role)[e].mean : 0;
        }
        const char *mark = ledger->accounts[mark_of(scene, role)].name;
        g_ptr_array_add(parts, (void *)pm_phrase("%zu run%s %s (%s of work%s)", ranks, ranks == 1 ? "s" : "",
                                                 pm_short(mark), pm_amount(ledger, work),
                                                 ranks == 1 ? "" : " each"));
        event = ranks < fewest ? mark : event;
        fewest = MIN(fewest, ranks);
    }
    PmFinding *finding =
        pm_find(ledger, event,
                "Compare ranks only within a role. If one role has less work and waits for the other, move "
                "ranks from it to the busier one.",
                "imbalance --show roles");
    pm_say(finding, "The ranks have %zu roles: %s.", ledger->rank_roles, pm_listed(parts));
    pm_claim_delays(scene, finding, all, true);
}

void pm_rule_role_change(const PmCase *subject)
{
    for (size_t p = 1; p < subject->series->points->len; p++) {
        const PmPoint *before = pm_case_point(subject, p - 1), *after = pm_case_point(subject, p);
        const PmLedger *changed = pm_case_ledger(subject, after);
        size_t were = pm_case_ledger(subject, before)->rank_roles;
        if (!were || !changed->rank_roles || were == changed->rank_roles || before->count < 2)
            continue;
        PmFinding *finding = pm_find(
            subject->ledger, NULL,
            pm_phrase("The program divides its work differently from there on, so the curve has two parts. "
                      "To judge the second alone, use speedup --baseline %.15g.",
                      after->count),
            "efficiency");
        pm_say(finding, "The ranks have %zu role%s at %s and %zu at %s; the time goes from %s to %s.", were,
               were == 1 ? "" : "s", pm_case_count(subject, before->count), changed->rank_roles,
               pm_case_count(subject, after->count), pm_amount(changed, before->time.mean),
               pm_amount(changed, after->time.mean));
        return;
    }
}
