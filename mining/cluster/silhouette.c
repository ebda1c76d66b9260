#include "mining/cluster/silhouette.h"

#include <math.h>
#include <string.h>

typedef struct {
    const PmPoints *points;
    const uint32_t *labels;
    const double *sizes;
    size_t k;
} Job;

static double score_point(const Job *job, size_t row, const double *distances, double *sums)
{
    memset(sums, 0, job->k * sizeof *sums);
    for (size_t other = 0; other < job->points->matrix->rows.count; other++)
        if (other != row)
            sums[job->labels[other]] += pm_point_weight(job->points, other) * sqrt(distances[other]);
    size_t own = job->labels[row];
    double companions = job->sizes[own] - pm_point_weight(job->points, row), outside = INFINITY;
    for (size_t c = 0; c < job->k; c++)
        if (c != own && job->sizes[c] > 0)
            outside = fmin(outside, sums[c] / job->sizes[c]);
    if (companions < 0.5 || isinf(outside))
        return 0;
    double inside = sums[own] / companions;
    return inside == outside ? 0 : (outside - inside) / fmax(inside, outside);
}

static void fold_scores(const void *data, size_t begin, size_t end, double *sum_and_weight)
{
    const Job *job = data;
    const PmPoints *points = job->points;
    size_t rows = points->matrix->rows.count;
    g_autofree double *block = g_new(double, PM_BLOCK_ROWS *rows);
    g_autofree double *sums = g_new(double, job->k);
    for (size_t first = begin; first < end; first += PM_BLOCK_ROWS) {
        size_t count = MIN(PM_BLOCK_ROWS, end - first);
        pm_block_distances(points, first, count, points->matrix->values, points->norms, rows, block);
        for (size_t i = 0; i < count; i++) {
            double weight = pm_point_weight(points, first + i);
            sum_and_weight[0] += weight * score_point(job, first + i, block + i * rows, sums);
            sum_and_weight[1] += weight;
        }
    }
}

double pm_silhouette(const PmPoints *points, const uint32_t *labels, size_t k)
{
    if (k < 2)
        return NAN;
    g_autofree double *sizes = g_new0(double, k);
    for (size_t row = 0; row < points->matrix->rows.count; row++)
        sizes[labels[row]] += pm_point_weight(points, row);
    double sum_and_weight[2];
    pm_reduce(points->matrix->rows, 2, 0, fold_scores, &(Job){points, labels, sizes, k}, sum_and_weight);
    return sum_and_weight[0] / sum_and_weight[1];
}
