/* The options and the result of clustering, which all its methods and tables share. */
#pragma once

#include <stdint.h>

#include "mining/cluster/hierarchy.h"
#include "mining/pca/features.h"
#include "mining/pca/pca.h"

typedef enum {
    PM_METHOD_KMEANS,
    PM_METHOD_AVERAGE,
    PM_METHOD_WARD,
    PM_METHOD_COMPLETE,
    PM_METHOD_DBSCAN,
} PmClusterMethod;

#define PM_METHOD_NAMES "kmeans|average|ward|complete|dbscan"

typedef struct {
    size_t k; /* 0 to choose */
    PmScale scale;
    PmComponents reduction; /* all 0 for none */
    size_t restarts;
    unsigned long seed;
    bool with_scores, with_plane, with_outliers;
    PmClusterMethod method;
    double eps;                /* of DBSCAN; 0 to choose */
    size_t min_points;         /* likewise */
    const GArray *metric_ends; /* as pm_features_of_metrics takes them */
    const bool *is_work;       /* by column, and false for waiting; NULL if all are */
} PmClusterOptions;

typedef struct {
    size_t k;
    double inertia, silhouette;
    bool chosen;
    double eps; /* these two are DBSCAN's */
    size_t noise;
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
    PmHierarchy *hierarchy;  /* of the methods that make one */
    bool has_noise;          /* the last of the k is no cluster, but the threads that are in none */
    uint32_t *nearest;       /* with noise: the cluster from whose centre each distance is taken */
} PmClustering;

static inline bool pm_cluster_is_noise(const PmClustering *clustering, size_t cluster)
{
    return clustering->has_noise && cluster + 1 == clustering->k;
}

/* As users see it: from 1, and 0 for noise. */
static inline double pm_cluster_number(const PmClustering *clustering, size_t cluster)
{
    return pm_cluster_is_noise(clustering, cluster) ? 0 : (double)(cluster + 1);
}
