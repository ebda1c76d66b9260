#include "stats/correlation.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "stats/columns.h"

typedef struct {
    const PmMatrix *matrix;
    const double *extremes;
} ExtremeJob;

/* The maximum of minus the row's number finds the first. */
static void fold_first_extreme(const void *data, size_t begin, size_t end, double *minus_row)
{
    const ExtremeJob *job = data;
    for (size_t row = end; row-- > begin;) {
        const double *values = pm_matrix_row(job->matrix, row);
        double mark = -(double)(job->matrix->rows.first + row);
#pragma omp simd
        for (size_t c = 0; c < job->matrix->columns; c++)
            minus_row[c] = values[c] == job->extremes[c] ? mark : minus_row[c];
    }
}

static double *fetch_extreme_rows(const PmMatrix *matrix, const PmColumnRanges *ranges)
{
    size_t columns = matrix->columns;
    g_autofree double *extremes = g_new(double, columns);
    for (size_t c = 0; c < columns; c++)
        extremes[c] = ranges->max[c] - ranges->mean[c] >= ranges->mean[c] - ranges->min[c] ? ranges->max[c]
                                                                                           : ranges->min[c];
    g_autofree double *minus_row = g_new(double, columns);
    pm_reduce(matrix->rows, 0, columns, fold_first_extreme, &(ExtremeJob){matrix, extremes}, minus_row);
    g_autofree size_t *rows = g_new(size_t, columns);
    for (size_t c = 0; c < columns; c++)
        rows[c] = (size_t)-minus_row[c];
    return pm_matrix_fetch_rows(matrix, rows, columns);
}

PmMoments *pm_moments_new(const PmMatrix *matrix, bool with_extremes)
{
    PmColumnRanges *ranges = pm_matrix_ranges(matrix);
    PmMoments *moments = g_new(PmMoments, 1);
    *moments = (PmMoments){.rows = matrix->rows.total, .columns = matrix->columns, .ranges = ranges};
    moments->scatter = pm_matrix_scatter(matrix, ranges->mean);
    moments->extreme_rows = with_extremes ? fetch_extreme_rows(matrix, ranges) : NULL;
    return moments;
}

void pm_moments_free(PmMoments *moments)
{
    pm_column_ranges_free(moments->ranges);
    g_free(moments->scatter);
    g_free(moments->extreme_rows);
    g_free(moments);
}

static double scatter_of(const PmMoments *moments, size_t a, size_t b)
{
    return moments->scatter[a * moments->columns + b];
}

double pm_pearson(const PmMoments *moments, size_t a, size_t b)
{
    if (!pm_column_varies(moments->ranges, a) || !pm_column_varies(moments->ranges, b))
        return NAN;
    double r = scatter_of(moments, a, b) / sqrt(scatter_of(moments, a, a)) / sqrt(scatter_of(moments, b, b));
    return fabs(r) > 1 - 4 * DBL_EPSILON ? copysign(1, r) : r;
}

static bool collapses_without(const PmMoments *moments, const double *row, size_t a, size_t b)
{
    const double only_rounding = 1e-11, least_loss = 0.2;
    double weight = (double)moments->rows / (double)(moments->rows - 1);
    double from_a = row[a] - moments->ranges->mean[a], from_b = row[b] - moments->ranges->mean[b];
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
    return (PmLine){slope, moments->ranges->mean[b] - slope * moments->ranges->mean[a]};
}

/* By the beta distribution: GSL's t distribution uses an approximation that is poor in the far tail. */
double pm_correlation_p_value(double r, size_t rows)
{
    return rows < 3 ? NAN : gsl_cdf_beta_P((1 - r) * (1 + r), (double)(rows - 2) / 2, 0.5);
}

static void rank_column(const double *column, PmMatrix *ranks, size_t c)
{
    PmShare share = ranks->rows;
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
