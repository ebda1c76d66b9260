#include "mining/groups.h"

#include <math.h>
#include <string.h>

#include "core/notes.h"
#include "mining/kmeans.h"
#include "mining/seeding.h"
#include "mining/separation.h"

enum {
    CROWD_PIECES = 24,
    MOST_PIECES = 48,
    ROUGH_STEPS = 4,
    RANDOM_STREAM = 1 << 21,
};

/* Two groups are neighbours if, for one of them, no other is this many times as near. */
#define NEIGHBOUR_FACTOR 1.25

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
    for (; count < most; count++) {
        size_t farthest = 0;
        for (size_t row = 1; row < matrix->rows.count; row++)
            farthest = left[row] > left[farthest] * (1 + 1e-10) ? row : farthest;
        const double *centre = memcpy(centres + count * matrix->columns, pm_matrix_row(matrix, farthest),
                                      matrix->columns * sizeof *centres);
        for (size_t row = 0; row < matrix->rows.count; row++)
            left[row] =
                fmin(left[row], pm_squared_distance(pm_matrix_row(matrix, row), centre, matrix->columns));
    }
    PmPartition *pieces = pm_partition_new(sample, centres, most);
    pm_partition_improve(pieces, &unweighted, ROUGH_STEPS, 0);
    pm_partition_settle(pieces, sample);
    return pieces;
}

typedef struct {
    PmSeparation *separation;
    size_t pieces;
    uint32_t leader[MOST_PIECES]; /* the piece that stands for each piece's group */
    PmVerdict verdicts[MOST_PIECES][MOST_PIECES];
} Merging;

static bool leads(const Merging *merging, size_t piece)
{
    return merging->leader[piece] == piece;
}

/* Judges a group against the first `count` others. */
static void judge(Merging *merging, size_t group, size_t count)
{
    for (size_t other = 0; other < count; other++)
        if (other != group && leads(merging, group) && leads(merging, other))
            merging->verdicts[group][other] = merging->verdicts[other][group] =
                pm_separation_of(merging->separation, MIN(group, other), MAX(group, other));
}

/* Only neighbours merge, or a loose group would collect the lone points of its surroundings. Returns false
 * if all neighbours stand apart. */
static bool merge_least_separated(Merging *merging)
{
    double nearest[MOST_PIECES], least = 1;
    for (size_t a = 0; a < merging->pieces; a++) {
        nearest[a] = INFINITY;
        for (size_t b = 0; leads(merging, a) && b < merging->pieces; b++)
            if (b != a && leads(merging, b))
                nearest[a] = fmin(nearest[a], merging->verdicts[a][b].gap);
    }
    size_t into = 0, from = 0;
    for (size_t b = 0; b < merging->pieces; b++) {
        for (size_t a = 0; leads(merging, b) && a < b; a++) {
            PmVerdict verdict = merging->verdicts[a][b];
            if (leads(merging, a) && verdict.score < least - 1e-9 &&
                verdict.gap <= NEIGHBOUR_FACTOR * fmax(nearest[a], nearest[b])) {
                least = verdict.score;
                into = a;
                from = b;
            }
        }
    }
    if (into == from)
        return false;
    pm_separation_merge(merging->separation, into, from);
    for (size_t piece = 0; piece < merging->pieces; piece++)
        if (merging->leader[piece] == from)
            merging->leader[piece] = (uint32_t)into;
    judge(merging, into, merging->pieces);
    return true;
}

/* Fills in each piece's group, numbered from 0, and returns how many there are. */
static size_t merge_pieces(const PmPoints *sample, const PmPartition *pieces, double magnitude,
                           uint32_t *group_of)
{
    g_autoptr(PmSeparation) separation = pm_separation_new(sample, pieces, magnitude);
    Merging merging = {.separation = separation, .pieces = pieces->k};
    /* Points that differ only in their last digits can leave a piece empty. */
    for (uint32_t piece = 0; piece < pieces->k; piece++)
        merging.leader[piece] = pieces->sizes[piece] > 0 ? piece : pieces->labels[0];
    for (bool merged = true; merged;) {
        pm_separation_update(separation);
        for (size_t piece = 0; piece < pieces->k; piece++)
            judge(&merging, piece, piece);
        for (merged = false; merge_least_separated(&merging);)
            merged = true;
    }
    uint32_t groups = 0;
    for (size_t piece = 0; piece < pieces->k; piece++)
        if (leads(&merging, piece))
            group_of[piece] = groups++;
    for (size_t piece = 0; piece < pieces->k; piece++)
        group_of[piece] = group_of[merging.leader[piece]];
    return groups;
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

PmPartition *pm_find_groups(const PmPoints *all, const PmCoreset *coreset, double magnitude,
                            unsigned long seed)
{
    const PmPoints *sample = coreset->points;
    g_autoptr(PmPartition) pieces = cut_into_pieces(sample, seed);
    uint32_t group_of[MOST_PIECES] = {0};
    size_t count = merge_pieces(sample, pieces, magnitude, group_of);
    if (count == MOST_PIECES)
        pm_note("no more than %d groups are looked for, and there may be more; -k sets a number",
                MOST_PIECES);
    g_autoptr(PmPartition) groups = group_by_pieces(sample, pieces, group_of, count);
    if (suits_kmeans(sample, groups))
        return pm_kmeans_finish(all, coreset, groups);
    return group_by_pieces(all, pieces, group_of, count);
}
