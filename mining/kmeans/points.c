#include "mining/kmeans/points.h"

#include <cblas.h>
#include <string.h>

#include "core/parallel/processes.h"

double *pm_centre_norms(const double *centres, size_t k, size_t dimensions)
{
    double *norms = g_new(double, k + 1);
#pragma omp parallel for num_threads(pm_workers()) if (k > 1024)
    for (size_t i = 0; i < k; i++) {
        const double *centre = centres + i * dimensions;
        norms[i] = cblas_ddot((int)dimensions, centre, 1, centre, 1);
    }
    return norms;
}

PmPoints *pm_points_new(const PmMatrix *matrix, const double *weights)
{
    PmPoints *points = g_new(PmPoints, 1);
    *points =
        (PmPoints){matrix, weights, pm_centre_norms(matrix->values, matrix->rows.count, matrix->columns)};
    return points;
}

void pm_points_free(PmPoints *points)
{
    g_free(points->norms);
    g_free(points);
}

void pm_block_distances(const PmPoints *points, size_t first, size_t count, const double *centres,
                        const double *centre_norms, size_t k, double *distances)
{
    int dimensions = (int)points->matrix->columns;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)k, dimensions, -2,
                pm_matrix_row(points->matrix, first), dimensions, centres, dimensions, 0, distances, (int)k);
    for (size_t row = 0; row < count; row++) {
        for (size_t c = 0; c < k; c++) {
            double distance = distances[row * k + c] + points->norms[first + row] + centre_norms[c];
            distances[row * k + c] = MAX(distance, 0);
        }
    }
}

static int by_value(const void *a, const void *b, void *values)
{
    double left = ((double *)values)[*(const size_t *)a], right = ((double *)values)[*(const size_t *)b];
    return (left * (1 - 1e-10) > right) - (left < right * (1 - 1e-10));
}

size_t *pm_ascending_order(const double *values, size_t count)
{
    size_t *order = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, by_value, (void *)values);
    return order;
}

/* Adds rows to the set until it has enough, and appends the new ones to `kept` if that is given. */
static size_t collect_distinct(const double *rows, size_t count, size_t columns, size_t enough, GArray *kept)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t i = 0; i < count && g_hash_table_size(seen) < enough; i++)
        if (g_hash_table_add(seen, g_bytes_new_static(rows + i * columns, columns * sizeof *rows)) && kept)
            g_array_append_vals(kept, rows + i * columns, (unsigned)columns);
    return g_hash_table_size(seen);
}

size_t pm_count_distinct_rows(const PmMatrix *matrix, size_t enough)
{
    if (!matrix->rows.spread || pm_process_count() == 1)
        return collect_distinct(matrix->values, matrix->rows.count, matrix->columns, enough, NULL);
    GArray *held = g_array_new(false, false, sizeof(double));
    size_t count = collect_distinct(matrix->values, matrix->rows.count, matrix->columns, enough, held);
    g_autofree double *all =
        pm_processes_join(g_array_free(held, false), count, matrix->columns * sizeof(double), &count);
    return collect_distinct(all, count, matrix->columns, enough, NULL);
}
