#include "mining/kmeans/seeding.h"

#include <math.h>
#include <string.h>

gsl_rng *pm_random_new(unsigned long seed, unsigned long stream)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, (seed * 2654435761UL + stream * 40503UL + 1) & 0xffffffffUL);
    return random;
}

/* With a chance in proportion to its step in the running totals. */
static size_t draw_index(const double *running, size_t rows, gsl_rng *random)
{
    double target = gsl_rng_uniform(random) * running[rows - 1];
    size_t low = 0, high = rows - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (running[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

size_t pm_farthest_row(const double *distances, size_t rows)
{
    size_t farthest = 0;
    for (size_t row = 1; row < rows; row++)
        farthest = distances[row] > distances[farthest] * (1 + 1e-10) ? row : farthest;
    return farthest;
}

/* Of `tries` candidates, the one that leaves the least inertia. */
static size_t best_candidate(const PmPoints *points, const double *nearest, const double *distances,
                             size_t tries)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t t = 0; t < tries; t++) {
        double inertia = 0;
        for (size_t row = 0; row < points->matrix->rows.count; row++)
            inertia += pm_point_weight(points, row) * MIN(nearest[row], distances[row * tries + t]);
        /* Two points that gain only each other tie; rounding must not choose between them. */
        if (inertia < least * (1 - 1e-10)) {
            least = inertia;
            best = t;
        }
    }
    return best;
}

double *pm_seed_centres(const PmPoints *points, size_t k, gsl_rng *random)
{
    size_t rows = points->matrix->rows.count, dimensions = points->matrix->columns;
    size_t most_tries = 3 + (size_t)log((double)k), row_bytes = dimensions * sizeof(double);
    double *centres = g_new(double, k *dimensions);
    g_autofree double *nearest = g_new(double, rows);
    g_autofree double *running = g_new(double, rows);
    g_autofree double *candidates = g_new(double, most_tries *dimensions);
    g_autofree double *distances = g_new(double, rows *most_tries);
    g_autofree size_t *order = pm_ascending_order(points->norms, rows);
    for (size_t row = 0; row < rows; row++)
        nearest[row] = INFINITY;

    for (size_t c = 0; c < k; c++) {
        double total = 0;
        for (size_t i = 0; i < rows; i++)
            running[i] = total += pm_point_weight(points, order[i]) * (c ? nearest[order[i]] : 1);
        size_t tries = c ? most_tries : 1;
        for (size_t t = 0; t < tries; t++) {
            size_t row = t == 1 ? pm_farthest_row(nearest, rows) : order[draw_index(running, rows, random)];
            memcpy(candidates + t * dimensions, pm_matrix_row(points->matrix, row), row_bytes);
        }
        g_autofree double *norms = pm_centre_norms(candidates, tries, dimensions);
        for (size_t first = 0; first < rows; first += PM_BLOCK_ROWS)
            pm_block_distances(points, first, MIN(PM_BLOCK_ROWS, rows - first), candidates, norms, tries,
                               distances + first * tries);
        size_t best = best_candidate(points, nearest, distances, tries);
        memcpy(centres + c * dimensions, candidates + best * dimensions, row_bytes);
        for (size_t row = 0; row < rows; row++)
            nearest[row] = MIN(nearest[row], distances[row * tries + best]);
    }
    return centres;
}
