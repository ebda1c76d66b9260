#include "mining/pca/features.h"

#include <math.h>

#include "core/base/notes.h"

/* Under `log`, values below this part of a thread's total count as about equal. That keeps zeros finite and
 * the result free of the unit. */
#define LOG_FLOOR 1e-4

/* Under `log` and `fraction`, differences below this part of the magnitude have few digits left. */
#define LAST_DIGITS 1e-12

/* Under `sqrt`, threads that agree to this part of their total need a slower formula. */
#define NARROW 1e-3

/* The columns of one metric. */
typedef struct {
    size_t first, count;
    double floor; /* of `log` */
    bool narrow;  /* the first and the last thread nearly agree, so all may */
} Span;

/* Threads are first measured from one of them, the origin: a mean of values near 1e15 would be off by as much
 * as they differ. */
typedef struct {
    const PmMatrix *values;
    PmMatrix *matrix;
    PmScale scale;
    Span *spans;
    size_t n_spans;
    const double *origin, *scaled_origin;
} Scaling;

static Span *find_spans(const PmMatrix *values, const GArray *ends, size_t count, PmScale scale)
{
    g_autoptr(PmColumnRanges) ranges = scale == PM_SCALE_LOG ? pm_matrix_ranges(values) : NULL;
    g_autofree double *one = pm_matrix_fetch_rows(values, (size_t[]){0, values->rows.total - 1}, 2);
    const double *other = one + values->columns;
    Span *spans = g_new(Span, count);
    for (size_t m = 0, first = 0; m < count; first += spans[m++].count) {
        size_t end = ends ? g_array_index(ends, size_t, m) : values->columns;
        double total = 0, apart = 0;
        for (size_t c = first; c < end; c++) {
            total += fabs(ranges ? ranges->mean[c] : one[c]);
            apart += fabs(one[c] - other[c]);
        }
        spans[m] = (Span){first, end - first, total > 0 ? LOG_FLOOR * total : 1, apart < NARROW * total};
    }
    return spans;
}

/* As (a - b) / (sqrt a + sqrt b), which cancels no digits. */
static double root_less_root(double value, double origin, double origin_root)
{
    double root = sqrt(fabs(value)), other = fabs(origin_root);
    double if_signs_differ = copysign(root, value) * other - origin_root * root;
    return (value - origin + if_signs_differ) / (root + other + DBL_MIN);
}

/* The scaled values less those of the origin. `out` may be `in`. */
static void transform_span(const Scaling *scaling, Span span, const double *in, double *out)
{
    const double *origin = scaling->origin, *scaled = scaling->scaled_origin;
    size_t end = span.first + span.count;
    double total = 0;
    switch (scaling->scale) {
    case PM_SCALE_SQRT:
        if (span.narrow) {
#pragma omp simd
            for (size_t c = span.first; c < end; c++)
                out[c] = root_less_root(in[c], origin[c], scaled[c]);
            break;
        }
#pragma omp simd
        for (size_t c = span.first; c < end; c++)
            out[c] = copysign(sqrt(fabs(in[c])), in[c]) - scaled[c];
        break;
    case PM_SCALE_LOG:
        for (size_t c = span.first; c < end; c++)
            out[c] = copysign(log1p(fabs(in[c]) / span.floor), in[c]) - scaled[c];
        break;
    case PM_SCALE_FRACTION:
        for (size_t c = span.first; c < end; c++)
            total += fabs(in[c]);
        for (size_t c = span.first; c < end; c++)
            out[c] = (total > 0 ? in[c] / total : 0) - scaled[c];
        break;
    default:
#pragma omp simd
        for (size_t c = span.first; c < end; c++)
            out[c] = in[c] - origin[c];
    }
}

static void transform_row(const Scaling *scaling, const double *in, double *out)
{
    for (size_t m = 0; m < scaling->n_spans; m++)
        transform_span(scaling, scaling->spans[m], in, out);
}

static void fold_transformed(const void *data, size_t begin, size_t end, double *ranges)
{
    const Scaling *scaling = data;
    size_t columns = scaling->matrix->columns;
    for (size_t row = begin; row < end; row++) {
        double *point = pm_matrix_row(scaling->matrix, row);
        transform_row(scaling, pm_matrix_row(scaling->values, row), point);
        pm_widen_ranges(point, columns, ranges, ranges + columns, ranges + 2 * columns);
    }
}

/* Fills the matrix and `means`, both measured from the origin. Returns the ranges as measured from 0. */
static PmColumnRanges *transform(Scaling scaling, double *means)
{
    size_t columns = scaling.matrix->columns;
    g_autofree double *origin = pm_matrix_fetch_rows(scaling.values, &(size_t){0}, 1);
    g_autofree double *zeros = g_new0(double, columns), *scaled = g_new(double, columns);
    scaling.origin = scaling.scaled_origin = zeros;
    transform_row(&scaling, origin, scaled);
    scaling.origin = origin;
    scaling.scaled_origin = scaled;

    double *folded = g_new(double, 3 * columns);
    pm_reduce(scaling.matrix->rows, columns, 2 * columns, fold_transformed, &scaling, folded);
    PmColumnRanges *ranges = g_new(PmColumnRanges, 1);
    *ranges = (PmColumnRanges){.mean = folded, .min = folded + columns, .max = folded + 2 * columns};
    for (size_t c = 0; c < columns; c++) {
        means[c] = ranges->mean[c] / (double)scaling.matrix->rows.total;
        ranges->mean[c] = scaled[c] + means[c];
        ranges->min[c] = scaled[c] - ranges->min[c];
        ranges->max[c] += scaled[c];
    }
    return ranges;
}

