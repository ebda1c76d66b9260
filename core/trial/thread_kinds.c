#include "core/trial/thread_kinds.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/trial/thread_signs.h"

static PmThread *thread_at(const GArray *threads, size_t index)
{
    return &g_array_index(threads, PmThread, index);
}

/* A thread that shows only a nameless root may also be a worker whose routines nobody timed. It is not, if
 * the program's routines are timed or sampled, or if the program told MPI that it has no threads. */
static bool would_show_work(const PmEvents *events)
{
    for (size_t i = 0; i < pm_events_count(events); i++) {
        const PmEvent *event = pm_events_at(events, i);
        if (!(event->kind & (PM_KIND_FLAT | PM_KIND_SAMPLE)))
            continue;
        if (event->meaning.activity == PM_ACTIVITY_STARTUP
                ? !strcasestr(event->name, "thread")
                : event->meaning.category == PM_CATEGORY_COMPUTE &&
                      pm_signs_show_work(pm_signs_of_name(event->name)))
            return true;
    }
    return false;
}

/* A damaged thread shows nothing, so it takes the kind that its number has in all other ranks. */
static void guess_damaged(GArray *threads)
{
    g_autoptr(GHashTable) kinds_of = g_hash_table_new(NULL, NULL); /* by number, a bit for each kind */
    for (size_t i = 0; i < threads->len; i++) {
        const PmThread *thread = thread_at(threads, i);
        void *number = GINT_TO_POINTER(thread->thread);
        unsigned kinds = GPOINTER_TO_UINT(g_hash_table_lookup(kinds_of, number));
        if (thread->state == PM_THREAD_KEPT)
            g_hash_table_insert(kinds_of, number, GUINT_TO_POINTER(kinds | 1U << thread->kind));
    }
    for (size_t i = 1; i < threads->len; i++) {
        PmThread *thread = thread_at(threads, i);
        if (thread->state != PM_THREAD_DAMAGED || thread->kind != PM_THREAD_HOST ||
            thread[-1].rank != thread->rank)
            continue;
        unsigned kinds = GPOINTER_TO_UINT(g_hash_table_lookup(kinds_of, GINT_TO_POINTER(thread->thread)));
        for (PmThreadKind kind = 0; kind < PM_THREAD_KINDS; kind++)
            if (kinds == 1U << kind)
                thread->kind = kind;
    }
}

void pm_find_helpers(GArray *threads, const PmEvents *events)
{
    int nameless_are_helpers = -1, rank = -1;
    bool any_damaged = false;
    for (size_t i = 0; i < threads->len; i++) {
        PmThread *thread = thread_at(threads, i);
        any_damaged |= thread->state == PM_THREAD_DAMAGED;
        if (thread->kind != PM_THREAD_HOST)
            continue;
        bool is_first = thread->rank != rank;
        rank = thread->rank;
        if (is_first || thread->state != PM_THREAD_KEPT || pm_signs_show_work(thread->signs))
            continue;
        if (thread->signs == PM_SIGN_RAN && nameless_are_helpers < 0)
            nameless_are_helpers = would_show_work(events);
        if (thread->signs != PM_SIGN_RAN || nameless_are_helpers)
            thread->kind = PM_THREAD_HELPER;
    }
    if (any_damaged)
        guess_damaged(threads);
}

PmThreadKind pm_default_kind(const GArray *threads, const PmValues *values, bool spread)
{
    bool is_there[PM_THREAD_KINDS] = {0};
    for (size_t i = 0; i < threads->len; i++)
        is_there[thread_at(threads, i)->kind] |= thread_at(threads, i)->state == PM_THREAD_KEPT;
    if (!is_there[PM_THREAD_DEVICE])
        return is_there[PM_THREAD_HELPER] && !is_there[PM_THREAD_HOST] ? PM_THREAD_HELPER : PM_THREAD_HOST;
    if (!is_there[PM_THREAD_HOST])
        return PM_THREAD_DEVICE;
    double measured[PM_THREAD_KINDS] = {0};
    for (size_t i = 0; i < threads->len; i++) {
        const PmThread *thread = thread_at(threads, i);
        if (thread->state == PM_THREAD_KEPT && measured[thread->kind] == 0)
            measured[thread->kind] = pm_values_measured_on(values, i);
    }
    if (spread)
        pm_processes_max(measured, PM_THREAD_KINDS);
    return measured[PM_THREAD_DEVICE] > measured[PM_THREAD_HOST] ? PM_THREAD_DEVICE : PM_THREAD_HOST;
}

PmThreadCounts pm_count_threads(const GArray *threads, PmThreadKind shown, size_t lost_ranks)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    size_t of_kind[PM_THREAD_KINDS] = {0}, ranks = 0, all_ranks = 0;
    int previous_rank = -1;
    for (size_t i = 0; i < threads->len; i++) {
        const PmThread *thread = thread_at(threads, i);
        all_ranks += !i || thread[-1].rank != thread->rank;
        if (thread->state == PM_THREAD_UNSELECTED)
            continue;
        of_kind[thread->kind]++;
        ranks += thread->rank != previous_rank;
        previous_rank = thread->rank;
        if (thread->host)
            g_hash_table_add(hosts, (void *)thread->host);
    }
    /* A rank that shows only streams had a core to drive them, and a lost rank is taken for a mean one. */
    double cores = (double)MAX(of_kind[shown == PM_THREAD_HELPER ? shown : PM_THREAD_HOST], ranks);
    size_t lost = ranks ? lost_ranks : 0;
    return (PmThreadCounts){
        .used = {lost ? cores + round(cores / (double)ranks * (double)lost) : cores, ranks + lost},
        .present = {(double)(of_kind[PM_THREAD_HOST] + of_kind[PM_THREAD_HELPER]), ranks},
        .all_ranks = all_ranks,
        .helpers = of_kind[PM_THREAD_HELPER],
        .streams = of_kind[PM_THREAD_DEVICE],
        .hosts = g_hash_table_size(hosts)};
}

void pm_explain_side(const char *origin, const PmThreadCounts *counts, PmThreadKind shown, bool tells_of_gpus)
{
    if (shown == PM_THREAD_DEVICE)
        pm_note("%s: showing %zu GPU%s, as the host has no values", origin, counts->gpus,
                pm_plural(counts->gpus));
    else if (counts->streams && !tells_of_gpus)
        pm_note("%s: showing the host, without %zu GPU stream%s; --side device shows the GPU", origin,
                counts->streams, pm_plural(counts->streams));
    if (shown == PM_THREAD_HOST && counts->helpers)
        pm_note("%s: left out %zu idle thread%s, which ran none of the program's routines; --all-threads "
                "counts every thread",
                origin, counts->helpers, pm_plural(counts->helpers));
}
