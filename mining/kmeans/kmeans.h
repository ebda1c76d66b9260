/* The k-means algorithm, with restarts on a coreset. */
#pragma once

#include "mining/kmeans/coreset.h"
#include "mining/kmeans/partition.h"

/* Seeds and improves `restarts` partitions of the coreset, and takes the best to all points.
 *
 * The points have at least k different rows. The result is the same on any number of workers.
 */
PmPartition *pm_kmeans(const PmPoints *all, const PmCoreset *coreset, size_t k, size_t restarts,
                       unsigned long seed);

/* Takes the centres of a partition of the coreset to all points, and improves them there. */
PmPartition *pm_kmeans_finish(const PmPoints *all, const PmCoreset *coreset, const PmPartition *start);
