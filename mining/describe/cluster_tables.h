/* The tables of cluster. Clusters count from 1 in them, and noise is 0. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"
#include "mining/cluster/clustering.h"

PmTable *pm_cluster_summary_table(const PmView *view, const PmMatrix *values, const PmClustering *clustering);
PmTable *pm_cluster_threads_table(const PmView *view, const PmClustering *clustering);
PmTable *pm_cluster_centroids_table(const PmView *view, const PmMatrix *values,
                                    const PmClustering *clustering);
PmTable *pm_cluster_scores_table(const PmClustering *clustering);
PmTable *pm_cluster_outliers_table(const PmView *view, const PmClustering *clustering);

/* The clustering has a hierarchy. The plot data are its leaves: rank,thread,size,cluster. */
PmTable *pm_cluster_dendrogram_table(const PmView *view, const PmClustering *clustering);

/* For plots: rank,thread,cluster,pc1,pc2,outlier, with the components' variance as its own plot data. */
PmTable *pm_cluster_plane_table(const PmView *view, const PmClustering *clustering);
