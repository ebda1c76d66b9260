/* Correlation between the columns of a matrix. */
#pragma once

#include "core/parallel/matrix.h"

typedef struct {
    size_t rows, columns;
    PmColumnRanges *ranges;
    double *scatter; /* columns x columns sums of products of deviations */
    /* If asked for, columns x columns: for a, the value that lies farthest from its mean, and for each b,
     * its value in that row. Of several such rows it is the one that does most for r. */
    double *extreme_rows;
} PmMoments;

/* Takes O(rows columns^2) time. */
PmMoments *pm_moments_new(const PmMatrix *matrix, bool with_extremes);
void pm_moments_free(PmMoments *moments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmMoments, pm_moments_free)

/* Pearson's r; NAN if a column is constant. */
double pm_pearson(const PmMoments *moments, size_t a, size_t b);

/* True if r rests on one row: without the most extreme row of a or of b, a column is constant, or r loses
 * over half its square and at least 0.2 of its size. The moments need their extremes. */
bool pm_rests_on_one_row(const PmMoments *moments, size_t a, size_t b);

typedef struct {
    double slope, intercept;
} PmLine;

/* The least-squares line of b against a. */
PmLine pm_fit_line(const PmMoments *moments, size_t a, size_t b);

/* Two-sided, from Student's t with rows - 2 degrees of freedom. NAN for an r of NAN. */
double pm_correlation_p_value(double r, size_t rows);

/* For sorting values of at most about 1, the strongest first; see pm_compare_falling. */
int pm_compare_strengths(double a, double b);

/* False if the values are the same but for rounding. */
bool pm_values_vary(const double *values, size_t count);

/* Takes the mean off the values, and returns it. */
double pm_centre_values(double *values, size_t count);

/* Pearson's or Spearman's r, and the line of y against x, for values that vary and are all at hand. */
double pm_correlate_values(const double *x, const double *y, size_t count, bool spearman, PmLine *line);

/* A matrix of each value's rank in its column, from 1; ties share their mean rank. Pearson's r of this is
 * Spearman's. */
PmMatrix *pm_rank_columns(const PmMatrix *matrix, GError **error);
