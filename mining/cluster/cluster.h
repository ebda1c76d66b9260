/* Clusters the threads of a matrix, from scaling to the numbers that describe each cluster. */
#pragma once

#include "mining/cluster/clustering.h"

PmClustering *pm_cluster(const PmMatrix *values, const PmClusterOptions *options, GError **error);
void pm_clustering_free(PmClustering *clustering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmClustering, pm_clustering_free)
