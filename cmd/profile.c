#include "cmd/call.h"
#include "stats/summary.h"

typedef struct {
    PmSelection *selection;
    PmTable *table;
} Profile;

static bool add_trial(PmTrial **trial, void *data, GError **error)
{
    const Profile *profile = data;
    g_autoptr(PmView) view = pm_view_new(*trial, profile->selection, error);
    if (!view)
        return false;
    pm_view_limit(view, 0);
    pm_profile_table_add(profile->table, view);
    return true;
}

static bool profile_run(PmCall *call, GError **error)
{
    Profile profile = {call->selection, pm_call_add(call, pm_profile_table_new(call->selection->value))};
    PmRequest request = pm_call_request(call, 0, PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS));
    return pm_call_visit(call, &request, add_trial, &profile, error) &&
           (pm_table_height(profile.table) || pm_fail(error, PM_NO_EVENT_LEFT));
}

const PmCommand pm_command_profile = {
    .name = "profile",
    .summary = "show where the time goes, and how evenly",
    .description =
        "Lists each trial's events, the largest first, with their means over all threads and the spread "
        "of their exclusive value. An event that did not run on a thread counts as 0 there.",
    .examples = "  perfmine profile data/scaling/p64 --top 10 --plot profile.svg\n"
                "  perfmine profile data/callpath --level callpath --value inclusive\n",
    .tables =
        (const PmTableKind[]){
            {"events", "calls, exclusive and inclusive value, share and spread", pm_plot_profile},
            {0},
        },
    .run = profile_run,
};
