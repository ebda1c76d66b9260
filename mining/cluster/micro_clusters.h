/* Reduces a large run to small k-means clusters, so that the quadratic methods (hierarchies and DBSCAN) stay
 * affordable. In a small run each thread is its own. */
#pragma once

#include <stdint.h>

#include "mining/kmeans/points.h"

#define PM_MOST_THREADS_PAIRED 4096

/* Every process has all of it. */
typedef struct {
    size_t count, threads;
    bool exact;      /* each is one thread */
    double *weights; /* the number of threads in each */
    double *scatter; /* their mean squared distance from its centre */
    double *radii;   /* their largest distance from it */
    double *pairs;   /* distances between centres; see pm_pair_index */
    uint32_t *of_thread;
    double *offsets; /* each thread's distance from its centre */
} PmMicroClusters;

/* They are numbered by their lowest thread. Leaves a note if they are not exact. */
PmMicroClusters *pm_micro_clusters_new(const PmPoints *all, unsigned long seed);
void pm_micro_clusters_free(PmMicroClusters *micro);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMicroClusters, pm_micro_clusters_free)

/* The place of two different items in a lower triangle. */
static inline size_t pm_pair_index(size_t a, size_t b)
{
    return a > b ? a * (a - 1) / 2 + b : b * (b - 1) / 2 + a;
}

static inline double pm_micro_distance(const PmMicroClusters *micro, size_t a, size_t b)
{
    return a == b ? 0 : micro->pairs[pm_pair_index(a, b)];
}
