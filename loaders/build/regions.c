#include "loaders/build/regions.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/totals.h"

/* Times are rounded, by mpiP to three digits and by GPTL to milliseconds. */
#define ROUNDING_SHARE 0.02
#define ROUNDING_SECONDS 0.01

/* Timers overlap when several threads feed them, or when their nesting is lost. The root still has the run's
 * time, and exclusive times must add up to that. */
static void fit_into_root(PmTrialBuilder *builder, G_GNUC_UNUSED const PmThread *thread, PmCellSet *regions)
{
    double parts = 0, whole = regions->cells[regions->position[PM_REGION_ROOT]].field[PM_INCLUSIVE];
    for (uint32_t i = 0; i < regions->count; i++)
        parts += regions->cells[i].field[PM_EXCLUSIVE];
    if (parts <= whole * (1 + ROUNDING_SHARE) + ROUNDING_SECONDS)
        return;
    for (uint32_t i = 0; i < regions->count; i++)
        regions->cells[i].field[PM_EXCLUSIVE] *= whole / parts;
    pm_warn(
        "%s: timers overlap, so their exclusive times are scaled down to fit the run's; the inclusive ones "
        "are as recorded",
        builder->trial->origin);
}

PmTrialBuilder *pm_regions_new(const PmSource *source, const PmRequest *request, GPtrArray *trials)
{
    PmTrialBuilder *builder = pm_builder_new(source, request, trials);
    pm_builder_metric(builder, "TIME", PM_METRIC_WALL_TIME, 1);
    pm_call_tree_child(builder->tree, PM_NO_NODE, ".application", "");
    builder->inspect = fit_into_root;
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
    PmCallTree *tree = builder->tree;
    uint32_t routine = pm_call_tree_find_routine(tree, name, strlen(name));
    if (routine == PM_NO_EVENT)
        routine =
            pm_call_tree_add_routine(tree, name, strlen(name), pm_meaning_of(name, "").in_mpi ? "MPI" : "");
    return pm_call_tree_enter(tree, parent, routine);
}

static void guess_nesting(PmTrialBuilder *builder, PmBuilderThread *thread)
{
    g_auto(PmCellSet) regions = {0};
    pm_builder_collect(thread, PM_REGION_TIME, &regions);
    if (regions.count < 2)
        return;
    uint32_t longest = 0;
    for (uint32_t i = 1; i < regions.count; i++)
        if (regions.cells[i].field[PM_INCLUSIVE] > regions.cells[longest].field[PM_INCLUSIVE])
            longest = i;
    const char *name = pm_call_tree_name(builder->tree, regions.events[longest]);
    if (pm_names_whole_time(name) || pm_word_index(name, "main|all|whole|app|application|program") >= 0) {
        pm_note("%s: nesting is not recorded; '%s' is taken to enclose the other regions",
                builder->trial->origin, name);
        pm_builder_move_below(builder, thread, regions.events[longest]);
    } else {
        pm_note("%s: nesting is not recorded, so the run time is the sum of the regions; if some lie "
                "inside others, name the outermost with --region",
                builder->trial->origin);
    }
}

void pm_regions_lack_nesting(PmTrialBuilder *builder)
{
    builder->trial->fields &= ~PM_FIELD(PM_CHILD_CALLS);
    for (size_t i = builder->threads->len; i > 0; i--) {
        PmBuilderThread *thread = builder->threads->pdata[i - 1];
        if (thread->id.rank != builder->rank)
            break;
        guess_nesting(builder, thread);
    }
}

void pm_regions_subtract_children(const PmCallTree *tree, PmCellSet *regions)
{
    if (!pm_cell_set_has(regions, PM_REGION_ROOT))
        pm_cell_set_put(regions, PM_REGION_ROOT, 0, NAN, 1, 0);
    pm_call_tree_subtract(tree, regions);
}
