/* Times one numeric kernel on a matrix of raw doubles, without loading or output.
 * Prints the seconds and a result that the peer's can be checked against. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "mining/cluster/cluster.h"
#include "mining/cluster/clustering.h"
#include "stats/numeric/correlation.h"

static PmMatrix *read_matrix(const char *path, size_t columns)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || !columns)
        return NULL;
    size_t rows = g_mapped_file_get_length(file) / sizeof(double) / columns;
    PmMatrix *matrix = pm_matrix_new(pm_row_range_whole(rows), columns, NULL);
    if (matrix)
        memcpy(matrix->values, g_mapped_file_get_contents(file), rows * columns * sizeof(double));
    return matrix;
}

/* The inertia. */
static double run_kmeans(const PmMatrix *matrix, size_t k)
{
    PmClusterOptions options = {.k = k, .scale = PM_SCALE_NONE, .restarts = 10, .seed = 1};
    g_autoptr(PmClustering) clustering = pm_cluster(matrix, &options, NULL);
    double inertia = 0;
    for (size_t row = 0; row < matrix->rows.count; row++)
        inertia += clustering->distances[row] * clustering->distances[row];
    return inertia;
}

/* The first component's variance. */
static double run_pca(const PmMatrix *matrix, size_t components)
{
    g_autoptr(PmFeatures) features = pm_features_of_metrics(matrix, NULL, PM_SCALE_NONE, NULL);
    g_autoptr(PmPca) pca = pm_pca_new(features->matrix, (PmComponents){.count = components}, NULL);
    pm_pca_project(pca, features->matrix);
    return pca->variances[0];
}

/* The sum of all r. */
static double run_correlation(const PmMatrix *matrix, G_GNUC_UNUSED size_t unused)
{
    g_autoptr(PmMoments) moments = pm_moments_new(matrix, false);
    double sum = 0;
    for (size_t a = 0; a < matrix->columns; a++)
        for (size_t b = 0; b < matrix->columns; b++)
            sum += pm_pearson(moments, a, b);
    return sum;
}

int main(int argc, char **argv)
{
    static double (*const kernels[])(const PmMatrix *, size_t) = {run_kmeans, run_pca, run_correlation};
    int kernel = argc == 5 ? pm_word_index(argv[1], "kmeans|pca|correlation") : -1;
    g_autoptr(PmMatrix) matrix = kernel >= 0 ? read_matrix(argv[2], strtoul(argv[3], NULL, 10)) : NULL;
    if (!matrix) {
        fputs("usage: kernels kmeans|pca|correlation FILE COLUMNS COUNT\n", stderr);
        return 2;
    }
    gint64 start = g_get_monotonic_time();
    double result = kernels[kernel](matrix, strtoul(argv[4], NULL, 10));
    printf("%.6f %.17g\n", (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND, result);
    return 0;
}
