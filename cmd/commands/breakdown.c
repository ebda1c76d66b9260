#include "cmd/inputs/scaling_study.h"

static bool breakdown_run(PmInvocation *invocation, GError **error)
{
    if (invocation->selection->value != PM_EXCLUSIVE)
        return pm_fail_usage(error, "only exclusive values add up to the run; leave out --value, or use "
                                    "'perfmine speedup --show events'");
    g_autoptr(PmStudy) study = pm_invocation_open_counts(invocation, PM_EVENTS_NEEDED, error);
    return study && pm_study_adds_up(study, "breakdown", error) &&
           pm_invocation_add(invocation, pm_scaling_breakdown_table(study));
}

const PmCommand pm_command_breakdown = {
    .name = "breakdown",
    .summary = "stack the events' shares of the time across core counts",
    .description =
        "Splits the mean thread's time at each count among the events that take over 1% of any trial. "
        "The row 'other' holds the rest, so the fractions add up to 1. --level group gives the share "
        "of MPI, and --level phase that of each phase.",
    .examples = "  perfmine breakdown data/scaling --plot breakdown.svg\n"
                "  perfmine breakdown data/scaling --level group --wide\n",
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"events", "each event's time and fraction at each count", pm_plot_breakdown},
            {0},
        },
    .run = breakdown_run,
};
