#include "cmd/inputs/scaling_study.h"
#include "core/base/notes.h"
#include "stats/scaling/rate.h"

static bool speedup_run(PmInvocation *invocation, GError **error)
{
    const char *steps = pm_option_text(invocation->arguments, "steps");
    if (!steps && pm_invocation_shows(invocation, "rate"))
        return pm_fail_usage(error,
                             "the table rate needs the number of timesteps; give --steps N, or --steps KEY "
                             "for a metadata key or column");
    if (!pm_option_check_steps(invocation->arguments, error))
        return false;
    g_autoptr(PmStudy) study = pm_invocation_start_scaling(invocation, false, error);
    if (!study)
        return false;
    if (pm_invocation_wants(invocation, "total"))
        pm_invocation_add(invocation, pm_speedup_table(study));
    if (pm_invocation_wants(invocation, "time"))
        pm_invocation_add(invocation, pm_time_table(study));
    if (steps && pm_invocation_wants(invocation, "rate")) {
        PmTable *rate = pm_rate_table(study, steps, error);
        return rate && pm_invocation_add(invocation, rate);
    }
    if (steps)
        pm_note("--steps applies to the table rate; add --show rate");
    return true;
}

const PmCommand pm_command_speedup = {
    .name = "speedup",
    .summary = "chart speedup across core counts",
    .description =
        "Compares the run time at each count with the baseline's. The inputs are profiles or a table of "
        "timings. Runs that differ in a size or a variant become series. Other runs at one count are "
        "repeats: their mean is used, and low and high give the 95% interval.",
    .examples = "  perfmine speedup data/scaling --plot speedup.svg\n"
                "  perfmine speedup data/scaling --region timestep --baseline 4\n"
                "  perfmine speedup data/scaling --show time --plot time.pdf --plot-size 8.5cm\n"
                "  perfmine speedup data/scaling --show events\n"
                "  perfmine speedup data/scaling --show rate --steps Timesteps\n",
    .options =
        (const PmOption[]){
            {"steps", .value = "N|KEY",
             .help = "the timesteps of a run, or the key or column that holds them"},
            {0},
        },
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"total", "time, speedup, efficiency and serial fraction at each count", pm_plot_scaling},
            {"time", "the time or the rate itself, and what ideal scaling would give", pm_plot_scaling},
            {"events", "the same for each event over 1%, and the efficiency it loses",
             pm_plot_speedup_and_losses},
            {"rate", "timesteps per second; needs --steps", pm_plot_scaling},
            {0},
        },
    .run = speedup_run,
};
