/* Messages that come late, or that are too many and too small. */
#include <math.h>

#include "core/base/text.h"
#include "mining/diagnose/rules/rules.h"

#define SMALL_BYTES 1024.0
#define MANY 10000.0  /* messages of a rank */
#define LATENCY 10e-6 /* the most seconds of a call that are put down to the call itself */

void pm_rule_late_sender(PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    const char *metric =
        pm_trial_find_metric(scene->trial, "late_sender", NULL) ? "late_sender" : "mpi_latesender";
    g_autofree double *late = pm_ledger_in_seconds(ledger) ? pm_scene_metric(scene, metric) : NULL;
    if (!late)
        return;
    double total = 0;
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        total += fmax(late[e], 0);
        /* Uneven work is what makes a sender late, so what that has claimed is part of this. */
        late[e] = account->use == PM_USE_MPI ? fmax(late[e] - fmax(account->mean - account->left, 0), 0) : 0;
    }
    if (pm_ledger_sum(ledger, late) < PM_NOTE_SHARE * ledger->time)
        return;
    PmFinding *finding =
        pm_find(ledger, ledger->accounts[pm_ledger_largest(ledger, late)].name,
                "Send as soon as the data are ready, and compute on something else before waiting for them. "
                "A faster network will not help.",
                "profile --metric %s --top 5", metric);
    pm_say(finding,
           "A rank waits %s for messages that have not been sent yet. What no uneven routine explains is in ",
           pm_amount(ledger, total));
    pm_claim_and_list(ledger, finding, late);
    pm_say(finding, ".");
}

typedef struct {
    const char *counter, *senders, *companions, *what, *advice;
} Traffic;

static const Traffic TRAFFIC[] = {
    {"Message size sent to all nodes",
     "mpi_send|mpi_isend|mpi_ssend|mpi_issend|mpi_bsend|mpi_rsend|mpi_sendrecv",
     "mpi_recv|mpi_irecv|mpi_wait|mpi_waitall|mpi_waitany|mpi_waitsome", "messages",
     "Pack the messages for one neighbour into one, or exchange wider halos less often."},
    {"Message size for all-reduce", "mpi_allreduce", "", "reductions",
     "Combine several reductions into one call, or reduce less often."},
    {"Message size for broadcast", "mpi_bcast", "", "broadcasts", "Pack the values into one broadcast."},
};

static bool is_one_of(const PmAccount *account, const char *routines)
{
    return account->use == PM_USE_MPI && *routines &&
           pm_word_index(account->routine + (*account->routine == 'p'), routines) >= 0;
}

static void examine_traffic(PmScene *scene, const Traffic *traffic, const double *bytes_sent)
{
    PmLedger *ledger = scene->ledger;
    g_autofree double *costs = g_new0(double, ledger->n_accounts + 1),
                      *sent = g_new0(double, ledger->n_accounts + 1);
    double bytes = 0;
    bool sized = false;
    for (size_t e = 0; e < ledger->n_accounts; e++) {
        const PmAccount *account = &ledger->accounts[e];
        bool sends = is_one_of(account, traffic->senders);
        if (!(account->calls > 0) || !(sends || is_one_of(account, traffic->companions)))
            continue;
        sent[e] = sends ? account->calls : 0;
        const PmCounterSum *own =
            pm_counter_sums_find(scene->counters, pm_phrase("Message size for %s", pm_short(account->name)));
        if (sends && (own || bytes_sent))
            bytes += own ? account->calls * own->samples.total / own->samples.count : bytes_sent[e];
        sized |= sends && own;
        costs[e] = fmin(account->left, account->calls * LATENCY);
    }
    double calls = pm_ledger_sum(ledger, sent);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        costs[e] = fmin(costs[e], calls * LATENCY);
    const PmCounterSum *sizes = pm_counter_sums_find(scene->counters, traffic->counter);
    double size = sizes ? sizes->samples.total / sizes->samples.count : bytes > 0 ? bytes / calls : NAN;
    if (scene->roles)
        calls *= (double)scene->threads / (double)scene->trial->ranks;
    if (calls < MANY || size >= SMALL_BYTES ||
        pm_ledger_sum(ledger, costs) < (isnan(size) ? PM_WARNING_SHARE : PM_NOTE_SHARE) * ledger->time)
        return;
    PmFinding *finding =
        pm_find(ledger, ledger->accounts[pm_ledger_largest(ledger, sent)].name, traffic->advice, "%s",
                sizes || sized ? "counters --counter 'Message size.*'" : "profile --group MPI --top 10");
    pm_say(
        finding,
        "A rank makes %s %s, %s a second, %s. At up to %g microseconds a call, their number costs time in ",
        pm_figure(calls), traffic->what, pm_figure(calls / ledger->time),
        isnan(size) ? "whose size was not recorded" : pm_phrase("of %s on average", pm_bytes(size)),
        1e6 * LATENCY);
    pm_claim_and_list(ledger, finding, costs);
    pm_say(finding, ".");
}

void pm_rule_small_messages(PmScene *scene)
{
    g_autofree double *bytes_sent = pm_scene_metric(scene, "bytes_sent");
    for (size_t i = 0; pm_ledger_in_seconds(scene->ledger) && i < G_N_ELEMENTS(TRAFFIC); i++)
        examine_traffic(scene, &TRAFFIC[i], bytes_sent);
}
