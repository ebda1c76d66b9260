#include "stats/threads/imbalance.h"
#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "core/view/view_build.h"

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

static bool imbalance_run(PmInvocation *invocation, GError **error)
{
    PmImbalanceTables tables = pm_imbalance_tables_new();
    pm_invocation_add(invocation, tables.events);
    pm_invocation_add(invocation, tables.causes);
    if (pm_invocation_wants(invocation, "roles"))
        pm_invocation_add(invocation, tables.roles);
    else
        g_clear_pointer(&tables.roles, pm_table_free);
    invocation->selection->splits_mpi = true;
    PmRequest request = pm_invocation_request(invocation, PM_FIELD(invocation->selection->value), 0);
    request.statistics_suffice =
        !pm_invocation_shows(invocation, "causes") && !pm_invocation_shows(invocation, "roles");
    if (!pm_invocation_visit(invocation, &request, add_trial, &(Imbalance){invocation->selection, tables},
                             error))
        return false;
    if (pm_invocation_shows(invocation, "causes") && !pm_table_height(tables.causes))
        pm_note("no wait is explained by uneven work");
    return !pm_invocation_shows(invocation, "events") || pm_table_height(tables.events) ||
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
