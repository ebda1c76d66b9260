/* A way out of k-means' commonest dead end: too many centres in one crowd, and too few in another. */
#pragma once

#include "mining/kmeans/partition.h"

/* Centres in which the two clusters that are cheapest to merge are one, and the other cluster with the most
 * inertia is split. The partition has at least 3 clusters, and its points are all held here. */
double *pm_relocate_centre(const PmPartition *partition, const PmPoints *points);
