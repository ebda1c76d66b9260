/* Chooses the first centres of k-means, and makes the random generators that clustering uses. */
#pragma once

#include <gsl/gsl_rng.h>

#include "mining/kmeans/points.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

/* A generator of its own for each `stream` of one seed, so that work may run in any order. */
gsl_rng *pm_random_new(unsigned long seed, unsigned long stream);

/* The row with the largest distance; of those equal but for rounding, the first. */
size_t pm_farthest_row(const double *distances, size_t rows);

/* Greedy k-means++ (Arthur and Vassilvitskii 2007): each centre is the best of a few points drawn in
 * proportion to their weight and squared distance from the centres so far, and the farthest point, which is
 * seldom drawn even where it is worth a centre.
 *
 * All rows must be held here. Returns k x dimensions values; with fewer than k different rows, some repeat.
 * Takes O(rows dimensions k log k) time.
 */
double *pm_seed_centres(const PmPoints *points, size_t k, gsl_rng *random);
