/* Hartigan's improvement of a k-means partition (Hartigan and Wong 1979). */
#pragma once

#include "mining/kmeans/partition.h"

/* Moves single points wherever that lowers the inertia, counting the shift of both centres. In small
 * clusters that finds gains which Lloyd's iteration cannot see. The points are unweighted, all held here and
 * labelled. A pass takes O(rows k dimensions) time, without BLAS. */
void pm_partition_refine(PmPartition *partition, const PmPoints *points);
