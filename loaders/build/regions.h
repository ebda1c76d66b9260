/* Builds a trial from the inclusive totals of timed regions, under an added root. The loaders of mpiP, IPM,
 * GPTL, PAPI and LIKWID use it. */
#pragma once

#include "loaders/build/trial_builder.h"

enum {
    PM_REGION_TIME = 0, /* the metric that all have, in seconds */
    PM_REGION_ROOT = 0, /* the region .application */
};

/* A builder with that metric and that root, which keeps regions that overlap within the root's time. */
PmTrialBuilder *pm_regions_new(const PmSource *source, const PmRequest *request, GPtrArray *trials);

/* The number of a metric that counts something, added on first use. */
uint32_t pm_regions_counter(PmTrialBuilder *builder, const char *name);

/* The node of the region of this name inside another, added on first use. */
uint32_t pm_regions_child(PmTrialBuilder *builder, uint32_t parent, const char *name);

/* Adds an inclusive value. */
static inline void pm_regions_add(PmBuilderThread *thread, uint32_t metric, uint32_t region, double value,
                                  double calls)
{
    pm_builder_add(thread, metric, region, (PmCell){{0, value, calls}});
}

/* After a file that does not tell which regions lie inside others. A thread's longest region encloses the
 * rest if it has a name such as "total" or "main". */
void pm_regions_lack_nesting(PmTrialBuilder *builder);

/* The PmBuilderCompleter of inclusive values. A root that was given none has the sum of its regions. */
void pm_regions_subtract_children(const PmCallTree *tree, PmCellSet *regions);
