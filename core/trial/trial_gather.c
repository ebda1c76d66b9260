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

void pm_gather_variants(GPtrArray *variants, const char *type)
{
    if (pm_process_count() == 1)
        return;
    size_t count = variants->len, size = 0, *sizes = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        size += sizes[i] = g_variant_get_size(variants->pdata[i]);
    char *bytes = g_malloc(size + 1);
    for (size_t i = 0, at = 0; i < count; at += sizes[i++])
        memcpy(bytes + at, g_variant_get_data(variants->pdata[i]), sizes[i]);
    g_autofree size_t *all_sizes = pm_processes_join(sizes, count, sizeof *sizes, &count);
    g_autofree char *all_bytes = pm_processes_join(bytes, size, 1, NULL);
    g_ptr_array_set_size(variants, 0);
    for (size_t i = 0, at = 0; i < count; at += all_sizes[i++]) {
        g_autoptr(GBytes) copy = g_bytes_new(all_bytes + at, all_sizes[i]);
        g_ptr_array_add(variants,
                        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), copy, true)));
    }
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

void pm_gather_threads(PmTrial *trial)
{
    PmRowRange share = trial->share;
    PmThread *threads = pm_trial_thread(trial, 0);
    /* A host is named only where it changes. */
    g_autoptr(GPtrArray) own_hosts = g_ptr_array_new_with_free_func(g_free);
    for (const PmThread *own = threads + share.first; own < threads + share.first + share.count; own++)
        if (!own_hosts->len || own->host != own[-1].host)
            g_ptr_array_add(own_hosts, g_strdup_printf("%td %s", own - threads, own->host ? own->host : ""));
    g_autoptr(GPtrArray) hosts = pm_gather_texts(own_hosts);
    pm_processes_fill(threads, share.count, sizeof *threads);
    const char *host = NULL;
    for (size_t i = 0, next = 0; i < share.total; i++) {
        char *name;
        if (next < hosts->len && g_ascii_strtoull(hosts->pdata[next], &name, 10) == i) {
            host = name[1] ? pm_intern(name + 1) : NULL;
            next++;
        }
        threads[i].host = host;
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
    pm_gather_threads(trial);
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
