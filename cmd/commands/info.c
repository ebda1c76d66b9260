#include "cmd/inputs/trial_listing.h"

static bool info_run(PmCall *call, GError **error)
{
    PmTrialListing listing = pm_call_start_listing(call, pm_call_wants(call, "metadata"));
    PmRequest request = pm_call_request(call, 0, 0);
    request.totals_suffice = pm_selection_keeps_totals(call->selection);
    request.statistics_suffice = true;
    call->may_find_nothing = true;
    return pm_call_visit(call, &request, pm_list_trial, &listing, error);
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
