#include "stats/threads/imbalance.h"
#include "cmd/cli/call.h"
#include "core/base/notes.h"

typedef struct {
    PmSelection *selection;
    PmImbalanceTables tables;
} Imbalance;

static bool add_trial(PmTrial **trial, void *data, GError **error)
{
    const Imbalance *imbalance = data;
    g_autoptr(PmView) view = pm_view_new(*trial, imbalance->selection, error);
    return view && pm_imbalance_add(&imbalance->tables, view, error);
}

static bool imbalance_run(PmCall *call, GError **error)
{
    PmImbalanceTables tables = pm_imbalance_tables_new();
    pm_call_add(call, tables.events);
    pm_call_add(call, tables.causes);
    if (pm_call_wants(call, "roles"))
        pm_call_add(call, tables.roles);
    else
        g_clear_pointer(&tables.roles, pm_table_free);
    call->selection->splits_mpi = true;
    pm_call_ignore_region(call);
    PmRequest request = pm_call_request(call, PM_FIELD(call->selection->value), 0);
    if (!pm_call_visit(call, &request, add_trial, &(Imbalance){call->selection, tables}, error))
        return false;
    if (pm_call_shows(call, "causes") && !pm_table_height(tables.causes))
        pm_note("no wait is explained by uneven work");
    return !pm_call_shows(call, "events") || pm_table_height(tables.events) ||
           pm_fail(error, PM_NO_EVENT_LEFT);
}

const PmCommand pm_command_imbalance = {
    .name = "imbalance",
    .summary = "rank events by the time lost to uneven work",
    .description =
        "Lists each trial's events by what the slowest thread spends over the mean. Waiting, in MPI or for "
        "other threads, is told apart from work, and gets the uneven work that causes it where that shows. "
        "Threads with different jobs are also compared role by role. --top and --min-percent go by what is "
        "lost.",
    .examples = "  perfmine imbalance data/scaling/p64 --top 10 --plot imbalance.svg\n"
                "  perfmine imbalance data/scaling/p64 --show causes\n"
                "  perfmine imbalance data/hybrid --show roles\n",
    .tables =
        (const PmTableKind[]){
            {"events", "mean, maximum, loss and slowest ranks; work or wait", pm_plot_imbalance},
            {"causes", "the seconds of each wait that some uneven work accounts for", pm_plot_causes},
            {"roles", "the work and waiting of threads that have the same job", pm_plot_roles},
            {0},
        },
    .run = imbalance_run,
};
