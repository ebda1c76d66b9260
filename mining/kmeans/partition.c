#include "mining/kmeans/partition.h"

#include <math.h>
#include <string.h>

#define NO_LABEL UINT32_MAX

/* A squared distance below this part of the squared length has lost most digits in the matrix product. */
#define CANCELLED 1e-10

PmPartition *pm_partition_new(const PmPoints *points, const double *centres, size_t k)
{
    size_t rows = points->matrix->rows.count, dimensions = points->matrix->columns;
    PmPartition *partition = g_new(PmPartition, 1);
    *partition = (PmPartition){.k = k,
                               .dimensions = dimensions,
                               .centres = g_new(double, k *dimensions),
                               .sizes = g_new0(double, k),
                               .labels = g_new(uint32_t, rows + 1),
                               .distances = g_new(double, rows + 1)};
    memcpy(partition->centres, centres, k * dimensions * sizeof *centres);
    memset(partition->labels, 0xff, rows * sizeof *partition->labels);
    return partition;
}

PmPartition *pm_partition_by_labels(const PmPoints *points, const uint32_t *labels, size_t k)
{
    g_autofree double *origin = g_new0(double, k * points->matrix->columns);
    PmPartition *partition = pm_partition_new(points, origin, k);
    memcpy(partition->labels, labels, points->matrix->rows.count * sizeof *labels);
    pm_partition_settle(partition, points);
    return partition;
}

void pm_partition_free(PmPartition *partition)
{
    g_free(partition->centres);
    g_free(partition->sizes);
    g_free(partition->labels);
    g_free(partition->distances);
    g_free(partition);
}

/* The totals have, for each cluster, the weighted sum of its points, their weight and their number. */
static size_t totals_width(const PmPartition *partition)
{
    return partition->dimensions + 2;
}

static void totals_point(double *totals, const double *point, size_t dimensions, double weight)
{
#pragma omp simd
    for (size_t i = 0; i < dimensions; i++)
        totals[i] += weight * point[i];
    totals[dimensions] += weight;
    totals[dimensions + 1] += weight > 0 ? 1 : -1;
}

typedef struct {
    PmPartition *partition;
    const PmPoints *points;
    const double *centre_norms;
    bool tallies_moves;
} Job;

enum {
    INERTIA,
    MOVED,
    TOTALS_CHANGES
};

/* The lowest of those within `slack` of the least. */
static uint32_t nearest_centre(const double *distances, size_t k, double slack)
{
    uint32_t nearest = 0;
    for (uint32_t c = 1; c < k; c++)
        nearest = distances[c] < distances[nearest] - slack ? c : nearest;
    return nearest;
}

/* For tight groups that lie far from the mean thread. Returns the slack that is left. */
static double measure_close_centres(const Job *job, size_t row, double *distances)
{
    const PmMatrix *matrix = job->points->matrix;
    double norm = job->points->norms[row];
    for (size_t c = 0; c < job->partition->k; c++)
        if (distances[c] < CANCELLED * norm)
            distances[c] = pm_squared_distance(pm_matrix_row(matrix, row),
                                               pm_partition_centre(job->partition, c), matrix->columns);
    return 1e-28 * norm;
}

static void fold_map(const void *data, size_t begin, size_t end, double *partial)
{
    const Job *job = data;
    PmPartition *partition = job->partition;
    size_t k = partition->k, width = totals_width(partition);
    g_autofree double *block = g_new(double, PM_BLOCK_ROWS *k);
    for (size_t row = begin; row < end; row++) {
        size_t place = (row - begin) % PM_BLOCK_ROWS;
        if (place == 0)
            pm_block_distances(job->points, row, MIN(PM_BLOCK_ROWS, end - row), partition->centres,
                               job->centre_norms, k, block);
        double *distances = block + place * k;
        /* What differs by rounding alone is a tie, or the cut between processes would decide. */
        double slack = 1e-13 * (job->points->norms[row] + distances[0]);
        uint32_t nearest = nearest_centre(distances, k, slack), former = partition->labels[row];
        if (distances[nearest] < CANCELLED * job->points->norms[row]) {
            slack = measure_close_centres(job, row, distances);
            nearest = nearest_centre(distances, k, slack);
        }
        /* A point does not leave for a centre that is as near, or twins would trade it for ever. */
        if (former != NO_LABEL && job->tallies_moves && distances[former] <= distances[nearest] + slack)
            nearest = former;
        double weight = pm_point_weight(job->points, row);
        partition->labels[row] = nearest;
        partition->distances[row] = distances[nearest];
        partial[INERTIA] += weight * distances[nearest];
        if (nearest == former || !job->tallies_moves)
            continue;
        const double *point = pm_matrix_row(job->points->matrix, row);
        partial[MOVED]++;
        totals_point(partial + TOTALS_CHANGES + nearest * width, point, partition->dimensions, weight);
        if (former != NO_LABEL)
            totals_point(partial + TOTALS_CHANGES + former * width, point, partition->dimensions, -weight);
    }
}

