/* Escapes a common local minimum of k-means, with too many centres in one group of points and too few in
 * another, by moving one centre. */
#pragma once

#include "mining/kmeans/partition.h"

/* Centres in which the two clusters that are cheapest to merge are one, and the other cluster with the most
 * inertia is split. The partition has at least 3 clusters, and its points are all held here. */
double *pm_relocate_centre(const PmPartition *partition, const PmPoints *points);
