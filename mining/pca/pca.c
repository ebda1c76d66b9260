#include "mining/pca/pca.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* A symmetric matrix, reduced to tridiagonal form once for its eigenvalues and then for a few vectors. */
typedef struct {
    int size;
    double *reflectors, *scales, *diagonal, *beside;
} Reduction;

static void clear_reduction(Reduction *reduction)
{
    g_free(reduction->reflectors);
    g_free(reduction->scales);
    g_free(reduction->diagonal);
    g_free(reduction->beside);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reduction, clear_reduction)

static double *copy_of(const double *values, int count)
{
    return memcpy(g_new(double, (size_t)count), values, (size_t)count * sizeof *values);
}

/* Descending. */
static double *eigenvalues(Reduction *reduction)
{
    int size = reduction->size;
    reduction->scales = g_new0(double, (size_t)size);
    reduction->diagonal = g_new0(double, (size_t)size);
    reduction->beside = g_new0(double, (size_t)size);
    if (LAPACKE_dsytrd(LAPACK_COL_MAJOR, 'L', size, reduction->reflectors, size, reduction->diagonal,
                       reduction->beside, reduction->scales) != 0)
        return NULL;
    g_autofree double *values = copy_of(reduction->diagonal, size);
    g_autofree double *scratch = copy_of(reduction->beside, size);
    if (LAPACKE_dsterf(size, values, scratch) != 0 || LAPACKE_dlasrt('D', size, values) != 0)
        return NULL;
    return g_steal_pointer(&values);
}

/* Those of the `count` largest eigenvalues, a row each, the largest first. */
static double *eigenvectors(Reduction *reduction, int count)
{
    int size = reduction->size;
    lapack_int found;
    g_autofree double *values = g_new(double, (size_t)size);
    g_autofree double *vectors = g_new(double, (size_t)size *(size_t)count);
    g_autofree lapack_int *support = g_new(lapack_int, 2 * (size_t)size);
    if (LAPACKE_dstevr(LAPACK_COL_MAJOR, 'V', 'I', size, reduction->diagonal, reduction->beside, 0, 0,
                       size - count + 1, size, 0, &found, values, vectors, size, support) != 0 ||
        found != count ||
        LAPACKE_dormtr(LAPACK_COL_MAJOR, 'L', 'L', 'N', size, count, reduction->reflectors, size,
                       reduction->scales, vectors, size) != 0)
        return NULL;
    for (size_t low = 0, high = (size_t)count - 1; low < high; low++, high--)
        cblas_dswap(size, vectors + low * (size_t)size, 1, vectors + high * (size_t)size, 1);
    return g_steal_pointer(&vectors);
}

static void count_components(PmPca *pca, size_t size, size_t rows, PmComponents wanted)
{
    double noise = pca->variances[0] * DBL_EPSILON * 16 * (double)size, explained = 0;
    while (pca->rank < MIN(size, rows - 1) && pca->variances[pca->rank] > noise)
        pca->rank++;
    for (size_t i = 0; i < pca->rank; i++)
        pca->total_variance += pca->variances[i] /= (double)(rows - 1);
    while (pca->count < pca->rank &&
           (wanted.count ? pca->count < wanted.count : explained < wanted.fraction * pca->total_variance))
        explained += pca->variances[pca->count++];
}

static void normalise_axes(PmPca *pca)
{
    int columns = (int)pca->columns;
    for (size_t i = 0; i < pca->count; i++) {
        double *axis = pca->axes + i * pca->columns;
        double largest = fabs(axis[cblas_idamax(columns, axis, 1)]);
        /* Of loadings that are equal but for rounding, the first decides the sign. */
        const double *leading = axis;
        while (fabs(*leading) < largest * (1 - 1e-12))
            leading++;
        cblas_dscal(columns, copysign(1, *leading) / cblas_dnrm2(columns, axis, 1), axis, 1);
    }
}

PmPca *pm_pca_new(const PmMatrix *centred, PmComponents wanted, GError **error)
{
    size_t rows = centred->rows.total, columns = centred->columns, size = MIN(rows, columns);
    g_autoptr(PmMatrix) whole = rows < columns ? pm_matrix_gather(centred, columns) : NULL;
    g_auto(Reduction) reduction = {.size = (int)size};
    if (whole) {
        reduction.reflectors = g_new0(double, size *size);
        cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)rows, (int)columns, 1, whole->values,
                    (int)columns, 0, reduction.reflectors, (int)rows);
    } else {
        reduction.reflectors = pm_matrix_scatter(centred, NULL);
    }

    g_autoptr(PmPca) pca = g_new(PmPca, 1);
    *pca = (PmPca){.columns = columns, .variances = eigenvalues(&reduction)};
    if (pca->variances)
        count_components(pca, size, rows, wanted);
    if (pca->count)
        pca->axes = eigenvectors(&reduction, (int)pca->count);
    if (!pca->variances || (pca->count && !pca->axes)) {
        pm_fail(error,
                "LAPACK found no principal components; try another --scale, or fewer events with --top");
        return NULL;
    }
    if (whole && pca->count) {
        g_autofree double *of_rows = pca->axes;
        pca->axes = g_new(double, pca->count *columns);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)pca->count, (int)columns, (int)rows, 1,
                    of_rows, (int)rows, whole->values, (int)columns, 0, pca->axes, (int)columns);
    }
    normalise_axes(pca);
    return g_steal_pointer(&pca);
}

void pm_pca_free(PmPca *pca)
{
    g_free(pca->variances);
    g_free(pca->axes);
    g_free(pca);
}

void pm_pca_project(const PmPca *pca, PmMatrix *centred)
{
    enum {
        BLOCK_ROWS = 256
    };
    size_t rows = centred->rows.count, count = pca->count;
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (rows > BLOCK_ROWS)
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        size_t height = MIN(BLOCK_ROWS, rows - first);
        g_autofree double *scores = g_new(double, height *count);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)height, (int)count, (int)pca->columns, 1,
                    pm_matrix_row(centred, first), (int)pca->columns, pca->axes, (int)pca->columns, 0, scores,
                    (int)count);
        memcpy(pm_matrix_row(centred, first), scores, height * count * sizeof *scores);
    }
    for (size_t first = BLOCK_ROWS; first < rows; first += BLOCK_ROWS)
        memmove(centred->values + first * count, pm_matrix_row(centred, first),
                MIN(BLOCK_ROWS, rows - first) * count * sizeof(double));
    centred->columns = count;
    centred->values = g_renew(double, centred->values, rows *count + 1);
}
