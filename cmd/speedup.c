#include "cmd/scaling_study.h"

static bool speedup_run(PmCall *call, GError **error)
{
    return pm_run_scaling(call, false, error);
}

const PmCommand pm_command_speedup = {
    .name = "speedup",
    .summary = "chart speedup across core counts",
    .description =
        "Compares the run time at each count with the baseline's. The inputs are profiles or a table of "
        "timings. Runs at one count are repeats: their mean is used, and low and high give the 95% "
        "interval.",
    .examples = "  perfmine speedup data/scaling --plot speedup.svg\n"
                "  perfmine speedup data/scaling --region timestep --baseline 4\n"
                "  perfmine speedup data/scaling --show events\n",
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"total", "time, speedup, efficiency and serial fraction at each count", pm_plot_scaling},
            {"events", "the same for each event over 1%, and the efficiency it loses",
             pm_plot_scaling_events},
            {0},
        },
    .run = speedup_run,
};
