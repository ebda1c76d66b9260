/* A dense row-major matrix with a row for each thread. Numeric kernels work on this and never on a trial. */
#pragma once

#include "core/base/error.h"
#include "core/parallel/parallel.h"

typedef struct {
    double *values; /* rows.count x columns */
    PmRowRange rows;
    size_t columns;
} PmMatrix;

/* Filled with zeros. Fails, on every process, if memory is short. */
PmMatrix *pm_matrix_new(PmRowRange rows, size_t columns, GError **error);
void pm_matrix_free(PmMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMatrix, pm_matrix_free)

/* `row` counts from the start of the share. */
static inline double *pm_matrix_row(const PmMatrix *matrix, size_t row)
{
    return matrix->values + row * matrix->columns;
}

/* Copies of some rows of the whole matrix, wherever they are held: count x columns values. */
double *pm_matrix_fetch_rows(const PmMatrix *matrix, const size_t *rows, size_t count);

/* The first `columns` columns of all rows, on every process. */
PmMatrix *pm_matrix_gather(const PmMatrix *matrix, size_t columns);

/* Steps of a fold over rows. The minimum is kept negated, so that it combines as a maximum. */
void pm_widen_ranges(const double *row, size_t columns, double *sum, double *minus_min, double *max);
void pm_add_squared_deviations(const double *row, const double *mean, size_t columns, double *squares);

typedef struct {
    double *mean, *min, *max;
    double *residue; /* what rounding took off the mean, where that matters beside the range; else 0 */
} PmColumnRanges;

PmColumnRanges *pm_matrix_ranges(const PmMatrix *matrix);
void pm_column_ranges_free(PmColumnRanges *ranges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmColumnRanges, pm_column_ranges_free)

/* False if the column is constant but for rounding. */
bool pm_column_varies(const PmColumnRanges *ranges, size_t column);

/* The sums of products of deviations from `mean`, or from 0 if it is NULL: columns x columns values.
 * Takes O(rows columns^2). */
double *pm_matrix_scatter(const PmMatrix *matrix, const double *mean);
