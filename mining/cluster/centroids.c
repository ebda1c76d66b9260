#include "mining/cluster/centroids.h"

#include <math.h>

typedef struct {
    const PmClustering *clustering;
    const PmMatrix *matrix;
    const double *origins; /* k x columns; sums are taken from these, so that they keep small differences */
} Job;

static size_t offset_of(const Job *job, size_t row)
{
    return job->clustering->labels[job->matrix->rows.first + row] * job->matrix->columns;
}

static void fold_ranges(const void *data, size_t begin, size_t end, double *partial)
{
    const Job *job = data;
    size_t columns = job->matrix->columns, cells = job->clustering->k * columns;
    for (size_t row = begin; row < end; row++) {
        const double *values = pm_matrix_row(job->matrix, row), *origin = job->origins + offset_of(job, row);
        double *sum = partial + offset_of(job, row), *minus_min = sum + cells, *max = minus_min + cells;
#pragma omp simd
        for (size_t c = 0; c < columns; c++) {
            double value = values[c], negated = -value, lowest = minus_min[c], highest = max[c];
            sum[c] += value - origin[c];
            minus_min[c] = MAX(lowest, negated);
            max[c] = MAX(highest, value);
        }
    }
}

PmCentroids *pm_centroids_new(const PmClustering *clustering, const PmMatrix *matrix)
{
    size_t cells = clustering->k * matrix->columns;
    g_autofree double *origins = pm_matrix_fetch_rows(matrix, clustering->representatives, clustering->k);
    double *all = g_new0(double, 4 * cells);
    pm_reduce(matrix->rows, cells, 2 * cells, fold_ranges, &(Job){clustering, matrix, origins}, all);
    PmCentroids *centroids = g_new(PmCentroids, 1);
    *centroids = (PmCentroids){matrix->columns, all, all + cells, all + 2 * cells, all + 3 * cells};
    for (size_t i = 0; i < cells; i++) {
        size_t size = clustering->sizes[i / matrix->columns];
        double offset = centroids->mean[i] / (double)size;
        centroids->min[i] = -centroids->min[i];
        centroids->mean[i] = origins[i] + offset;
        centroids->rest[i] = offset - (centroids->mean[i] - origins[i]);
    }
    return centroids;
}

void pm_centroids_free(PmCentroids *centroids)
{
    g_free(centroids->mean);
    g_free(centroids);
}

static void fold_squares(const void *data, size_t begin, size_t end, double *squares)
{
    const Job *job = data;
    for (size_t row = begin; row < end; row++) {
        size_t offset = offset_of(job, row);
        pm_add_squared_deviations(pm_matrix_row(job->matrix, row), job->origins + offset,
                                  job->matrix->columns, squares + offset);
    }
}

double *pm_centroid_deviations(const PmCentroids *centroids, const PmClustering *clustering,
                               const PmMatrix *matrix)
{
    size_t cells = clustering->k * matrix->columns;
    double *deviations = g_new(double, cells);
    pm_reduce(matrix->rows, cells, 0, fold_squares, &(Job){clustering, matrix, centroids->mean}, deviations);
    for (size_t i = 0; i < cells; i++) {
        size_t size = clustering->sizes[i / matrix->columns];
        deviations[i] = sqrt(fmax(deviations[i] / (double)size - centroids->rest[i] * centroids->rest[i], 0));
    }
    return deviations;
}
