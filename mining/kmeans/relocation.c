#include "mining/kmeans/relocation.h"

#include <math.h>
#include <string.h>

#include "mining/kmeans/seeding.h"

/* The halves of a split start this part of the way to the cluster's farthest point, on either side. */
#define SPLIT_OFFSET 0.1

/* By Ward's criterion: the inertia that the merge adds. */
static void find_cheapest_merge(const PmPartition *partition, size_t *kept, size_t *freed)
{
    double least = INFINITY;
    for (size_t b = 1; b < partition->k; b++) {
        for (size_t a = 0; a < b; a++) {
            double cost = pm_squared_distance(pm_partition_centre(partition, a),
                                              pm_partition_centre(partition, b), partition->dimensions) /
                          (1 / partition->sizes[a] + 1 / partition->sizes[b]);
            if (cost < least * (1 - 1e-10)) {
                least = cost;
                *kept = a;
                *freed = b;
            }
        }
    }
}

double *pm_relocate_centre(const PmPartition *partition, const PmPoints *points)
{
    size_t kept = 0, freed = 1, dimensions = partition->dimensions;
    find_cheapest_merge(partition, &kept, &freed);
    g_autofree double *inertias = g_new0(double, partition->k);
    for (size_t row = 0; row < points->matrix->rows.count; row++)
        inertias[partition->labels[row]] += pm_point_weight(points, row) * partition->distances[row];
    inertias[kept] = inertias[freed] = 0;
    size_t split = pm_farthest_row(inertias, partition->k);

    g_autofree double *reach = g_new(double, points->matrix->rows.count);
    for (size_t row = 0; row < points->matrix->rows.count; row++)
        reach[row] = partition->labels[row] == split ? partition->distances[row] : 0;
    const double *farthest =
        pm_matrix_row(points->matrix, pm_farthest_row(reach, points->matrix->rows.count));

    double *centres = g_new(double, partition->k *dimensions);
    memcpy(centres, partition->centres, partition->k * dimensions * sizeof *centres);
    double *merged = centres + kept * dimensions, *half = centres + split * dimensions,
           *other_half = centres + freed * dimensions;
    for (size_t i = 0; i < dimensions; i++) {
        double offset = SPLIT_OFFSET * (farthest[i] - half[i]);
        merged[i] = (merged[i] + other_half[i]) / 2;
        other_half[i] = half[i] + offset;
        half[i] -= offset;
    }
    return centres;
}