/* Returns whether any point moved, and brings `totals`, if there is one, up to date. */
static bool assign(PmPartition *partition, const PmPoints *points, double *totals)
{
    size_t changes = totals ? partition->k * totals_width(partition) : 0;
    g_autofree double *norms = pm_centre_norms(partition->centres, partition->k, partition->dimensions);
    g_autofree double *folded = g_new(double, TOTALS_CHANGES + changes);
    pm_reduce(points->matrix->rows, TOTALS_CHANGES + changes, 0, fold_map,
              &(Job){partition, points, norms, totals != NULL}, folded);
    for (size_t i = 0; i < changes; i++)
        totals[i] += folded[TOTALS_CHANGES + i];
    partition->inertia = folded[INERTIA];
    return folded[MOVED] > 0;
}

void pm_partition_assign(PmPartition *partition, const PmPoints *points)
{
    assign(partition, points, NULL);
}

/* Returns by how much that lowers the inertia. */
static double move_centres(PmPartition *partition, const double *totals)
{
    size_t dimensions = partition->dimensions;
    double gain = 0;
    for (size_t c = 0; c < partition->k; c++) {
        const double *sums = totals + c * totals_width(partition);
        double *centre = pm_partition_centre(partition, c);
        partition->sizes[c] = sums[dimensions + 1] > 0 ? sums[dimensions] : 0;
        for (size_t i = 0; partition->sizes[c] > 0 && i < dimensions; i++) {
            double mean = sums[i] / sums[dimensions];
            gain += sums[dimensions] * (mean - centre[i]) * (mean - centre[i]);
            centre[i] = mean;
        }
    }
    return gain;
}

static void fold_totals(const void *data, size_t begin, size_t end, double *totals)
{
    const Job *job = data;
    for (size_t row = begin; row < end; row++)
        totals_point(totals + job->partition->labels[row] * totals_width(job->partition),
                     pm_matrix_row(job->points->matrix, row), job->partition->dimensions,
                     pm_point_weight(job->points, row));
}

static void recount(PmPartition *partition, const PmPoints *points, double *totals)
{
    pm_reduce(points->matrix->rows, partition->k * totals_width(partition), 0, fold_totals,
              &(Job){.partition = partition, .points = points}, totals);
    move_centres(partition, totals);
}

static void fold_distances(const void *data, size_t begin, size_t end, double *inertia_and_largest)
{
    const Job *job = data;
    PmPartition *partition = job->partition;
    for (size_t row = begin; row < end; row++) {
        double distance = pm_squared_distance(pm_matrix_row(job->points->matrix, row),
                                              pm_partition_centre(partition, partition->labels[row]),
                                              partition->dimensions);
        partition->distances[row] = distance;
        inertia_and_largest[0] += pm_point_weight(job->points, row) * distance;
        inertia_and_largest[1] = MAX(inertia_and_largest[1], distance);
    }
}

/* Returns the largest squared distance. */
static double measure(PmPartition *partition, const PmPoints *points)
{
    double inertia_and_largest[2];
    pm_reduce(points->matrix->rows, 1, 1, fold_distances, &(Job){.partition = partition, .points = points},
              inertia_and_largest);
    partition->inertia = inertia_and_largest[0];
    return inertia_and_largest[1];
}

void pm_partition_settle(PmPartition *partition, const PmPoints *points)
{
    g_autofree double *totals = g_new(double, partition->k *totals_width(partition));
    recount(partition, points, totals);
    measure(partition, points);
}

typedef struct {
    const PmPartition *partition;
    size_t first;
    double distance;
} Search;

static void fold_first_at_distance(const void *data, size_t begin, size_t end, double *minus_row)
{
    const Search *search = data;
    for (size_t row = end; row-- > begin;)
        if (search->partition->distances[row] == search->distance)
            *minus_row = -(double)(search->first + row);
}

/* Returns whether there was an empty cluster that could be filled. */
static bool repair_empty_clusters(PmPartition *partition, const PmPoints *points, double *totals)
{
    PmRowRange share = points->matrix->rows;
    bool repaired = false;
    for (uint32_t c = 0; c < partition->k; c++) {
        if (partition->sizes[c] > 0)
            continue;
        double farthest = measure(partition, points), minus_row;
        if (farthest == 0)
            break;
        pm_reduce(share, 0, 1, fold_first_at_distance, &(Search){partition, share.first, farthest},
                  &minus_row);
        size_t row = (size_t)-minus_row;
        if (row >= share.first && row - share.first < share.count)
            partition->labels[row - share.first] = c;
        recount(partition, points, totals);
        repaired = true;
    }
    return repaired;
}

void pm_partition_improve(PmPartition *partition, const PmPoints *points, size_t most_steps, double tolerance)
{
    g_autofree double *totals = g_new0(double, partition->k *totals_width(partition));
    memset(partition->labels, 0xff, points->matrix->rows.count * sizeof *partition->labels);
    for (size_t step = 0; step < most_steps && assign(partition, points, totals); step++) {
        double gain = move_centres(partition, totals);
        partition->inertia = MAX(partition->inertia - gain, 0);
        if (!repair_empty_clusters(partition, points, totals) && gain < tolerance * partition->inertia)
            break;
    }
}
