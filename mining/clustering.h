/* Clusters the threads of a matrix, from scaling to the numbers that describe each cluster. */
#pragma once

#include <stdint.h>

#include "mining/features.h"
#include "mining/pca.h"

typedef struct {
    size_t k; /* 0 to choose */
    PmScale scale;
    PmComponents reduction; /* all 0 for none */
    size_t restarts;
    unsigned long seed;
    bool with_scores, with_plane, with_outliers;
} PmClusterOptions;

typedef struct {
    size_t k;
    double inertia, silhouette;
} PmClusterScore;

typedef struct {
    size_t thread, event;
} PmOutlier;

/* Clusters count from 0, the largest first, ties by their lowest member. Arrays by thread cover all
 * threads, on every process. */
typedef struct {
    size_t k;
    bool chosen;
    size_t *sizes;
    uint32_t *labels;
    double *distances;       /* to the centre, in the space that was clustered */
    size_t *representatives; /* the thread nearest each centre */
    GArray *scores;          /* of PmClusterScore, if asked for */
    GArray *outliers;        /* of PmOutlier, ascending, if asked for */
    PmMatrix *plane;         /* the first one or two components, if asked for and anything varies */
    double plane_shares[2];  /* of the variance */
} PmClustering;

PmClustering *pm_cluster(const PmMatrix *values, const PmClusterOptions *options, GError **error);
void pm_clustering_free(PmClustering *clustering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmClustering, pm_clustering_free)
