#include "cmd/call.h"
#include "stats/summary.h"
#include "store/catalog.h"

typedef struct {
    PmSelection *selection;
    PmTable *trials, *metadata;
} Listing;

static bool list_trial(PmTrial **visited, void *data, GError **error)
{
    const Listing *listing = data;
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

static bool info_run(PmCall *call, GError **error)
{
    bool has_store = false;
    for (size_t i = 0; i < call->arguments->inputs->len; i++)
        has_store = has_store || pm_names_store(call->arguments->inputs->pdata[i]);
    Listing listing = {call->selection, pm_call_add(call, pm_trials_table_new(has_store)),
                       pm_call_wants(call, "metadata") ? pm_call_add(call, pm_metadata_table_new()) : NULL};
    PmRequest request = pm_call_request(call, 0, 0);
    request.totals_suffice = pm_selection_keeps_totals(call->selection);
    request.statistics_suffice = true;
    call->may_find_nothing = true;
    return pm_call_visit(call, &request, list_trial, &listing, error);
}

const PmCommand pm_command_info = {
    .name = "info",
    .summary = "list trials, with their size, metrics and metadata",
    .description =
        "Lists the trials that the inputs hold. Use it to see what was found, and which keys --where, "
        "--by and --series can name.",
    .examples = "  perfmine info data/scaling\n"
                "  perfmine info data/history --where 'Version=1.1' --show metadata\n",
    .tables =
        (const PmTableKind[]){
            {.name = "trials", .summary = "each trial's format, size, metrics and run time"},
            {.name = "metadata", .summary = "each trial's keys and values"},
            {0},
        },
    .run = info_run,
};
