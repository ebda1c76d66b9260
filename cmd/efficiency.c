#include "cmd/scaling_study.h"

static bool efficiency_run(PmCall *call, GError **error)
{
    return pm_run_scaling(call, true, error);
}

const PmCommand pm_command_efficiency = {
    .name = "efficiency",
    .summary = "chart parallel efficiency across core counts",
    .description =
        "Gives the speedup at each count as a part of the ideal one. With --weak that is the baseline's "
        "time divided by the run's. The inputs are profiles or a table of timings.",
    .examples = "  perfmine efficiency data/scaling --plot efficiency.svg\n"
                "  perfmine efficiency data/scaling --show events --wide\n",
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"total", "time and efficiency at each count, with its 95% interval", pm_plot_scaling},
            {"events", "each event over 1%, and the efficiency it loses", pm_plot_scaling_events},
            {0},
        },
    .run = efficiency_run,
};