typedef struct {
    const PmMatrix *matrix;
    const double *means;
} SpreadJob;

static void fold_squared_deviations(const void *data, size_t begin, size_t end, double *squares)
{
    const SpreadJob *job = data;
    for (size_t row = begin; row < end; row++)
        pm_add_squared_deviations(pm_matrix_row(job->matrix, row), job->means, job->matrix->columns, squares);
}

static double *column_variances(const PmMatrix *matrix, const double *means)
{
    double *variances = g_new(double, matrix->columns);
    pm_reduce(matrix->rows, matrix->columns, 0, fold_squared_deviations, &(SpreadJob){matrix, means},
              variances);
    for (size_t c = 0; c < matrix->columns; c++)
        variances[c] /= (double)matrix->rows.total;
    return variances;
}

/* What each centred column is multiplied by.
 *
 * Of several metrics, each gives the threads a root mean square length of 1. Equal variances would instead
 * blow up the noise of a metric that hardly varies. */
static double *column_factors(const Scaling *scaling, const PmColumnRanges *ranges, const double *means)
{
    PmScale scale = scaling->scale;
    bool mixes_units = scaling->n_spans > 1 && (scale == PM_SCALE_SQRT || scale == PM_SCALE_NONE);
    g_autofree double *variances =
        mixes_units || scale == PM_SCALE_ZSCORE ? column_variances(scaling->matrix, means) : NULL;
    double *factors = g_new0(double, scaling->matrix->columns);
    for (size_t m = 0; m < scaling->n_spans; m++) {
        size_t first = scaling->spans[m].first, end = first + scaling->spans[m].count;
        double squared_length = mixes_units ? 0 : 1;
        for (size_t c = first; mixes_units && c < end; c++)
            squared_length += variances[c] + ranges->mean[c] * ranges->mean[c];
        for (size_t c = first; c < end; c++) {
            double spread = scale == PM_SCALE_RANGE
                                ? ranges->max[c] - ranges->min[c]
                                : sqrt(scale == PM_SCALE_ZSCORE ? variances[c] : squared_length);
            factors[c] = pm_column_varies(ranges, c) && isnormal(spread) ? 1 / spread : 0;
        }
    }
    return factors;
}

static void centre(PmMatrix *matrix, const double *means, const double *factors)
{
#pragma omp parallel for num_threads(pm_workers()) if (matrix->rows.count > 1024)
    for (size_t row = 0; row < matrix->rows.count; row++) {
        double *point = pm_matrix_row(matrix, row);
        /* Adding 0 leaves no -0, so that equal points have equal bytes. */
#pragma omp simd
        for (size_t c = 0; c < matrix->columns; c++)
            point[c] = (point[c] - means[c]) * factors[c] + 0.0;
    }
}

static PmFeatures *scale_into(PmMatrix *matrix, const PmMatrix *values, const GArray *ends, PmScale scale)
{
    size_t columns = matrix->columns, metrics = ends ? ends->len : 1;
    g_autofree Span *spans = find_spans(values, ends, metrics, scale);
    Scaling scaling = {
        .values = values, .matrix = matrix, .scale = scale, .spans = spans, .n_spans = metrics};
    g_autofree double *means = g_new0(double, columns);
    g_autoptr(PmColumnRanges) ranges = transform(scaling, means);
    g_autofree double *factors = column_factors(&scaling, ranges, means);
    centre(matrix, means, factors);

    PmFeatures *features = g_new(PmFeatures, 1);
    *features = (PmFeatures){.matrix = matrix, .varies = g_new(bool, columns)};
    bool keeps_zero = scale != PM_SCALE_ZSCORE && scale != PM_SCALE_RANGE;
    double widest = 0;
    for (size_t c = 0; c < columns; c++) {
        features->varies[c] = factors[c] != 0;
        features->n_varying += features->varies[c];
        widest = fmax(widest, (ranges->max[c] - ranges->min[c]) * factors[c]);
        if (keeps_zero)
            features->magnitude = hypot(features->magnitude, ranges->mean[c] * factors[c]);
    }
    if ((scale == PM_SCALE_LOG || scale == PM_SCALE_FRACTION) && widest < LAST_DIGITS * features->magnitude)
        pm_warn("under this --scale the threads differ only in their last digits, so rounding shapes the "
                "result; try --scale none");
    return features;
}

PmFeatures *pm_features_of_metrics(const PmMatrix *values, const GArray *ends, PmScale scale, GError **error)
{
    PmMatrix *matrix = pm_matrix_new(values->rows, values->columns, error);
    return matrix ? scale_into(matrix, values, ends, scale) : NULL;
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
