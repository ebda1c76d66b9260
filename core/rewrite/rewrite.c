#include "core/rewrite/rewrite.h"

#include "core/base/names.h"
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
    return request;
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

/* To exclude what lies outside the region is no mistake. */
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
        pm_trial_rename(trial, rewrite, rewrite->region ? trial->events->kinds_wanted : request->kinds);
    pm_event_rules_offer(rewrite->renames, names);
}

bool pm_rewrite_trial(PmTrial *trial, const PmRequest *request, GError **error)
{
    const PmRewrite *rewrite = &request->rewrite;
    if (has_any(rewrite->renames))
        apply_renames(trial, request);
    if (has_any(rewrite->categories))
        apply_categories(trial->events, rewrite->categories);
    /* A view says what a trial without events or threads lacks. */
    if (!rewrite->region || trial->detail == PM_DETAIL_RUN_TIME || !trial->threads->len)
        return true;
    try_exclusions(trial->events, rewrite->excluded);
    return pm_trial_narrow(trial, request, error);
}
