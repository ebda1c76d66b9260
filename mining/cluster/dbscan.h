/* DBSCAN: clusters are connected dense regions of any shape, and threads outside them are noise. */
#pragma once

#include "mining/cluster/micro_clusters.h"

typedef struct {
    const PmMicroClusters *micro;
    double *core_distances; /* the least eps at which each has `min_points` threads near, its own included */
    double *reaches;        /* the same, but no less than it takes to span a micro-cluster */
    double least_eps;       /* below this, micro-clusters would give a wrong answer; 0 if they are exact */
} PmDensity;

/* Borrows the micro-clusters, which hold at least `min_points` threads. Takes O(count^2) time. */
PmDensity *pm_density_new(const PmMicroClusters *micro, size_t min_points);
void pm_density_free(PmDensity *density);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDensity, pm_density_free)

/* From the knee of the sorted reaches, in few digits. `magnitude` is what a distance is small against. */
double pm_choose_eps(const PmDensity *density, double magnitude);

/* Rounds up to three digits, which can be typed again. */
double pm_round_eps(double eps);

/* Each thread's cluster, or `clusters` itself for noise. A thread on the border of two goes with the one
 * that has the lowest core thread, as in scikit-learn. */
uint32_t *pm_dbscan(const PmDensity *density, double eps, size_t *clusters);
