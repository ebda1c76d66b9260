/* Principal components of a centred matrix. */
#pragma once

#include "core/parallel/matrix.h"

/* How many components to find: `count`, or else the fewest that explain `fraction` of the variance. */
typedef struct {
    size_t count;
    double fraction;
} PmComponents;

typedef struct {
    size_t rank;       /* the components whose variance is more than rounding */
    double *variances; /* of all of them, descending; divided by rows - 1 */
    double total_variance;
    size_t count, columns;
    double *axes; /* count x columns, orthonormal; each one's largest entry is positive */
} PmPca;

/* Decomposes the covariance matrix, or the rows' Gram matrix where that is smaller. With m the smaller and
 * M the larger side, takes O(M m^2) time and O(m^2) memory. At most `rank` components are found. */
PmPca *pm_pca_new(const PmMatrix *centred, PmComponents wanted, GError **error);
void pm_pca_free(PmPca *pca);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPca, pm_pca_free)

/* Replaces each row by its scores, of which there must be at least one. */
void pm_pca_project(const PmPca *pca, PmMatrix *centred);
