/* Runs the chosen clustering method, and scores the values of k or eps that were not taken. */
#pragma once

#include "mining/cluster/clustering.h"
#include "mining/kmeans/partition.h"

/* Returns the settled partition, with any noise as its last cluster. Fills in the clustering's `scores`,
 * `hierarchy`, `has_noise` and `nearest`, the last in the partition's numbering. */
PmPartition *pm_divide_threads(PmClustering *clustering, const PmFeatures *features, const PmMatrix *values,
                               const PmClusterOptions *options, GError **error);
