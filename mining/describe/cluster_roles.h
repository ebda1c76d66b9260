/* Gathers the clusters whose threads run the same routines, and names each such role. */
#pragma once

#include "core/view/view.h"
#include "mining/cluster/centroids.h"

/* Roles count from 0, the largest first. Noise has none. */
typedef struct {
    size_t count;
    size_t *of_cluster; /* `count` for noise */
    size_t *sizes;      /* in threads */
    GStrv names;        /* a single role has the name "" */
} PmClusterRoles;

/* The centroids' first columns are the view's events. */
PmClusterRoles *pm_cluster_roles_new(const PmView *view, const PmClustering *clustering,
                                     const PmCentroids *centroids);
void pm_cluster_roles_free(PmClusterRoles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmClusterRoles, pm_cluster_roles_free)
