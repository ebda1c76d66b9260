#include "mining/kmeans/hartigan.h"

enum {
    MOST_PASSES = 20
};

/* Adds a point to a cluster with `sign` 1, and takes it out with -1. */
static void shift_centre(PmPartition *partition, size_t cluster, const double *point, double sign)
{
    double *centre = pm_partition_centre(partition, cluster);
    double step = sign / (partition->sizes[cluster] += sign);
    for (size_t i = 0; i < partition->dimensions; i++)
        centre[i] += step * (point[i] - centre[i]);
}

/* What the inertia changes by, in size, when the point joins (1) or leaves (-1) the cluster. */
static double stake_of(const PmPartition *partition, size_t cluster, const double *point, double sign)
{
    double size = partition->sizes[cluster];
    return size / (size + sign) *
           pm_squared_distance(point, pm_partition_centre(partition, cluster), partition->dimensions);
}

static bool move_if_better(PmPartition *partition, const double *point, uint32_t *label)
{
    if (partition->sizes[*label] < 2)
        return false;
    uint32_t best = *label;
    double least = stake_of(partition, best, point, -1);
    for (uint32_t c = 0; c < partition->k; c++) {
        double cost = c == *label ? least : stake_of(partition, c, point, 1);
        if (cost < least * (1 - 1e-9)) {
            least = cost;
            best = c;
        }
    }
    if (best == *label)
        return false;
    shift_centre(partition, *label, point, -1);
    shift_centre(partition, best, point, 1);
    *label = best;
    return true;
}

void pm_partition_refine(PmPartition *partition, const PmPoints *points)
{
    size_t rows = points->matrix->rows.count;
    g_autofree size_t *order = pm_ascending_order(points->norms, rows);
    bool moved = true;
    for (int pass = 0; moved && pass < MOST_PASSES; pass++) {
        moved = false;
        for (size_t i = 0; i < rows; i++)
            moved |= move_if_better(partition, pm_matrix_row(points->matrix, order[i]),
                                    &partition->labels[order[i]]);
    }
    pm_partition_settle(partition, points);
}
