/* Threads that lie far from the centre of their cluster. */
#pragma once

#include "mining/cluster/clustering.h"

/* Returns PmOutliers, all noise among them, each with the column of `features` in which it is farthest from
 * its centre. `magnitude` is what a distance is small against, or 0. */
GArray *pm_find_outliers(const PmClustering *clustering, const PmMatrix *features, double magnitude);
