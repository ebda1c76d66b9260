#include "mining/kmeans/coreset.h"

#include <cblas.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "mining/kmeans/partition.h"
#include "mining/kmeans/seeding.h"

enum {
    USUAL_SIZE = 2048,
    ROWS_A_CLUSTER = 32,
    PILOT_ROWS = 512,
    FIRST_ANCHORS = 12,
    FAR_ROWS = 256,
    ANCHORS_A_ROUND = 16,
    MOST_ROUNDS = 4,
    RANDOM_STREAM = 1 << 20,
};

/* A row whose squared distance is this many times the mean is given a rough centre of its own. The first
 * round also takes in the tails of the crowds; later ones, only what is plainly apart. */
#define FIRST_FAR_FACTOR 4.0
#define LATER_FAR_FACTOR 12.0

#define TIE_BREAK 1e-8

/* Each row's nearest rough centre, for all rows of the whole matrix in the order of `order`. */
typedef struct {
    const size_t *order;
    size_t rows, anchors;
    uint32_t *anchor_of;
    double *distances;
} Survey;

static void clear_survey(Survey *survey)
{
    g_free(survey->anchor_of);
    g_free(survey->distances);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, clear_survey)

static PmMatrix *fetch_matrix(const PmMatrix *matrix, const size_t *rows, size_t count)
{
    PmMatrix *fetched = g_new(PmMatrix, 1);
    *fetched =
        (PmMatrix){pm_matrix_fetch_rows(matrix, rows, count), pm_row_range_whole(count), matrix->columns};
    return fetched;
}

static void add_anchors(Survey *survey, const PmPoints *all, const double *anchors, size_t count)
{
    PmRowRange share = all->matrix->rows;
    g_autoptr(PmPartition) partition = pm_partition_new(all, anchors, count);
    pm_partition_assign(partition, all);
    g_autofree uint32_t *labels =
        pm_row_range_join(share, g_steal_pointer(&partition->labels), sizeof *labels);
    g_autofree double *distances =
        pm_row_range_join(share, g_steal_pointer(&partition->distances), sizeof *distances);
    for (size_t row = 0; row < survey->rows; row++) {
        size_t own = survey->order[row];
        if (survey->anchors && distances[own] >= survey->distances[row])
            continue;
        survey->distances[row] = distances[own];
        survey->anchor_of[row] = (uint32_t)survey->anchors + labels[own];
    }
    survey->anchors += count;
}

static void anchor_crowds(Survey *survey, const PmPoints *all, gsl_rng *random)
{
    size_t rows[PILOT_ROWS];
    for (size_t i = 0; i < PILOT_ROWS; i++)
        rows[i] =
            survey
                ->order[(size_t)(((double)i + gsl_rng_uniform(random)) * (double)survey->rows / PILOT_ROWS)];
    g_autoptr(PmMatrix) matrix = fetch_matrix(all->matrix, rows, PILOT_ROWS);
    g_autoptr(PmPoints) pilot = pm_points_new(matrix, NULL);
    g_autofree double *seeds = pm_seed_centres(pilot, FIRST_ANCHORS, random);
    g_autoptr(PmPartition) rough = pm_partition_new(pilot, seeds, FIRST_ANCHORS);
    pm_partition_improve(rough, pilot, 2, 0);
    add_anchors(survey, all, rough->centres, FIRST_ANCHORS);
}

static double mean_distance(const Survey *survey)
{
    double sum = 0;
    for (size_t row = 0; row < survey->rows; row++)
        sum += survey->distances[row];
    return sum / (double)survey->rows;
}

/* Farthest first, among the rows that the anchors serve worst. Returns false if none is far. */
static bool anchor_far_rows(Survey *survey, const PmPoints *all, double factor)
{
    size_t rows[FAR_ROWS], dimensions = all->matrix->columns, count = 0;
    double left[FAR_ROWS], far = factor * mean_distance(survey);
    gsl_sort_largest_index(rows, FAR_ROWS, survey->distances, 1, survey->rows);
    for (size_t i = 0; i < FAR_ROWS; i++) {
        left[i] = survey->distances[rows[i]];
        rows[i] = survey->order[rows[i]];
    }
    g_autoptr(PmMatrix) candidates = fetch_matrix(all->matrix, rows, FAR_ROWS);
    g_autofree double *anchors = g_new(double, ANCHORS_A_ROUND *dimensions);
    for (size_t farthest = 0; count < ANCHORS_A_ROUND && left[farthest] > far; count++) {
        const double *anchor = memcpy(anchors + count * dimensions, pm_matrix_row(candidates, farthest),
                                      dimensions * sizeof *anchors);
        for (size_t i = 0; i < FAR_ROWS; i++)
            left[i] = fmin(left[i], pm_squared_distance(pm_matrix_row(candidates, i), anchor, dimensions));
        for (size_t i = 0; i < FAR_ROWS; i++)
            farthest = left[i] > left[farthest] ? i : farthest;
    }
    if (count)
        add_anchors(survey, all, anchors, count);
    return count > 0;
}

