#include "loaders/build/regions.h"

#include <math.h>

#include "core/base/notes.h"

/* Times are rounded, by mpiP to three digits and by GPTL to milliseconds. */
#define ROUNDING_SHARE 0.02
#define ROUNDING_SECONDS 0.01

static void warn_of_overlap(PmTrialBuilder *builder, const PmThread *thread, const PmCellSet *regions)
{
    double parts = 0, whole = regions->cells[regions->position[PM_REGION_ROOT]].field[PM_INCLUSIVE];
    for (uint32_t i = 0; i < regions->count; i++)
        parts += regions->cells[i].field[PM_EXCLUSIVE];
    if (parts <= whole * (1 + ROUNDING_SHARE) + ROUNDING_SECONDS)
        return;
    builder->inspect = NULL; /* one rank is example enough */
    pm_warn("%s: timers overlap: those of rank %d add up to %.4g s in %.4g s; for the true run time, add "
            "--region .application",
            builder->trial->origin, thread->rank, parts, whole);
}

PmTrialBuilder *pm_regions_new(const PmSource *source, const PmRequest *request, GPtrArray *trials)
{
    PmTrialBuilder *builder = pm_builder_new(source, request, trials);
    pm_builder_metric(builder, "TIME", PM_METRIC_WALL_TIME, 1);
    pm_call_tree_child(builder->tree, PM_NO_NODE, ".application", "");
    builder->inspect = warn_of_overlap;
    return builder;
}

uint32_t pm_regions_counter(PmTrialBuilder *builder, const char *name)
{
    if (!*name || g_ascii_strcasecmp(name, "time") == 0)
        name = *name ? "time counter" : "unnamed counter";
    return pm_builder_metric(builder, name, PM_METRIC_COUNTER, 1);
}

uint32_t pm_regions_child(PmTrialBuilder *builder, uint32_t parent, const char *name)
{
    return pm_call_tree_child(builder->tree, parent, name, pm_meaning_of(name, "").in_mpi ? "MPI" : "");
}

void pm_regions_lack_nesting(PmTrialBuilder *builder)
{
    builder->trial->fields &= ~PM_FIELD(PM_CHILD_CALLS);
    if (pm_call_tree_size(builder->tree) > 2)
        pm_note("%s: nesting is not recorded, so the run time is the sum of the regions; if some lie "
                "inside others, name the outermost with --region",
                builder->trial->origin);
}

void pm_regions_subtract_children(const PmCallTree *tree, PmCellSet *regions)
{
    if (!pm_cell_set_has(regions, PM_REGION_ROOT))
        pm_cell_set_put(regions, PM_REGION_ROOT, 0, NAN, 1, 0);
    pm_call_tree_subtract(tree, regions);
}
