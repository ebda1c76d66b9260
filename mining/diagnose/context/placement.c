/* Where slow threads lie on their hosts. A thread's place is its number among the threads of its host, which
 * under the usual ways to pin them decides its core. */
#include <gsl/gsl_sf_gamma.h>

#include "core/base/phrases.h"
#include "mining/diagnose/context/slowness.h"

enum {
    LIST_BYTES = 48
};

#define MISFITS 0.1    /* of the slow threads or of the others, whichever are fewer */
#define BY_CHANCE 0.01 /* that all hosts repeat the first one's pattern */

/* The threads of one host, or at one place. */
typedef struct {
    const char *host;
    double slow, usual, all;
} Tally;

static Tally *tally_at(GArray *tallies, size_t index)
{
    g_array_set_size(tallies, MAX(tallies->len, (unsigned)index + 1));
    return &g_array_index(tallies, Tally, index);
}

/* False if a host is unknown. */
static bool count_threads(const PmTrial *trial, PmContrast contrast, GArray *hosts, GArray *places)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1 */
    for (size_t t = 0; t < trial->threads->len; t++) {
        const char *name = pm_trial_thread(trial, t)->host;
        if (!name)
            return false;
        if (!g_hash_table_contains(numbers, name))
            g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(hosts->len + 1));
        Tally *host = tally_at(hosts, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)) - 1);
        Tally *both[] = {host, tally_at(places, (size_t)host->all)};
        for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
            *both[i] = (Tally){name, both[i]->slow + contrast.slow[t], both[i]->usual + contrast.usual[t],
                               both[i]->all + 1};
    }
    return true;
}

/* True if nearly every tally is all slow or not at all. */
static bool are_pure(const GArray *tallies)
{
    double slow = 0, usual = 0, misfits = 0;
    for (size_t i = 0; i < tallies->len; i++) {
        Tally tally = g_array_index(tallies, Tally, i);
        slow += tally.slow;
        usual += tally.usual;
        misfits += fmin(tally.slow, tally.usual);
    }
    return misfits <= MISFITS * fmin(slow, usual);
}

static const char *describe_hosts(const GArray *hosts)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double threads[2] = {0};
    for (size_t h = 0; h < hosts->len; h++) {
        Tally host = g_array_index(hosts, Tally, h);
        threads[host.slow > host.usual] += host.all;
        if (host.slow > host.usual)
            g_ptr_array_add(names, (void *)host.host);
    }
    double crowd = threads[1] / names->len, elsewhere = threads[0] / (hosts->len - names->len);
    return pm_phrase(" The slower threads are those of host%s %s%s.", names->len > 1 ? "s" : "",
                     pm_listed(names),
                     crowd > 1.2 * elsewhere ? pm_phrase(", with %s threads to a host against %s elsewhere",
                                                         pm_figure(crowd), pm_figure(elsewhere))
                                             : "");
}

static const char *describe_places(const GArray *places, size_t hosts)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    unsigned slow = 0, shared = 0;
    for (size_t p = 0; p < places->len; p++) {
        Tally place = g_array_index(places, Tally, p);
        bool repeats = 2 * (place.slow + place.usual) > (double)hosts;
        shared += repeats;
        slow += repeats && place.slow > place.usual;
        if (repeats && place.slow > place.usual)
            pm_ranges_append(ranges, (int)p);
    }
    if ((double)(hosts - 1) * gsl_sf_lnchoose(shared, slow) < -log(BY_CHANCE))
        return "";
    g_autofree char *list = pm_ranges_format(ranges, LIST_BYTES);
    return pm_phrase(" The slower threads have the same places on each of the %zu hosts: %s of %u.", hosts,
                     list, places->len);
}

const char *pm_explain_placement(const PmTrialContext *context, PmContrast contrast)
{
    g_autoptr(GArray) hosts = g_array_new(false, true, sizeof(Tally));
    g_autoptr(GArray) places = g_array_new(false, true, sizeof(Tally));
    /* A choice of ranks shifts the places. With one rank to a host, every pattern follows the hosts. */
    if (context->view->selection->ranks || !count_threads(context->trial, contrast, hosts, places) ||
        hosts->len < 2 || context->trial->counts.present.ranks < 2 * (size_t)hosts->len)
        return "";
    return are_pure(hosts)    ? describe_hosts(hosts)
           : are_pure(places) ? describe_places(places, hosts->len)
                              : "";
}
