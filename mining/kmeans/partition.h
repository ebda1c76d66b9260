/* Points divided among centres, and Lloyd's iteration, which improves the division (Lloyd 1982). */
#pragma once

#include <stdint.h>

#include "mining/kmeans/points.h"

typedef struct {
    size_t k, dimensions;
    double *centres;   /* k x dimensions */
    double *sizes;     /* each cluster's weight */
    uint32_t *labels;  /* of the rows held here */
    double *distances; /* squared, from each of those rows to its centre */
    double inertia;
} PmPartition;

/* Copies the centres. No point has a label yet. */
PmPartition *pm_partition_new(const PmPoints *points, const double *centres, size_t k);

/* A settled partition with a copy of these labels, one for each row held here. */
PmPartition *pm_partition_by_labels(const PmPoints *points, const uint32_t *labels, size_t k);

void pm_partition_free(PmPartition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPartition, pm_partition_free)

static inline double *pm_partition_centre(const PmPartition *partition, size_t cluster)
{
    return partition->centres + cluster * partition->dimensions;
}

/* Labels each point with its nearest centre, the lower one in a tie. The centres stay. */
void pm_partition_assign(PmPartition *partition, const PmPoints *points);

/* Assigns points and moves centres in turn, until no label changes, a step gains less than `tolerance`
 * times the inertia, or `most_steps` are done. A cluster that empties gets the point farthest from its
 * centre. Afterwards each centre is the mean of its points. A step takes O(rows k dimensions) time. */
void pm_partition_improve(PmPartition *partition, const PmPoints *points, size_t most_steps,
                          double tolerance);

/* Works out centres, sizes, distances and inertia from the labels, to full precision. */
void pm_partition_settle(PmPartition *partition, const PmPoints *points);
