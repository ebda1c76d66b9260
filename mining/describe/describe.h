/* Says in words what sets a cluster apart. */
#pragma once

#include "mining/describe/cluster_roles.h"

/* A sentence for each cluster: its hosts if it follows them, the events in which its mean differs most from
 * that of the other threads of its role, and how its own threads differ. The first cluster of a role also
 * tells what sets the role apart. */
GStrv pm_describe_clusters(const PmView *view, const PmMatrix *values, const PmClustering *clustering,
                           const PmCentroids *centroids, const PmClusterRoles *roles);
