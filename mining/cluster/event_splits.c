#include "mining/cluster/event_splits.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "mining/cluster/levels.h"

/* Levels differ by this part of the mean thread's total. One or two threads need the second, since a single
 * interruption can give them the first. */
#define LEAST_SHARE 0.002
#define LEAST_SHARE_OF_FEW 0.01

/* They also differ by this part of the higher one. A few per cent in a routine are the machine's doing. */
#define LEAST_CONTRAST 0.15

enum {
    FEW = 2,
    FEWEST_TO_SPLIT = 8,
};

typedef struct {
    size_t column, count;
    double cuts[PM_MOST_LEVELS]; /* scaled */
    double share;                /* between its outermost levels */
} Split;

/* The work in which the members differ by enough to matter. */
static GArray *columns_to_try(const PmEventSample *sample, const GArray *members)
{
    size_t columns = sample->columns;
    g_autofree double *sums = g_new0(double, 3 * columns);
    double *minus_min = sums + columns, *max = minus_min + columns;
    for (size_t c = 0; c < 2 * columns; c++)
        minus_min[c] = -INFINITY;
    for (size_t i = 0; i < members->len; i++)
        pm_widen_ranges(sample->values + g_array_index(members, size_t, i) * columns, columns, sums,
                        minus_min, max);
    GArray *tried = g_array_new(false, false, sizeof(size_t));
    for (size_t c = 0; c < columns; c++)
        if (pm_sample_is_work(sample, c) && max[c] + minus_min[c] > LEAST_SHARE * sample->totals[c])
            g_array_append_val(tried, c);
    return tried;
}

/* Cuts only between the levels whose difference matters. */
static Split split_along(const PmEventSample *sample, const GArray *members, size_t column, size_t tries)
{
    size_t n = members->len;
    g_autofree double *scaled = g_new(double, 2 * n);
    double *measured = scaled + n;
    for (size_t i = 0; i < n; i++) {
        scaled[i] = pm_sample_scaled(sample, g_array_index(members, size_t, i), column);
        measured[i] = pm_sample_value(sample, g_array_index(members, size_t, i), column);
    }
    gsl_sort2(scaled, 1, measured, 1, n);
    PmLevels levels = pm_find_levels(scaled, n, sample->steps[column], tries);
    Split split = {.column = column};
    for (size_t l = 1; l < levels.count; l++) {
        size_t first = levels.starts[l - 1], cut = levels.starts[l];
        size_t below = cut - first, above = levels.starts[l + 1] - cut;
        double apart = gsl_stats_mean(scaled + cut, 1, above) - gsl_stats_mean(scaled + first, 1, below);
        double lower = gsl_stats_mean(measured + first, 1, below),
               upper = gsl_stats_mean(measured + cut, 1, above);
        double share = fabs(upper - lower) / sample->totals[column];
        if (share < (MIN(cut, n - cut) > FEW ? LEAST_SHARE : LEAST_SHARE_OF_FEW) ||
            fabs(upper - lower) < LEAST_CONTRAST * fabs(upper) ||
            apart < PM_LEAST_DIFFERENCE * sample->magnitude)
            continue;
        split.cuts[split.count++] = (scaled[cut - 1] + scaled[cut]) / 2;
        split.share += share;
    }
    return split;
}

static Split best_split(const PmEventSample *sample, const uint32_t *sampled, size_t group)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0; row < sample->rows; row++)
        if (sampled[row] == group)
            g_array_append_val(members, row);
    g_autoptr(GArray) tried = columns_to_try(sample, members);
    Split best = {0};
    for (size_t i = 0; members->len >= FEWEST_TO_SPLIT && i < tried->len; i++) {
        Split split = split_along(sample, members, g_array_index(tried, size_t, i), tried->len);
        best = split.share > best.share * (1 + 1e-9) ? split : best;
    }
    return best;
}

/* The lowest level keeps the group's number, and the others count on from `next`. */
static void relabel(const Split *split, const PmMatrix *points, uint32_t *labels, size_t group, size_t next)
{
    for (size_t row = 0; row < points->rows.count; row++) {
        size_t level = 0;
        while (labels[row] == group && level < split->count &&
               pm_matrix_row(points, row)[split->column] > split->cuts[level])
            level++;
        labels[row] = level ? (uint32_t)(next + level - 1) : labels[row];
    }
}

size_t pm_split_by_events(const PmEventSample *sample, uint32_t *sampled, const PmMatrix *all,
                          uint32_t *labels, size_t groups, size_t most)
{
    for (size_t group = 0; group < groups;) {
        Split split = best_split(sample, sampled, group);
        if (!split.count || groups + split.count > most) {
            group++;
            continue;
        }
        relabel(&split, sample->coreset->points->matrix, sampled, group, groups);
        relabel(&split, all, labels, group, groups);
        groups += split.count;
    }
    return groups;
}
