#include "core/trial/trial_gather.h"

#include <string.h>

#include "core/base/text.h"
#include "core/parallel/processes.h"

GPtrArray *pm_gather_texts(const GPtrArray *texts)
{
    GString *packed = g_string_new(NULL);
    for (size_t i = 0; i < texts->len; i++)
        g_string_append_len(packed, texts->pdata[i], (gssize)strlen(texts->pdata[i]) + 1);
    size_t length = packed->len;
    g_autofree char *joined = pm_processes_join(g_string_free(packed, false), length, 1, &length);
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (size_t at = 0; at < length; at += strlen(joined + at) + 1)
        g_ptr_array_add(all, g_strdup(joined + at));
    return all;
}

/* The position at which `kept` threads lie behind. */
static size_t position_after(const PmTrial *trial, size_t kept)
{
    size_t position = 0;
    for (; kept; position++)
        kept -= pm_trial_thread(trial, position)->state == PM_THREAD_KEPT;
    return position;
}

PmRowRange pm_gather_assign_rows(const PmTrial *trial, const PmRequest *request)
{
    if (request->thread_extras)
        return pm_row_range_whole(trial->threads->len);
    size_t kept = 0, total = trial->threads->len;
    for (size_t i = 0; i < total; i++)
        kept += pm_trial_thread(trial, i)->state == PM_THREAD_KEPT;
    PmRowRange even = pm_row_range_even(kept);
    size_t first = position_after(trial, even.first);
    size_t end =
        pm_process_index() + 1 == pm_process_count() ? total : position_after(trial, even.first + even.count);
    return (PmRowRange){.first = first, .count = end - first, .total = total, .spread = true};
}

static void pool_threads(PmTrial *trial)
{
    PmThread *threads = pm_trial_thread(trial, 0), *own = g_new(PmThread, trial->share.count + 1);
    memcpy(own, threads + trial->share.first, trial->share.count * sizeof *own);
    g_autoptr(GPtrArray) own_hosts = g_ptr_array_new();
    for (size_t i = 0; i < trial->share.count; i++)
        g_ptr_array_add(own_hosts, (void *)(own[i].host ? own[i].host : ""));
    g_autofree PmThread *all = pm_row_range_join(trial->share, own, sizeof *own);
    g_autoptr(GPtrArray) hosts = pm_gather_texts(own_hosts);
    for (size_t i = 0; i < trial->share.total; i++) {
        threads[i] = all[i];
        threads[i].host = *(char *)hosts->pdata[i] ? pm_intern(hosts->pdata[i]) : NULL;
    }
}

/* Every process adds the same events in the same order, and so numbers them alike. */
static PmEvents *pool_events(const PmEvents *own)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < pm_events_count(own); i++) {
        const PmEvent *event = pm_events_at(own, i);
        g_ptr_array_add(texts, g_strconcat(event->name, event->throttled ? PM_THROTTLED_MARK : "", NULL));
        g_ptr_array_add(texts, g_strdup(event->groups));
    }
    g_autoptr(GPtrArray) all = pm_gather_texts(texts);
    PmEvents *events = pm_events_new(own->kinds_wanted);
    events->all_flat = own->all_flat;
    for (size_t i = 0; i < all->len; i += 2)
        pm_events_intern(events, all->pdata[i], all->pdata[i + 1]);

    unsigned *own_kinds = g_new(unsigned, 1);
    *own_kinds = own->kinds_seen;
    g_autofree unsigned *kinds = pm_processes_join(own_kinds, 1, sizeof *kinds, NULL);
    for (size_t process = 0; process < pm_process_count(); process++)
        events->kinds_seen |= kinds[process];
    return events;
}

void pm_gather_trial(PmTrial *trial)
{
    if (pm_process_count() == 1 || !trial->share.spread)
        return;
    pool_threads(trial);
    g_autoptr(PmEvents) own = trial->events;
    trial->events = pool_events(own);
    if (pm_events_exceed_limits(trial->events))
        return;
    g_autofree uint32_t *number_of = g_new(uint32_t, pm_events_count(own) + 1);
    for (size_t event = 0; event < pm_events_count(own); event++)
        number_of[event] = pm_events_find(trial->events, pm_events_at(own, event)->name);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        PmValues *values = pm_trial_metric(trial, m)->values;
        if (!values)
            continue;
        values->events = trial->events;
        pm_values_renumber(values, number_of);
    }
}
