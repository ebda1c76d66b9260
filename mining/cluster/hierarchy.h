/* Agglomerative clustering: the two nearest groups are joined until one is left. */
#pragma once

#include "mining/cluster/micro_clusters.h"

typedef enum {
    PM_LINK_AVERAGE,
    PM_LINK_WARD,
    PM_LINK_COMPLETE,
} PmLinkage;

/* Leaves are nodes 0 to leaves - 1, and merge i makes node leaves + i, as in SciPy. */
typedef struct {
    size_t left, right;
    double height;
} PmMerge;

typedef struct {
    size_t leaves, threads;
    PmMerge *merges;   /* leaves - 1, by rising height */
    uint32_t *leaf_of; /* by thread */
} PmHierarchy;

/* Follows chains of nearest neighbours, in O(count^2) time. It uses up the micro-clusters' `pairs`. */
PmHierarchy *pm_hierarchy_new(PmMicroClusters *micro, PmLinkage linkage);
void pm_hierarchy_free(PmHierarchy *hierarchy);

/* Each thread's group when the last k - 1 merges are undone. k is from 1 to the number of leaves. */
uint32_t *pm_hierarchy_cut(const PmHierarchy *hierarchy, size_t k);
