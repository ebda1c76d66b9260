#include "stats/numeric/correlation.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/rounding.h"
#include "core/view/columns.h"
#include "stats/numeric/welch.h"

static double scatter_of(const PmMoments *moments, size_t a, size_t b)
{
    return moments->scatter[a * moments->columns + b];
}

typedef struct {
    const PmMatrix *matrix;
    const PmMoments *moments;
    const double *extremes; /* by column; NAN for a constant one */
} ExtremeJob;

/* 1 if a higher b beside the extreme of a makes their r stronger, and else -1. */
static double direction_of(const ExtremeJob *job, size_t a, size_t b)
{
    return (job->extremes[a] == job->moments->ranges->max[a]) == (scatter_of(job->moments, a, b) >= 0) ? 1
                                                                                                       : -1;
}

static void fold_extreme_rows(const void *data, size_t begin, size_t end, double *farthest)
{
    const ExtremeJob *job = data;
    size_t columns = job->matrix->columns;
    for (size_t row = begin; row < end; row++) {
        const double *values = pm_matrix_row(job->matrix, row);
        for (size_t a = 0; a < columns; a++)
            for (size_t b = 0; values[a] == job->extremes[a] && b < columns; b++)
                farthest[a * columns + b] =
                    MAX(farthest[a * columns + b], direction_of(job, a, b) * values[b]);
    }
}

static double *find_extreme_rows(const PmMatrix *matrix, const PmMoments *moments)
{
    const PmColumnRanges *ranges = moments->ranges;
    size_t columns = matrix->columns;
    g_autofree double *extremes = g_new(double, columns);
    for (size_t c = 0; c < columns; c++) {
        bool above =
            pm_compare_falling(ranges->max[c] - ranges->mean[c], ranges->mean[c] - ranges->min[c]) <= 0;
        double extreme = above ? ranges->max[c] : ranges->min[c];
        extremes[c] = pm_column_varies(ranges, c) ? extreme : NAN;
    }
    ExtremeJob job = {matrix, moments, extremes};
    double *rows = g_new(double, columns *columns);
    pm_reduce(matrix->rows, 0, columns * columns, fold_extreme_rows, &job, rows);
    for (size_t a = 0; a < columns; a++)
        for (size_t b = 0; b < columns; b++)
            rows[a * columns + b] *= direction_of(&job, a, b);
    return rows;
}

PmMoments *pm_moments_new(const PmMatrix *matrix, bool with_extremes)
{
    size_t rows = matrix->rows.total, columns = matrix->columns;
    PmColumnRanges *ranges = pm_matrix_ranges(matrix);
    PmMoments *moments = g_new(PmMoments, 1);
    *moments = (PmMoments){rows, columns, ranges, pm_matrix_scatter(matrix, ranges->mean), NULL};
    for (size_t a = 0; a < columns; a++)
        for (size_t b = 0; ranges->residue[a] != 0 && b < columns; b++)
            moments->scatter[a * columns + b] -= ranges->residue[a] * ranges->residue[b] * (double)rows;
    moments->extreme_rows = with_extremes ? find_extreme_rows(matrix, moments) : NULL;
    return moments;
}

void pm_moments_free(PmMoments *moments)
{
    pm_column_ranges_free(moments->ranges);
    g_free(moments->scatter);
    g_free(moments->extreme_rows);
    g_free(moments);
}

static double without_rounding(double r)
{
    return fabs(r) > 1 - 4 * DBL_EPSILON ? copysign(1, r) : r;
}

double pm_pearson(const PmMoments *moments, size_t a, size_t b)
{
    if (!pm_column_varies(moments->ranges, a) || !pm_column_varies(moments->ranges, b))
        return NAN;
    return without_rounding(scatter_of(moments, a, b) / sqrt(scatter_of(moments, a, a)) /
                            sqrt(scatter_of(moments, b, b)));
}

