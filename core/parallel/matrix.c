#include "core/parallel/matrix.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/rounding.h"
#include "core/parallel/processes.h"

PmMatrix *pm_matrix_new(PmRowRange rows, size_t columns, GError **error)
{
    g_autoptr(PmMatrix) matrix = g_new(PmMatrix, 1);
    *matrix = (PmMatrix){g_try_new0(double, rows.count *columns + 1), rows, columns};
    bool ok = matrix->values || pm_fail(error,
                                        "memory is short for %zu threads by %zu events; keep fewer with "
                                        "--top or --ranks",
                                        rows.count, columns);
    if (!(rows.spread ? pm_processes_agree(ok, error) : ok))
        return NULL;
    pm_prefer_large_pages(matrix->values, rows.count * columns * sizeof(double));
    return g_steal_pointer(&matrix);
}

void pm_matrix_free(PmMatrix *matrix)
{
    g_free(matrix->values);
    g_free(matrix);
}

double *pm_matrix_fetch_rows(const PmMatrix *matrix, const size_t *rows, size_t count)
{
    double *copies = g_new0(double, count * matrix->columns + 1);
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= matrix->rows.first && rows[i] - matrix->rows.first < matrix->rows.count)
            memcpy(copies + i * matrix->columns, pm_matrix_row(matrix, rows[i] - matrix->rows.first),
                   matrix->columns * sizeof(double));
    if (matrix->rows.spread)
        pm_processes_sum(copies, count * matrix->columns);
    return copies;
}

PmMatrix *pm_matrix_gather(const PmMatrix *matrix, size_t columns)
{
    double *held = g_new(double, matrix->rows.count *columns + 1);
    for (size_t row = 0; row < matrix->rows.count; row++)
        memcpy(held + row * columns, pm_matrix_row(matrix, row), columns * sizeof *held);
    PmMatrix *whole = g_new(PmMatrix, 1);
    *whole = (PmMatrix){pm_row_range_join(matrix->rows, held, columns * sizeof *held),
                        pm_row_range_whole(matrix->rows.total), columns};
    return whole;
}

void pm_widen_ranges(const double *row, size_t columns, double *sum, double *minus_min, double *max)
{
#pragma omp simd
    for (size_t c = 0; c < columns; c++) {
        double value = row[c], negated = -value, lowest = minus_min[c], highest = max[c];
        sum[c] += value;
        minus_min[c] = MAX(lowest, negated);
        max[c] = MAX(highest, value);
    }
}

void pm_add_squared_deviations(const double *row, const double *mean, size_t columns, double *squares)
{
#pragma omp simd
    for (size_t c = 0; c < columns; c++)
        squares[c] += (row[c] - mean[c]) * (row[c] - mean[c]);
}

static void fold_ranges(const void *data, size_t begin, size_t end, double *partial)
{
    const PmMatrix *matrix = data;
    size_t columns = matrix->columns;
    for (size_t row = begin; row < end; row++)
        pm_widen_ranges(pm_matrix_row(matrix, row), columns, partial, partial + columns,
                        partial + 2 * columns);
}

typedef struct {
    const PmMatrix *matrix;
    const double *mean;
} DeviationJob;

static void fold_deviations(const void *data, size_t begin, size_t end, double *sums)
{
    const DeviationJob *job = data;
    for (size_t row = begin; row < end; row++) {
        const double *values = pm_matrix_row(job->matrix, row);
#pragma omp simd
        for (size_t c = 0; c < job->matrix->columns; c++)
            sums[c] += values[c] - job->mean[c];
    }
}

static void refine_means(const PmMatrix *matrix, const PmColumnRanges *ranges)
{
    g_autofree double *sums = g_new(double, matrix->columns);
    pm_reduce(matrix->rows, matrix->columns, 0, fold_deviations, &(DeviationJob){matrix, ranges->mean}, sums);
    for (size_t c = 0; c < matrix->columns; c++) {
        if (!pm_range_is_narrow(ranges->min[c], ranges->max[c]))
            continue;
        double rough = ranges->mean[c], error = sums[c] / (double)matrix->rows.total;
        ranges->mean[c] = rough + error;
        ranges->residue[c] = error - (ranges->mean[c] - rough);
    }
}

PmColumnRanges *pm_matrix_ranges(const PmMatrix *matrix)
{
    size_t columns = matrix->columns;
    double *folded = g_new0(double, 4 * columns + 1);
    pm_reduce(matrix->rows, columns, 2 * columns, fold_ranges, matrix, folded);
    PmColumnRanges *ranges = g_new(PmColumnRanges, 1);
    *ranges = (PmColumnRanges){folded, folded + columns, folded + 2 * columns, folded + 3 * columns};
    bool any_narrow = false;
    for (size_t c = 0; c < columns; c++) {
        ranges->min[c] = -ranges->min[c];
        ranges->mean[c] = CLAMP(ranges->mean[c] / (double)matrix->rows.total, ranges->min[c], ranges->max[c]);
        any_narrow |= pm_range_is_narrow(ranges->min[c], ranges->max[c]);
    }
    if (any_narrow)
        refine_means(matrix, ranges);
    return ranges;
}

void pm_column_ranges_free(PmColumnRanges *ranges)
{
    g_free(ranges->mean);
    g_free(ranges);
}

bool pm_column_varies(const PmColumnRanges *ranges, size_t column)
{
    return pm_clearly_below(ranges->min[column], ranges->max[column]);
}

static void fold_scatter(const void *data, size_t begin, size_t end, double *scatter)
{
    enum {
        BLOCK_ROWS = 256
    };
    const DeviationJob *job = data;
    size_t columns = job->matrix->columns;
    g_autofree double *block = g_new(double, BLOCK_ROWS *columns);
    for (size_t first = begin; first < end; first += BLOCK_ROWS) {
        size_t rows = MIN(BLOCK_ROWS, end - first);
        for (size_t row = 0; job->mean && row < rows; row++) {
            const double *values = pm_matrix_row(job->matrix, first + row);
#pragma omp simd
            for (size_t c = 0; c < columns; c++)
                block[row * columns + c] = values[c] - job->mean[c];
        }
        cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, (int)columns, (int)rows, 1,
                    job->mean ? block : pm_matrix_row(job->matrix, first), (int)columns, 1, scatter,
                    (int)columns);
    }
}

double *pm_matrix_scatter(const PmMatrix *matrix, const double *mean)
{
    size_t columns = matrix->columns;
    double *scatter = g_new(double, columns *columns);
    pm_reduce(matrix->rows, columns * columns, 0, fold_scatter, &(DeviationJob){matrix, mean}, scatter);
    for (size_t row = 0; row < columns; row++)
        for (size_t c = 0; c < row; c++)
            scatter[row * columns + c] = scatter[c * columns + row];
    return scatter;
}
