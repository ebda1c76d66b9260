/* Each cluster's statistics for each column of a matrix. */
#pragma once

#include "mining/cluster/clustering.h"

typedef struct {
    size_t columns;
    double *mean, *min, *max; /* k x columns, like the next */
    double *rest;             /* what the mean lost in rounding, which matters near 1e15 */
} PmCentroids;

PmCentroids *pm_centroids_new(const PmClustering *clustering, const PmMatrix *matrix);
void pm_centroids_free(PmCentroids *centroids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCentroids, pm_centroids_free)

/* With a cluster's threads as a whole population. */
double *pm_centroid_deviations(const PmCentroids *centroids, const PmClustering *clustering,
                               const PmMatrix *matrix);
