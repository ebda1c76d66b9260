/* Traces lost time back to the uneven work that causes it. */
#include <math.h>

#include "mining/diagnose/context/scene.h"
#include "mining/diagnose/context/wording.h"
#include "stats/threads/wait_causes.h"

enum {
    MOST_SUSPECTS = 16,
    MOST_APART = 4, /* findings of one rule; further events share one, unless they are worth a warning */
};

#define LEAST_DELAY 0.003 /* of the run, for an event to be part of a finding */

typedef struct {
    PmScene *scene;
    double *uneven; /* by account: how much of its maximum less its mean has caused no delay yet */
} Tracing;

static bool is_wait(const PmAccount *account)
{
    return account->use == PM_USE_MPI || account->use == PM_USE_THREAD_WAIT ||
           account->use == PM_USE_SHUTDOWN;
}

static void add_delay(const Tracing *tracing, PmDelay delay)
{
    delay.amount = fmin(delay.amount, tracing->uneven[delay.work]);
    if (!(delay.amount > 0))
        return;
    tracing->uneven[delay.work] -= delay.amount;
    g_array_append_val(tracing->scene->delays, delay);
}

static bool trace_correlations(const Tracing *tracing, GError **error)
{
    const PmScene *scene = tracing->scene;
    g_autoptr(GArray) causes = pm_wait_causes(scene->view, scene->roles, error);
    for (size_t i = 0; causes && i < causes->len; i++) {
        const PmWaitCause *cause = &g_array_index(causes, PmWaitCause, i);
        if (scene->weights[cause->work_role] > 0 && is_wait(&scene->ledger->accounts[cause->wait]))
            add_delay(tracing,
                      (PmDelay){cause->work, cause->wait, cause->work_role, cause->role != cause->work_role,
                                cause->seconds * scene->weights[cause->role]});
    }
    return causes != NULL;
}

static double *row_of(const PmScene *scene, size_t thread)
{
    g_autofree bool *chosen = g_new0(bool, scene->trial->threads->len);
    chosen[thread] = true;
    return pm_scene_means(scene, chosen);
}

/* Start-up and shutdown come first, then work, then waiting. */
static double in_round(const Tracing *tracing, size_t account, int round, double ahead)
{
    PmUse use = tracing->scene->ledger->accounts[account].use;
    if (use == PM_USE_WORK)
        return round == 1 ? fmin(ahead, tracing->uneven[account]) : 0;
    return round == (use >= PM_USE_STARTUP ? 0 : 2) ? ahead : 0;
}

/* What the slowest thread takes longer than the mean one goes to the accounts in which it is most ahead. */
static void trace_slowest_thread(const Tracing *tracing)
{
    const PmScene *scene = tracing->scene;
    PmLedger *ledger = scene->ledger;
    PmRowRange share = scene->trial->share;
    double *own = g_new(double, share.count + 1);
    for (size_t t = 0; t < share.count; t++)
        own[t] = scene->view->thread_times[t];
    g_autofree double *times = pm_row_range_join(share, own, sizeof *own);
    size_t slowest = SIZE_MAX;
    for (size_t t = 0; t < share.total; t++)
        if (pm_scene_counts(scene, t) && (slowest == SIZE_MAX || times[t] > times[slowest]))
            slowest = t;
    g_autofree double *ahead = row_of(scene, slowest), *turn = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        ahead[e] -= ledger->accounts[e].mean;
    double rest = pm_ledger_sum(ledger, ahead);
    for (int round = 0; round < 3; round++) {
        for (size_t e = 0; e < ledger->n_accounts; e++)
            turn[e] = in_round(tracing, e, round, ahead[e]);
        while (rest > 0) {
            size_t e = pm_ledger_largest(ledger, turn);
            if (turn[e] <= 1e-4 * ledger->time)
                break;
            double part = fmin(turn[e], rest);
            turn[e] = 0;
            rest -= part;
            ledger->accounts[e].left += part;
            add_delay(tracing, (PmDelay){e, e, scene->roles->labels[slowest], false, part});
        }
    }
}

/* Pairs the largest excess of work with the largest room in a wait, until either runs out. */
static void match(const Tracing *tracing, uint32_t role, double *excess, double *room)
{
    const PmLedger *ledger = tracing->scene->ledger;
    for (size_t step = 0; step < MOST_SUSPECTS; step++) {
        size_t work = pm_ledger_largest(ledger, excess), wait = pm_ledger_largest(ledger, room);
        double amount = fmin(excess[work], room[wait]);
        if (!(amount > 0))
            return;
        add_delay(tracing, (PmDelay){work, wait, role, false, amount});
        excess[work] -= amount;
        room[wait] -= amount;
    }
}

/* Where no correlation shows, the busiest thread still tells: it waits less by what it works more. */
static void trace_busiest_thread(const Tracing *tracing, uint32_t role)
{
    const PmScene *scene = tracing->scene;
    const PmLedger *ledger = scene->ledger;
    size_t busiest = SIZE_MAX;
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        if (scene->roles->labels[t] == role && (busiest == SIZE_MAX || scene->work[t] > scene->work[busiest]))
            busiest = t;
    g_autofree double *excess = row_of(scene, busiest), *room = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        double more = (excess[e] - pm_scene_role(scene, role)[e].mean) * scene->weights[role];
        excess[e] = ledger->accounts[e].use == PM_USE_WORK ? more : 0;
        room[e] = is_wait(&ledger->accounts[e]) ? -more : 0;
    }
    for (size_t i = 0; i < scene->delays->len; i++) {
        PmDelay delay = g_array_index(scene->delays, PmDelay, i);
        if (delay.role == role && !delay.between_roles) {
            excess[delay.work] -= delay.amount;
            room[delay.wait] -= delay.amount;
        }
    }
    match(tracing, role, excess, room);
}