static void draw_rows(const Survey *survey, size_t size, gsl_rng *random, GArray *rows, GArray *weights)
{
    g_autofree double *crowds = g_new0(double, survey->anchors);
    for (size_t row = 0; row < survey->rows; row++)
        crowds[survey->anchor_of[row]]++;
    double mean = mean_distance(survey), total = (double)survey->rows;
    for (size_t row = 0; row < survey->rows; row++) {
        double by_distance = (mean > 0 ? survey->distances[row] / mean : 1) / total;
        double by_crowd = 1 / ((double)survey->anchors * crowds[survey->anchor_of[row]]);
        double chance = fmin(1, (double)size * (0.4 / total + 0.4 * by_distance + 0.2 * by_crowd));
        if (gsl_rng_uniform(random) < chance) {
            g_array_append_val(rows, survey->order[row]);
            g_array_append_vals(weights, &(double){1 / chance}, 1);
        }
    }
}

/* By length, so that the order in which rows are drawn does not depend on how the threads are numbered. Of
 * rows that are as long, the product with a fixed, uneven direction decides; it counts for more than rounding
 * and for less than any real difference. */
static size_t *order_by_content(const PmPoints *all)
{
    const PmMatrix *matrix = all->matrix;
    g_autofree double *direction = g_new(double, matrix->columns);
    for (size_t c = 0; c < matrix->columns; c++)
        direction[c] = TIE_BREAK * sin((double)((c + 1) * (c + 1)));
    double *held = g_new(double, matrix->rows.count + 1);
#pragma omp parallel for num_threads(pm_workers()) if (matrix->rows.count > 1024)
    for (size_t row = 0; row < matrix->rows.count; row++)
        held[row] = sqrt(all->norms[row]) +
                    cblas_ddot((int)matrix->columns, pm_matrix_row(matrix, row), 1, direction, 1);
    g_autofree double *keys = pm_row_range_join(matrix->rows, held, sizeof *keys);
    size_t *order = g_new(size_t, matrix->rows.total);
    gsl_sort_index(order, keys, 1, matrix->rows.total);
    return order;
}

PmCoreset *pm_coreset_new(const PmPoints *all, size_t k, unsigned long seed)
{
    size_t total = all->matrix->rows.total, size = MAX(USUAL_SIZE, ROWS_A_CLUSTER * k);
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    PmCoreset *coreset = g_new0(PmCoreset, 1);
    coreset->complete = total <= size;
    g_autofree size_t *order = order_by_content(all);
    if (coreset->complete) {
        g_array_append_vals(rows, order, (unsigned)total);
    } else {
        g_autoptr(gsl_rng) random = pm_random_new(seed, RANDOM_STREAM);
        g_auto(Survey) survey = {order, total, 0, g_new0(uint32_t, total), g_new0(double, total)};
        anchor_crowds(&survey, all, random);
        for (int round = 0; round < MOST_ROUNDS; round++)
            if (!anchor_far_rows(&survey, all, round ? LATER_FAR_FACTOR : FIRST_FAR_FACTOR))
                break;
        GArray *weights = g_array_new(false, false, sizeof(double));
        draw_rows(&survey, size, random, rows, weights);
        coreset->weights = (void *)g_array_free(weights, false);
    }
    size_t count = rows->len;
    coreset->rows = (void *)g_array_free(rows, false);
    coreset->matrix = fetch_matrix(all->matrix, coreset->rows, count);
    coreset->points = pm_points_new(coreset->matrix, coreset->weights);
    return coreset;
}

void pm_coreset_free(PmCoreset *coreset)
{
    pm_points_free(coreset->points);
    pm_matrix_free(coreset->matrix);
    g_free(coreset->weights);
    g_free(coreset->rows);
    g_free(coreset);
}
