#include <math.h>

#include "cmd/inputs/scaling_study.h"
#include "core/base/notes.h"
#include "stats/scaling/efficiency_floor.h"
#include "stats/scaling/pop.h"
#include "stats/study/measure.h"

/* In a directory of all tables, it is left out where it does not apply. */
static bool add_pop(PmInvocation *invocation, const PmStudy *study, GError **error)
{
    g_autoptr(GError) fault = NULL;
    PmTable *pop = pm_pop_table(study, pm_invocation_shows(invocation, "pop") ? error : &fault);
    if (pop)
        pm_invocation_add(invocation, pop);
    else if (fault)
        pm_note("no table pop: %s", fault->message);
    return pop || fault;
}

static bool efficiency_run(PmInvocation *invocation, GError **error)
{
    double least = NAN;
    if (!pm_option_number(invocation->arguments, "floor", 0, 1, &least, error))
        return false;
    bool has_floor = !isnan(least);
    if (!has_floor && pm_invocation_shows(invocation, "floor"))
        return pm_fail_usage(error,
                             "the table floor needs the least efficiency that will do, as in --floor 0.7");
    g_autoptr(PmStudy) study = pm_invocation_start_scaling(invocation, true, error);
    if (!study)
        return false;
    if (has_floor && !pm_study_require_direction(study, "--floor", error))
        return false;
    if (pm_invocation_wants(invocation, "total"))
        pm_invocation_add(invocation, pm_efficiency_table(study, least));
    if (has_floor)
        pm_invocation_add(invocation, pm_efficiency_floor_table(study, least));
    return !pm_study_has_events(study) || !pm_invocation_wants(invocation, "pop") ||
           add_pop(invocation, study, error);
}

const PmCommand pm_command_efficiency = {
    .name = "efficiency",
    .summary = "chart parallel efficiency across core counts",
    .description =
        "Gives the speedup at each count as a part of the ideal one. For weak scaling that is the baseline's "
        "time divided by the run's. The inputs are profiles or a table of timings.",
    .examples = "  perfmine efficiency data/scaling --plot efficiency.svg\n"
                "  perfmine efficiency data/scaling --show events --wide\n"
                "  perfmine efficiency data/scaling --show pop\n"
                "  perfmine efficiency data/scaling --floor 0.7\n",
    .options =
        (const PmOption[]){
            {"floor", .value = "E",
             .help = "name the largest measured count with an efficiency of E or more"},
            {0},
        },
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"total", "time and efficiency at each count, with its 95% interval", pm_plot_scaling},
            {"events", "each event over 1%, and the efficiency it loses", pm_plot_scaling_events},
            {"pop", "load balance, communication efficiency and computation scaling; needs MPI events",
             pm_plot_pop},
            {"floor", "the count that --floor names, for each series", pm_plot_floor},
            {0},
        },
    .run = efficiency_run,
};