/* Statistics do not tell which rank waits, only that there is enough waiting. */
static void trace_statistics(const Tracing *tracing)
{
    const PmScene *scene = tracing->scene;
    size_t count = scene->ledger->n_accounts;
    g_autofree double *excess = g_new0(double, count + 1), *room = g_new0(double, count + 1);
    for (size_t e = 0; e < count; e++) {
        const PmAccount *account = &scene->ledger->accounts[e];
        excess[e] = tracing->uneven[e];
        room[e] = is_wait(account) ? account->mean - fmax(scene->view->events[e].min, 0) : 0;
    }
    match(tracing, 0, excess, room);
}

bool pm_scene_find_delays(PmScene *scene, GError **error)
{
    g_autofree double *uneven = g_new0(double, scene->ledger->n_accounts + 1);
    for (size_t e = 0; e < scene->ledger->n_accounts; e++) {
        const PmAccount *account = &scene->ledger->accounts[e];
        uneven[e] = account->use == PM_USE_WORK ? fmax(account->max - account->mean, 0) : 0;
    }
    Tracing tracing = {scene, uneven};
    if (!scene->roles) {
        trace_statistics(&tracing);
        return true;
    }
    if (!trace_correlations(&tracing, error))
        return false;
    trace_slowest_thread(&tracing);
    for (uint32_t role = 0; role < scene->roles->count; role++)
        if (scene->weights[role] > 0 && scene->roles->sizes[role] > 1)
            trace_busiest_thread(&tracing, role);
    return true;
}

double *pm_scene_delays(const PmScene *scene)
{
    double *amounts = g_new0(double, scene->ledger->n_accounts + 1);
    for (size_t i = 0; i < scene->delays->len; i++) {
        PmDelay delay = g_array_index(scene->delays, PmDelay, i);
        amounts[delay.work] += delay.amount;
    }
    return amounts;
}

void pm_claim_delays(PmScene *scene, PmFinding *finding, const bool *marked)
{
    PmLedger *ledger = scene->ledger;
    g_autofree double *waits = g_new0(double, ledger->n_accounts + 1);
    double later = 0;
    for (size_t i = 0; i < scene->delays->len; i++) {
        PmDelay *delay = &g_array_index(scene->delays, PmDelay, i);
        if (!(marked ? marked[delay->work] : delay->between_roles))
            continue;
        if (delay->wait == delay->work)
            later += pm_claim(ledger, finding, &ledger->accounts[delay->work], delay->amount);
        else
            waits[delay->wait] = fmin(waits[delay->wait] + delay->amount, ledger->accounts[delay->wait].left);
        delay->amount = 0;
    }
    double waited = pm_ledger_sum(ledger, waits);
    if (waited > 0.05 * later) {
        pm_say(finding, marked ? " The others %swait in " : " The less busy ranks %swait in ",
               scene->roles ? "" : "probably ");
        pm_claim_and_list(ledger, finding, waits);
        pm_say(finding, ".");
    }
    if (later > 0.05 * waited)
        pm_say(finding, " It keeps the slowest thread running %s longer than the mean one.",
               pm_amount(ledger, later));
}

/* How much of an account's delays a finding would get now. */
static double claimable(const PmScene *scene, size_t work)
{
    const PmLedger *ledger = scene->ledger;
    g_autofree double *waits = g_new0(double, ledger->n_accounts + 1);
    for (size_t i = 0; i < scene->delays->len; i++) {
        PmDelay delay = g_array_index(scene->delays, PmDelay, i);
        if (delay.work == work)
            waits[delay.wait] = fmin(waits[delay.wait] + delay.amount, ledger->accounts[delay.wait].left);
    }
    return fmin(pm_ledger_sum(ledger, waits), ledger->unclaimed);
}

static void show_also(const PmLedger *ledger, PmFinding *finding, const char *event)
{
    g_autofree char *command = finding->command;
    finding->command = g_strjoin(" ", command, pm_events_option(ledger, event), NULL);
}

void pm_report_delays(PmScene *scene, bool (*fits)(const PmScene *scene, size_t account),
                      PmFinding *(*describe)(const PmScene *scene, size_t account))
{
    const PmLedger *ledger = scene->ledger;
    g_autofree double *amounts = pm_scene_delays(scene);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        amounts[e] = amounts[e] >= LEAST_DELAY * ledger->time && fits(scene, e) ? amounts[e] : 0;
    double least = PM_NOTE_SHARE * ledger->time;
    for (size_t made = 0; pm_ledger_sum(ledger, amounts) >= least; made++) {
        size_t lead = pm_ledger_largest(ledger, amounts);
        bool pooled = amounts[lead] < (made < MOST_APART ? PM_NOTE_SHARE : PM_WARNING_SHARE) * ledger->time;
        PmFinding *finding = describe(scene, lead);
        g_autofree bool *marked = g_new0(bool, ledger->n_accounts + 1);
        g_autoptr(GPtrArray) others = g_ptr_array_new();
        marked[lead] = true;
        amounts[lead] = 0;
        while (pooled && pm_ledger_sum(ledger, amounts) > 0) {
            size_t e = pm_ledger_largest(ledger, amounts);
            amounts[e] = 0;
            marked[e] = true;
            g_ptr_array_add(others, (void *)pm_short(ledger->accounts[e].name));
            show_also(ledger, finding, ledger->accounts[e].name);
        }
        if (others->len)
            pm_say(finding, " It costs %s, and the rest comes likewise from %s.",
                   pm_amount(ledger, claimable(scene, lead)), pm_listed(others));
        pm_claim_delays(scene, finding, marked);
    }
}
