/* The rows of a matrix as weighted points, and distances to them. */
#pragma once

#include "core/parallel/matrix.h"

/* As many rows as stay in the cache while their distances are used. */
#define PM_BLOCK_ROWS 128

/* Threads that differ by less than this part of their magnitude are the same for any practical purpose. */
#define PM_LEAST_DIFFERENCE 0.01

typedef struct {
    const PmMatrix *matrix;
    const double *weights; /* NULL if each counts once */
    double *norms;         /* each row's squared length */
} PmPoints;

/* Borrows the matrix and the weights. */
PmPoints *pm_points_new(const PmMatrix *matrix, const double *weights);
void pm_points_free(PmPoints *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPoints, pm_points_free)

static inline double pm_point_weight(const PmPoints *points, size_t row)
{
    return points->weights ? points->weights[row] : 1;
}

static inline double pm_squared_distance(const double *a, const double *b, size_t dimensions)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < dimensions; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/* The squared lengths of k centres. */
double *pm_centre_norms(const double *centres, size_t k, size_t dimensions);

/* Fills `distances`, count x k, with the squared distances from rows [first, first + count) to k centres.
 *
 * One matrix product gives them as |x|^2 + |c|^2 - 2 x.c, so the error is relative to the lengths. That
 * suits centred points; where the last digits matter, use pm_squared_distance.
 */
void pm_block_distances(const PmPoints *points, size_t first, size_t count, const double *centres,
                        const double *centre_norms, size_t k, double *distances);

/* The indices that sort values of 0 or more; those equal but for rounding keep their order. Rows that are
 * drawn or visited by their length give the same result however the threads are numbered. */
size_t *pm_ascending_order(const double *values, size_t count);

/* The number of different rows in the whole matrix, or `enough` if there are at least that many. */
size_t pm_count_distinct_rows(const PmMatrix *matrix, size_t enough);
