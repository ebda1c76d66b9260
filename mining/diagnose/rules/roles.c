/* Ranks that the program gives different jobs. */
#include <math.h>

#include "core/base/rounding.h"
#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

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

/* By role: a thread's mean work. */
static double *work_by_role(const PmScene *scene)
{
    double *work = g_new0(double, scene->roles->count);
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        work[scene->roles->labels[t]] +=
            scene->work[t] / (double)scene->roles->sizes[scene->roles->labels[t]];
    return work;
}

/* The work of a rank of the role, if it were divided among that many. */
static double load_of(const PmScene *scene, const double *work, const size_t *ranks, size_t role)
{
    return ranks[role] ? work[role] * (double)scene->ranks[role] / (double)ranks[role] : 0;
}

static size_t busiest_role(const PmScene *scene, const double *work, const size_t *ranks)
{
    size_t busiest = 0;
    for (size_t role = 1; role < scene->roles->count; role++)
        if (pm_exceeds(load_of(scene, work, ranks, role), load_of(scene, work, ranks, busiest)))
            busiest = role;
    return busiest;
}

/* By role: the ranks that leave the busiest role least work. Each keeps one. */
static size_t *best_division(const PmScene *scene, const double *work)
{
    size_t *ranks = g_new0(size_t, scene->roles->count), spare = 0;
    for (size_t role = 0; role < scene->roles->count; role++) {
        ranks[role] = MIN(scene->ranks[role], 1);
        spare += scene->ranks[role] - ranks[role];
    }
    while (spare--)
        ranks[busiest_role(scene, work, ranks)]++;
    return ranks;
}

/* By account: what the other roles wait longer than the busiest, scaled down to a sum of `most`. */
static double *longer_waits(const PmScene *scene, size_t busiest, double most)
{
    const PmLedger *ledger = scene->ledger;
    double *waits = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        for (size_t role = 0; ledger->accounts[e].use == PM_USE_MPI && role < scene->roles->count; role++) {
            double longer = pm_scene_role(scene, role)[e].mean - pm_scene_role(scene, busiest)[e].mean;
            waits[e] += scene->ranks[role] ? scene->weights[role] * fmax(longer, 0) : 0;
        }
        waits[e] = fmin(waits[e], ledger->accounts[e].left);
    }
    double sum = pm_ledger_sum(ledger, waits);
    for (size_t e = 0; sum > most && e < ledger->n_accounts; e++)
        waits[e] *= most / sum;
    return waits;
}

/* Roles that exchange results all wait, in different calls, so their delays may show little of what another
 * division of the ranks would win. */
static void propose_division(const PmScene *scene, PmFinding *finding, const double *work)
{
    PmLedger *ledger = scene->ledger;
    g_autofree size_t *ranks = best_division(scene, work);
    size_t busiest = busiest_role(scene, work, scene->ranks);
    double load = load_of(scene, work, ranks, busiest_role(scene, work, ranks)), gain = work[busiest] - load;
    if (gain < PM_NOTE_SHARE * ledger->time)
        return;
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    for (size_t role = 0; role < scene->roles->count; role++)
        if (scene->ranks[role])
            g_ptr_array_add(counts, (void *)pm_phrase("%zu", ranks[role]));
    pm_say(finding, " With %s ranks, the busiest role would have %s of work each, %s less.",
           pm_listed(counts), pm_amount(ledger, load), pm_amount(ledger, gain));
    finding->advice =
        "Move ranks to the busier role, if the program lets you choose and the roles work side by "
        "side. Start from those numbers, and measure again.";
    g_autofree double *waits = longer_waits(scene, busiest, fmax(gain - finding->won, 0));
    for (size_t e = 0; e < ledger->n_accounts; e++)
        pm_claim(ledger, finding, &ledger->accounts[e], waits[e]);
}

void pm_rule_roles(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    if (ledger->rank_roles < 2 || pm_is_short_run(ledger))
        return;
    g_autofree double *work = work_by_role(scene);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    size_t smallest = SIZE_MAX;
    for (size_t role = 0; role < scene->roles->count; role++) {
        size_t ranks = scene->ranks[role];
        if (!ranks)
            continue;
        const char *mark = ledger->accounts[mark_of(scene, role)].name;
        g_ptr_array_add(parts, (void *)pm_phrase("%zu run%s %s (%s of work%s)", ranks, ranks == 1 ? "s" : "",
                                                 pm_short(mark), pm_amount(ledger, work[role]),
                                                 ranks == 1 ? "" : " each"));
        if (smallest == SIZE_MAX || ranks < scene->ranks[smallest] ||
            (ranks == scene->ranks[smallest] && pm_exceeds(work[role], work[smallest])))
            smallest = role;
    }
    PmFinding *finding =
        pm_find(ledger, ledger->accounts[mark_of(scene, smallest)].name,
                "Compare ranks only within a role. If one role has less work and waits for the other, move "
                "ranks or work until they are even.",
                "imbalance --show roles");
    pm_say(finding, "The ranks have %zu roles: %s.", ledger->rank_roles, pm_listed(parts));
    pm_claim_delays(scene, finding, NULL);
    propose_division(scene, finding, work);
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
               pm_plural(were), pm_case_count(subject, before->count), changed->rank_roles,
               pm_case_count(subject, after->count), pm_amount(changed, before->time.mean),
               pm_amount(changed, after->time.mean));
        return;
    }
}
