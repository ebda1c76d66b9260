#include "mining/centroids.h"

#include <math.h>

typedef struct {
    const PmClustering *clustering;
    const PmMatrix *matrix;
    const double *mean;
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
        double *sum = partial + offset_of(job, row);
        pm_widen_ranges(pm_matrix_row(job->matrix, row), columns, sum, sum + cells, sum + 2 * cells);
    }
}

PmCentroids *pm_centroids_new(const PmClustering *clustering, const PmMatrix *matrix)
{
    size_t cells = clustering->k * matrix->columns;
    double *folded = g_new(double, 3 * cells);
    pm_reduce(matrix->rows, cells, 2 * cells, fold_ranges, &(Job){clustering, matrix, NULL}, folded);
    PmCentroids *centroids = g_new(PmCentroids, 1);
    *centroids = (PmCentroids){matrix->columns, folded, folded + cells, folded + 2 * cells};
    for (size_t i = 0; i < cells; i++) {
        size_t size = clustering->sizes[i / matrix->columns];
        centroids->min[i] = -centroids->min[i];
        centroids->mean[i] = CLAMP(centroids->mean[i] / (double)size, centroids->min[i], centroids->max[i]);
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
        pm_add_squared_deviations(pm_matrix_row(job->matrix, row), job->mean + offset, job->matrix->columns,
                                  squares + offset);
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
        deviations[i] = sqrt(deviations[i] / (double)size);
    }
    return deviations;
}
