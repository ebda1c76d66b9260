/* Lays the iterations of a run over each other, to give the typical one and to find those that stray from it.
 */
#pragma once

#include "stats/timeline/sliced.h"

typedef struct {
    const PmSliced *sliced;
    double length;     /* the median */
    double *typical;   /* by event: its median time */
    double *deviation; /* by iteration: how far its events lie from those, as a fraction of that length */
    double limit;      /* above which an iteration strays */
} PmIterations;

/* The slices are iterations, and there is at least one. */
PmIterations pm_iterations(const PmSliced *sliced);
void pm_iterations_clear(PmIterations *iterations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmIterations, pm_iterations_clear)

/* A sentence on their number, their length and the strays. Interned. */
const char *pm_iterations_summary(const PmIterations *iterations);

PmTable *pm_timeline_iterations_table(const PmIterations *iterations);

/* The mean of those that do not stray, part by part. */
PmTable *pm_timeline_typical_table(const PmIterations *iterations);
