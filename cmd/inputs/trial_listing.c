#include "cmd/inputs/trial_listing.h"

#include "core/view/view_build.h"
#include "stats/threads/summary.h"
#include "store/catalog.h"

PmTrialListing pm_invocation_start_listing(PmInvocation *invocation, bool with_metadata)
{
    bool has_store = false;
    for (size_t i = 0; i < invocation->arguments->inputs->len; i++)
        has_store = has_store || pm_names_store(invocation->arguments->inputs->pdata[i]);
    PmTable *trials = pm_invocation_add(invocation, pm_trials_table_new(has_store));
    return (PmTrialListing){invocation->selection, trials,
                            with_metadata ? pm_invocation_add(invocation, pm_metadata_table_new()) : NULL};
}

bool pm_list_trial(PmTrial **visited, void *data, GError **error)
{
    const PmTrialListing *listing = data;
    PmTrial *trial = *visited;
    PmSelection *selection = listing->selection;
    bool has_time =
        trial->detail > PM_DETAIL_RUN_TIME && (selection->metric || pm_trial_find_metric(trial, NULL, NULL));
    bool has_events = trial->events->kinds_seen & PM_KIND_FLAT;
    g_autoptr(PmView) view = NULL;
    if (has_time && !trial->totals_of &&
        (has_events || selection->metric || selection->level != PM_LEVEL_FLAT)) {
        view = pm_view_new(trial, selection, error);
        if (!view)
            return false;
        pm_view_limit(view, 0);
    }
    pm_trials_table_add(listing->trials, trial, view, listing->selection);
    if (listing->metadata)
        pm_metadata_table_add(listing->metadata, trial);
    return true;
}
