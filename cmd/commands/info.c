#include "cmd/inputs/trial_listing.h"

static bool info_run(PmInvocation *invocation, GError **error)
{
    PmTrialListing listing =
        pm_invocation_start_listing(invocation, pm_invocation_wants(invocation, "metadata"));
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.totals_suffice = pm_selection_keeps_totals(invocation->selection);
    request.statistics_suffice = true;
    request.event_use = PM_EVENTS_IF_ANY;
    invocation->may_find_nothing = true;
    return pm_invocation_visit(invocation, &request, pm_list_trial, &listing, error);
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
