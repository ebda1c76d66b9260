#include "core/rewrite/rewrite.h"

#include "core/base/names.h"
#include "core/rewrite/below_mpi.h"
#include "core/rewrite/region.h"
#include "core/rewrite/rename.h"
#include "core/rewrite/rules.h"

#define ROUTINES (PM_KIND_FLAT | PM_KIND_SAMPLE)

static bool has_any(const GPtrArray *rules)
{
    return rules && rules->len;
}

PmRequest pm_rewrite_widen(PmRequest request)
{
    if (request.rewrite.region)
        request.by_thread |= PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    if ((request.rewrite.region && pm_request_event_use(&request) != PM_EVENTS_UNUSED) ||
        (has_any(request.rewrite.renames) && (request.by_thread | request.summed) & PM_FIELD(PM_INCLUSIVE)))
        request.kinds |= PM_KIND_PATH;
    if (pm_may_exclude_mpi(request.rewrite.excluded))
        request.kinds |= PM_KIND_PATH;
    if (request.rewrite.region || has_any(request.rewrite.renames) || has_any(request.rewrite.excluded))
        request.may_spill = request.sums_suffice = request.links_paths = false;
    return request;
}

/* Without workers that idle in it, a root holds only the program's own code that nobody timed. */
static void settle_roots(const PmTrial *trial)
{
    if (pm_trial_is_threaded(trial))
        return;
    for (size_t e = 0; e < pm_events_count(trial->events); e++)
        if (pm_events_at(trial->events, e)->meaning.is_root)
            pm_events_at(trial->events, e)->meaning = pm_meaning_plain(PM_CATEGORY_COMPUTE);
}

static void apply_categories(const PmEvents *events, const GPtrArray *rules)
{
    for (size_t e = 0; e < pm_events_count(events); e++) {
        PmEvent *event = pm_events_at(events, e);
        const char *category =
            event->kind & (ROUTINES | PM_KIND_BELOW_MPI)
                ? pm_event_rules_find(rules, event->name + pm_event_mark_length(event->name))
                : NULL;
        if (category)
            event->meaning = pm_meaning_given(event->meaning, category);
    }
    g_autoptr(GPtrArray) names = pm_events_names(events, ROUTINES);
    pm_event_rules_offer(rules, names);
}

/* To exclude what is gone before a view looks for it is no mistake. */
static void try_exclusions(const PmEvents *events, const GPtrArray *patterns)
{
    g_autoptr(GPtrArray) names = pm_events_names(events, PM_KIND_FLAT);
    for (size_t e = 0; has_any(patterns) && e < names->len; e++) {
        g_autofree char *routine = pm_name_routine(names->pdata[e]);
        for (size_t i = 0; i < patterns->len; i++)
            pm_pattern_matches(patterns->pdata[i], names->pdata[e], routine);
    }
}

static void apply_renames(PmTrial *trial, const PmRequest *request)
{
    const PmRewrite *rewrite = &request->rewrite;
    g_autoptr(GPtrArray) names = pm_events_names(trial->events, ROUTINES);
    for (size_t e = 0; e < names->len; e++)
        names->pdata[e] = g_strdup(names->pdata[e]);
    g_ptr_array_set_free_func(names, g_free);
    if (trial->detail != PM_DETAIL_RUN_TIME)
        pm_trial_rename(trial, rewrite,
                        rewrite->region || pm_may_exclude_mpi(rewrite->excluded) ? trial->events->kinds_wanted
                                                                                 : request->kinds);
    pm_event_rules_offer(rewrite->renames, names);
}

bool pm_rewrite_trial(PmTrial *trial, const PmRequest *request, GError **error)
{
    const PmRewrite *rewrite = &request->rewrite;
    settle_roots(trial);
    if (has_any(rewrite->renames))
        apply_renames(trial, request);
    if (has_any(rewrite->categories))
        apply_categories(trial->events, rewrite->categories);
    /* A view says what a trial without events or threads lacks. */
    bool excludes_mpi = pm_may_exclude_mpi(rewrite->excluded);
    if ((!rewrite->region && !excludes_mpi) || trial->detail == PM_DETAIL_RUN_TIME || !trial->threads->len)
        return true;
    try_exclusions(trial->events, rewrite->excluded);
    PmRequest kept = *request;
    kept.kinds |= excludes_mpi ? PM_KIND_PATH : 0;
    if (rewrite->region && !pm_trial_narrow(trial, &kept, error))
        return false;
    if (excludes_mpi)
        pm_trial_drop_below_mpi(trial, rewrite->excluded, request->kinds);
    return true;
}
