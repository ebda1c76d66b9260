#include <math.h>

#include "cmd/inputs/scaling_study.h"
#include "stats/scaling/proposal.h"

#define USUAL_FLOOR 0.7
#define MOST_PLANNED 1e15

static bool cost_run(PmInvocation *invocation, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    PmPlan plan = {USUAL_FLOOR, NAN, NAN, pm_option_text(arguments, "steps")};
    if (!pm_option_number(arguments, "floor", 0, 1, &plan.floor, error) ||
        !pm_option_number(arguments, "runs", 1, MOST_PLANNED, &plan.runs, error) ||
        !pm_option_number(arguments, "planned-steps", 1, MOST_PLANNED, &plan.steps, error) ||
        !pm_option_check_steps(arguments, error))
        return false;
    if (plan.measured && isnan(plan.steps))
        return pm_fail_usage(
            error, "--steps are those of a measured run; give those of a planned one with --planned-steps");
    g_autoptr(PmStudy) study = pm_invocation_open_counts(invocation, PM_EVENTS_UNUSED, error);
    PmTable *table = study ? pm_proposal_table(study, plan, error) : NULL;
    return table && pm_invocation_add(invocation, table);
}

const PmCommand pm_command_cost = {
    .name = "cost",
    .summary = "say what a job costs at each count, and which count to ask for",
    .description = "Gives the table that an allocation proposal asks for: the time, speedup, efficiency and "
                   "cost of a run at "
                   "each count. It recommends the fastest count that is efficient enough. Costs are in core "
                   "hours, in node hours if nodes are counted, or in GPU hours if the runs tell their GPUs.",
    .examples = "  perfmine cost data/scaling\n"
                "  perfmine cost data/scaling --runs 200 --planned-steps 50000 -o cost.tex\n",
    .options =
        (const PmOption[]){
            {"floor", .value = "E", .help = "the least efficiency of the recommended count (default: 0.7)"},
            {"runs", .value = "N", .help = "add the cost of N planned runs"},
            {"planned-steps", .value = "N", .help = "each planned run has N timesteps"},
            {"steps", .value = "N|KEY",
             .help = "the timesteps of a measured run, or the key that holds them"},
            {0},
        },
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"cost", "time, speedup, efficiency and cost at each count", pm_plot_scaling},
            {0},
        },
    .run = cost_run,
};
