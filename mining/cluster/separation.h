/* Whether two groups of a sample's points stand clearly apart. docs/methods/clustering.md explains the tests.
 */
#pragma once

#include "mining/kmeans/partition.h"

typedef struct PmSeparation PmSeparation;

/* Starts with a group for each cluster of `pieces`, a settled partition of points that are all held here.
 * `magnitude` is what a difference is small against, or 0. `steps` has for each dimension how finely it is
 * measured, and may be NULL. Takes O(points^2 dimensions) time. */
PmSeparation *pm_separation_new(const PmPoints *points, const PmPartition *pieces, double magnitude,
                                const double *steps);
void pm_separation_free(PmSeparation *separation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSeparation, pm_separation_free)

typedef struct {
    double score; /* at least 1 if the groups stand clearly apart; the lower, the more they belong together */
    double gap;   /* the shortest way from a point of one to a point of the other */
} PmVerdict;

/* Neither group is empty. */
PmVerdict pm_separation_of(const PmSeparation *separation, size_t a, size_t b);

/* True if the group has too few points to show its own spread. */
bool pm_separation_is_small(const PmSeparation *separation, size_t group);

/* Renews the spread that small groups are taken to have, from the groups as they are now. */
void pm_separation_update(PmSeparation *separation);

/* Moves the points of group b into group a. */
void pm_separation_merge(PmSeparation *separation, size_t a, size_t b);
