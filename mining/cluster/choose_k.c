#include "mining/cluster/choose_k.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "mining/cluster/event_splits.h"
#include "mining/cluster/heavy_tails.h"
#include "mining/cluster/merging.h"
#include "mining/kmeans/kmeans.h"
#include "mining/kmeans/seeding.h"

enum {
    CROWD_PIECES = 24,
    USUAL_PIECES = 48,
    MOST_PIECES = 256,
    ROUGH_STEPS = 4,
    RANDOM_STREAM = 1 << 21,
};

/* Past the usual pieces, a point gets its own if its squared distance is this many times the median. */
#define FAR_FACTOR 25.0

/* k-means may finish the groups if it moves no more than this part of any of them. */
#define MOST_MOVED 0.05

/* Cuts the sample into more pieces than it has groups: k-means covers the crowds, and farthest-first
 * (Gonzalez 1985) whatever lies alone. The weights are left out, so that rare points count in full. */
static PmPartition *cut_into_pieces(const PmPoints *sample, unsigned long seed)
{
    const PmMatrix *matrix = sample->matrix;
    size_t most = pm_count_distinct_rows(matrix, MOST_PIECES), count = MIN(CROWD_PIECES, (most + 1) / 2);
    PmPoints unweighted = {.matrix = matrix, .norms = sample->norms};
    g_autoptr(gsl_rng) random = pm_random_new(seed, RANDOM_STREAM);
    g_autofree double *centres =
        g_renew(double, pm_seed_centres(&unweighted, count, random), most * matrix->columns);
    g_autoptr(PmPartition) crowds = pm_partition_new(&unweighted, centres, count);
    pm_partition_improve(crowds, &unweighted, ROUGH_STEPS, 0);
    pm_partition_settle(crowds, &unweighted);
    memcpy(centres, crowds->centres, count * matrix->columns * sizeof *centres);

    double *left = crowds->distances;
    g_autofree double *sorted =
        memcpy(g_new(double, matrix->rows.count), left, matrix->rows.count * sizeof *left);
    double far = FAR_FACTOR * gsl_stats_median(sorted, 1, matrix->rows.count);
    for (; count < most; count++) {
        size_t farthest = pm_farthest_row(left, matrix->rows.count);
        if (count >= USUAL_PIECES && left[farthest] <= far)
            break;
        const double *centre = memcpy(centres + count * matrix->columns, pm_matrix_row(matrix, farthest),
                                      matrix->columns * sizeof *centres);
        for (size_t row = 0; row < matrix->rows.count; row++)
            left[row] =
                fmin(left[row], pm_squared_distance(pm_matrix_row(matrix, row), centre, matrix->columns));
    }
    PmPartition *pieces = pm_partition_new(sample, centres, count);
    pm_partition_improve(pieces, &unweighted, ROUGH_STEPS, 0);
    pm_partition_settle(pieces, sample);
    return pieces;
}

/* The groups of the points, each point going with its nearest piece. */
static PmPartition *group_by_pieces(const PmPoints *points, const PmPartition *pieces,
                                    const uint32_t *group_of, size_t groups)
{
    g_autoptr(PmPartition) nearest = pm_partition_new(points, pieces->centres, pieces->k);
    pm_partition_assign(nearest, points);
    PmPartition *result = pm_partition_new(points, pieces->centres, groups);
    for (size_t row = 0; row < points->matrix->rows.count; row++)
        result->labels[row] = group_of[nearest->labels[row]];
    pm_partition_settle(result, points);
    return result;
}

/* Not so where a small group lies beside a long or wide one, whose edge its centre would take. */
static bool suits_kmeans(const PmPoints *sample, const PmPartition *groups)
{
    g_autoptr(PmPartition) by_centre = pm_partition_new(sample, groups->centres, groups->k);
    pm_partition_assign(by_centre, sample);
    double moved[MOST_PIECES] = {0};
    for (size_t row = 0; row < sample->matrix->rows.count; row++) {
        if (by_centre->labels[row] != groups->labels[row]) {
            moved[by_centre->labels[row]] += pm_point_weight(sample, row);
            moved[groups->labels[row]] += pm_point_weight(sample, row);
        }
    }
    for (size_t g = 0; g < groups->k; g++)
        if (moved[g] > MOST_MOVED * groups->sizes[g])
            return false;
    return true;
}

static PmPartition *group_by_distances(const PmPoints *all, const PmCoreset *coreset, const double *steps,
                                       double magnitude, unsigned long seed)
{
    const PmPoints *sample = coreset->points;
    g_autoptr(PmPartition) pieces = cut_into_pieces(sample, seed);
    uint32_t group_of[MOST_PIECES] = {0};
    size_t count = pm_merge_pieces(sample, pieces, magnitude, steps, group_of);
    if (pieces->k == MOST_PIECES && (count == 1 || count > USUAL_PIECES))
        pm_note("too many threads lie alone to give each a cluster; try -k with --show outliers");
    g_autoptr(PmPartition) groups = group_by_pieces(sample, pieces, group_of, count);
    if (suits_kmeans(sample, groups))
        return pm_kmeans_finish(all, coreset, groups);
    return group_by_pieces(all, pieces, group_of, count);
}

static uint32_t *labels_of_sample(const PmPoints *all, const PmCoreset *coreset, const PmPartition *groups)
{
    PmRowRange share = all->matrix->rows;
    size_t bytes = share.count * sizeof *groups->labels, rows = coreset->points->matrix->rows.count;
    g_autofree uint32_t *labels =
        pm_row_range_join(share, memcpy(g_malloc(bytes + 1), groups->labels, bytes), sizeof *labels);
    uint32_t *sampled = g_new(uint32_t, rows);
    for (size_t row = 0; row < rows; row++)
        sampled[row] = labels[coreset->rows[row]];
    return sampled;
}

/* Returns how many groups are left. */
static size_t join_tails(const PmEventSample *events, const uint32_t *sampled, PmPartition *groups,
                         size_t held)
{
    g_autofree uint32_t *owners = pm_find_tails(events, sampled, groups);
    uint32_t number_of[MOST_PIECES] = {0}, count = 0;
    for (size_t g = 0; g < groups->k; g++)
        number_of[g] = owners[g] == g ? count++ : 0;
    for (size_t row = 0; row < held; row++)
        groups->labels[row] = number_of[owners[groups->labels[row]]];
    return count;
}

/* For groups whose labels have changed if their number has. */
static void renew(PmPartition **groups, const PmPoints *all, size_t count)
{
    if (count == (*groups)->k)
        return;
    g_autoptr(PmPartition) old = *groups;
    *groups = pm_partition_by_labels(all, old->labels, count);
}

PmPartition *pm_choose_k(const PmPoints *all, const PmCoreset *coreset, const PmEventSample *events,
                         double magnitude, unsigned long seed)
{
    g_autoptr(PmPartition) groups =
        group_by_distances(all, coreset, events ? events->steps : NULL, magnitude, seed);
    if (!events)
        return g_steal_pointer(&groups);
    g_autofree uint32_t *sampled = labels_of_sample(all, coreset, groups);
    renew(&groups, all,
          pm_split_by_events(events, sampled, all->matrix, groups->labels, groups->k, MOST_PIECES));
    renew(&groups, all, join_tails(events, sampled, groups, all->matrix->rows.count));
    return g_steal_pointer(&groups);
}
