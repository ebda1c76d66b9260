#include "mining/features.h"

#include <math.h>
#include <string.h>

/* Under `log`, values below this part of a thread's total count as about equal. That keeps zeros finite and
 * the result free of the unit. */
#define LOG_FLOOR 1e-4

/* The columns of one metric. */
typedef struct {
    size_t first, count;
} Span;

static Span span_of(const GArray *ends, size_t metric, size_t columns)
{
    size_t first = metric ? g_array_index(ends, size_t, metric - 1) : 0;
    return (Span){first, (ends ? g_array_index(ends, size_t, metric) : columns) - first};
}

static double log_floor(const PmMatrix *values, Span span)
{
    g_autoptr(PmColumnRanges) ranges = pm_matrix_ranges(values);
    double total = 0;
    for (size_t c = 0; c < span.count; c++)
        total += fabs(ranges->mean[span.first + c]);
    return total > 0 ? LOG_FLOOR * total : 1;
}

static void transform_row(const double *in, double *out, size_t columns, PmScale scale, double floor)
{
    double total = 0;
    switch (scale) {
    case PM_SCALE_SQRT:
#pragma omp simd
        for (size_t c = 0; c < columns; c++)
            out[c] = copysign(sqrt(fabs(in[c])), in[c]);
        break;
    case PM_SCALE_LOG:
        for (size_t c = 0; c < columns; c++)
            out[c] = copysign(log1p(fabs(in[c]) / floor), in[c]);
        break;
    case PM_SCALE_FRACTION:
        for (size_t c = 0; c < columns; c++)
            total += fabs(in[c]);
        for (size_t c = 0; c < columns; c++)
            out[c] = total > 0 ? in[c] / total : 0;
        break;
    default:
        memmove(out, in, columns * sizeof *out);
    }
}

typedef struct {
    const PmMatrix *matrix;
    const double *mean;
} SpreadJob;

static void fold_squared_deviations(const void *data, size_t begin, size_t end, double *squares)
{
    const SpreadJob *job = data;
    for (size_t row = begin; row < end; row++)
        pm_add_squared_deviations(pm_matrix_row(job->matrix, row), job->mean, job->matrix->columns, squares);
}

/* What each centred column is multiplied by. */
static double *column_factors(const PmMatrix *matrix, const PmColumnRanges *ranges, PmScale scale)
{
    double *factors = g_new0(double, matrix->columns);
    if (scale == PM_SCALE_ZSCORE)
        pm_reduce(matrix->rows, matrix->columns, 0, fold_squared_deviations,
                  &(SpreadJob){matrix, ranges->mean}, factors);
    for (size_t c = 0; c < matrix->columns; c++) {
        double spread = 1;
        if (scale == PM_SCALE_ZSCORE)
            spread = sqrt(factors[c] / (double)matrix->rows.total);
        else if (scale == PM_SCALE_RANGE)
            spread = ranges->max[c] - ranges->min[c];
        factors[c] = pm_column_varies(ranges, c) && isnormal(spread) ? 1 / spread : 0;
    }
    return factors;
}

static void transform(PmMatrix *matrix, const PmMatrix *values, Span span, PmScale scale)
{
    double floor = scale == PM_SCALE_LOG ? log_floor(values, span) : 0;
#pragma omp parallel for num_threads(pm_workers()) if (matrix->rows.count > 1024)
    for (size_t row = 0; row < matrix->rows.count; row++)
        transform_row(pm_matrix_row(values, row) + span.first, pm_matrix_row(matrix, row) + span.first,
                      span.count, scale, floor);
}

/* Gives the threads a root mean square length of 1 in each metric. Equal variances would instead blow up the
 * noise of a metric that hardly varies. */
static void remove_units(const PmMatrix *matrix, const GArray *ends, double *factors)
{
    g_autofree double *origin = g_new0(double, matrix->columns);
    g_autofree double *squares = g_new(double, matrix->columns);
    pm_reduce(matrix->rows, matrix->columns, 0, fold_squared_deviations, &(SpreadJob){matrix, origin},
              squares);
    for (size_t m = 0; m < ends->len; m++) {
        Span span = span_of(ends, m, matrix->columns);
        double sum = 0;
        for (size_t c = 0; c < span.count; c++)
            sum += squares[span.first + c];
        for (size_t c = 0; sum > 0 && c < span.count; c++)
            factors[span.first + c] /= sqrt(sum / (double)matrix->rows.total);
    }
}

static PmFeatures *scale_into(PmMatrix *matrix, const PmMatrix *values, const GArray *ends, PmScale scale)
{
    size_t rows = matrix->rows.count, columns = matrix->columns;
    for (size_t m = 0; m < (ends ? ends->len : 1); m++)
        transform(matrix, values, span_of(ends, m, columns), scale);

    g_autoptr(PmColumnRanges) ranges = pm_matrix_ranges(matrix);
    g_autofree double *factors = column_factors(matrix, ranges, scale);
    if (ends && (scale == PM_SCALE_SQRT || scale == PM_SCALE_NONE))
        remove_units(matrix, ends, factors);
    const double *mean = ranges->mean;
#pragma omp parallel for num_threads(pm_workers()) if (rows > 1024)
    for (size_t row = 0; row < rows; row++) {
        double *point = pm_matrix_row(matrix, row);
#pragma omp simd
        for (size_t c = 0; c < columns; c++)
            point[c] =
                (point[c] - mean[c]) * factors[c] + 0.0; /* no -0, so that equal points have equal bytes */
    }

    PmFeatures *features = g_new(PmFeatures, 1);
    *features = (PmFeatures){.matrix = matrix, .varies = g_new(bool, columns)};
    bool keeps_origin = scale != PM_SCALE_ZSCORE && scale != PM_SCALE_RANGE;
    for (size_t c = 0; c < columns; c++) {
        features->varies[c] = factors[c] != 0;
        features->n_varying += features->varies[c];
        if (keeps_origin && features->varies[c])
            features->magnitude = hypot(features->magnitude, mean[c] * factors[c]);
    }
    return features;
}

PmFeatures *pm_features_of_metrics(const PmMatrix *values, const GArray *ends, PmScale scale, GError **error)
{
    PmMatrix *matrix = pm_matrix_new(values->rows, values->columns, error);
    return matrix ? scale_into(matrix, values, ends, scale) : NULL;
}

PmFeatures *pm_features_new(const PmMatrix *values, PmScale scale, GError **error)
{
    return pm_features_of_metrics(values, NULL, scale, error);
}

PmFeatures *pm_features_of_metrics_in_place(PmMatrix *values, const GArray *ends, PmScale scale)
{
    return scale_into(values, values, ends, scale);
}

void pm_features_free(PmFeatures *features)
{
    pm_matrix_free(features->matrix);
    g_free(features->varies);
    g_free(features);
}