static bool collapses_without(const PmMoments *moments, const double *row, size_t a, size_t b)
{
    const double only_rounding = 1e-11, least_loss = 0.2;
    double weight = (double)moments->rows / (double)(moments->rows - 1);
    const double *mean = moments->ranges->mean, *residue = moments->ranges->residue;
    double from_a = row[a] - mean[a] - residue[a], from_b = row[b] - mean[b] - residue[b];
    double of_a = scatter_of(moments, a, a) - weight * from_a * from_a;
    double of_b = scatter_of(moments, b, b) - weight * from_b * from_b;
    if (of_a <= only_rounding * scatter_of(moments, a, a) ||
        of_b <= only_rounding * scatter_of(moments, b, b))
        return true;
    double r = pm_pearson(moments, a, b);
    double left =
        copysign(1, r) * (scatter_of(moments, a, b) - weight * from_a * from_b) / sqrt(of_a) / sqrt(of_b);
    return left < fabs(r) / G_SQRT2 && fabs(r) - left >= least_loss;
}

bool pm_rests_on_one_row(const PmMoments *moments, size_t a, size_t b)
{
    return collapses_without(moments, moments->extreme_rows + a * moments->columns, a, b) ||
           collapses_without(moments, moments->extreme_rows + b * moments->columns, a, b);
}

PmLine pm_fit_line(const PmMoments *moments, size_t a, size_t b)
{
    double slope = scatter_of(moments, a, b) / scatter_of(moments, a, a);
    const double *mean = moments->ranges->mean, *residue = moments->ranges->residue;
    return (PmLine){slope, mean[b] - slope * mean[a] + (residue[b] - slope * residue[a])};
}

double pm_correlation_p_value(double r, size_t rows)
{
    double freedom = (double)rows - 2;
    return rows < 3 || isnan(r) ? NAN : pm_student_p_value(r * sqrt(freedom / ((1 - r) * (1 + r))), freedom);
}

/* Near 0 their rounding is that of 1. */
int pm_compare_strengths(double a, double b)
{
    return pm_compare_falling(1 + a, 1 + b);
}

bool pm_values_vary(const double *values, size_t count)
{
    double low, high;
    gsl_stats_minmax(&low, &high, values, 1, count);
    return pm_clearly_below(low, high);
}

double pm_centre_values(double *values, size_t count)
{
    double mean = gsl_stats_mean(values, 1, count), residue = pm_mean_residue(values, count, mean);
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] - mean - residue;
    return mean;
}

/* GSL's running means lose the spread of values that share nearly all their digits, so it gets them centred.
 */
double pm_correlate_values(const double *x, const double *y, size_t count, bool spearman, PmLine *line)
{
    g_autofree double *from_x = g_new(double, 2 * count);
    double *from_y = from_x + count, unused;
    double mean_x = pm_centre_values(memcpy(from_x, x, count * sizeof *x), count);
    double mean_y = pm_centre_values(memcpy(from_y, y, count * sizeof *y), count);
    gsl_fit_mul(from_x, 1, from_y, 1, count, &line->slope, &unused, &unused);
    line->intercept = mean_y - line->slope * mean_x;
    return without_rounding(spearman ? gsl_stats_spearman(x, 1, y, 1, count, from_x)
                                     : gsl_stats_correlation(from_x, 1, from_y, 1, count));
}

static void rank_column(const double *column, PmMatrix *ranks, size_t c)
{
    PmRowRange share = ranks->rows;
    g_autofree size_t *order = g_new(size_t, share.total);
    gsl_sort_index(order, column, 1, share.total);
    for (size_t first = 0, end = 0; first < share.total; first = end) {
        while (end < share.total && column[order[end]] == column[order[first]])
            end++;
        for (size_t i = first; i < end; i++)
            if (order[i] >= share.first && order[i] - share.first < share.count)
                pm_matrix_row(ranks, order[i] - share.first)[c] = (double)(first + end + 1) / 2;
    }
}

PmMatrix *pm_rank_columns(const PmMatrix *matrix, GError **error)
{
    enum {
        AT_A_TIME = 8
    };
    PmMatrix *ranks = pm_matrix_new(matrix->rows, matrix->columns, error);
    for (size_t first = 0; ranks && first < matrix->columns; first += AT_A_TIME) {
        size_t count = MIN(AT_A_TIME, matrix->columns - first);
        double *columns[AT_A_TIME];
        for (size_t c = 0; c < count; c++)
            columns[c] = pm_matrix_whole_column(matrix, first + c);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers())
        for (size_t c = 0; c < count; c++) {
            rank_column(columns[c], ranks, first + c);
            g_free(columns[c]);
        }
    }
    return ranks;
}
