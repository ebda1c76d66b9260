/* Says in words what sets a cluster apart. */
#pragma once

#include "core/view/view.h"
#include "mining/cluster/centroids.h"

/* A sentence for each cluster: the events in which its mean differs most from that of all other threads,
 * and its hosts if it follows them. */
GStrv pm_describe_clusters(const PmView *view, const PmClustering *clustering, const PmCentroids *centroids);
