#include "mining/cluster/heavy_tails.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_IN_TAIL = 3,
    FEWEST_IN_CROWD = 12,
    FEWEST_ROUTINES = 3,
    MOST_EXTREMES = 50,
};

/* Events below this part of the mean thread's total do not shape the tail, and such differences do not count.
 */
#define LEAST_SHARE 0.005

/* A value belongs to the tail if the crowd has one so far out with this chance. */
#define LEAST_CHANCE 0.01

/* A tail that looks heavier than this is made of groups, not of noise. */
#define LEAST_INDEX 3.0

/* Noise multiplies, so it is measured on logarithms, in median absolute deviations. Beyond `threshold` the
 * crowd has `beyond` values in all its routines, and their number falls as a power of the distance. */
typedef struct {
    double *medians, *spreads; /* by column; the spread is 0 where noise cannot be measured */
    double threshold, beyond, index, farthest;
} Crowd;

static double distance_out(const Crowd *crowd, size_t column, double value)
{
    return crowd->spreads[column] > 0 && value > 0
               ? fabs(log(value / crowd->medians[column])) / crowd->spreads[column]
               : INFINITY;
}

/* Hill's estimator, on the largest distances. */
static void fit_tail(Crowd *crowd, const GArray *distances, const GArray *weights)
{
    const double *values = (void *)distances->data;
    size_t largest[MOST_EXTREMES + 1], count = MIN((size_t)sqrt(distances->len), MOST_EXTREMES);
    if (distances->len < FEWEST_IN_CROWD)
        return;
    gsl_sort_largest_index(largest, count + 1, values, 1, distances->len);
    crowd->farthest = values[largest[0]];
    crowd->threshold = values[largest[count]];
    double logs = 0;
    for (size_t i = 0; i < count; i++) {
        crowd->beyond += g_array_index(weights, double, largest[i]);
        logs += g_array_index(weights, double, largest[i]) * log(values[largest[i]] / crowd->threshold);
    }
    crowd->index = fmax(crowd->beyond / logs, LEAST_INDEX);
}

static Crowd measure_crowd(const PmEventSample *sample, const uint32_t *sampled, size_t group)
{
    Crowd crowd = {.medians = g_new0(double, 2 * sample->columns)};
    crowd.spreads = crowd.medians + sample->columns;
    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(double));
    g_autofree double *own = g_new(double, sample->rows);
    size_t routines = 0;
    for (size_t c = 0; c < sample->columns; c++) {
        size_t n = 0;
        for (size_t row = 0; row < sample->rows; row++)
            if (sampled[row] == group)
                own[n++] = pm_sample_value(sample, row, c);
        crowd.medians[c] = gsl_stats_median(own, 1, n);
        if (!pm_sample_is_work(sample, c) || crowd.medians[c] <= 0)
            continue;
        for (size_t i = 0; i < n; i++)
            own[i] = own[i] > 0 ? fabs(log(own[i] / crowd.medians[c])) : DBL_MAX;
        crowd.spreads[c] = gsl_stats_median(own, 1, n);
        bool is_large = crowd.medians[c] > LEAST_SHARE * sample->totals[c];
        routines += is_large;
        for (size_t row = 0; is_large && row < sample->rows; row++) {
            double distance =
                sampled[row] == group ? distance_out(&crowd, c, pm_sample_value(sample, row, c)) : NAN;
            if (!isfinite(distance))
                continue;
            g_array_append_val(distances, distance);
            g_array_append_vals(weights, &(double){pm_point_weight(sample->coreset->points, row)}, 1);
        }
    }
    /* Where one routine is all the work, a thread that is slow in it is slow in everything. */
    if (routines >= FEWEST_ROUTINES)
        fit_tail(&crowd, distances, weights);
    return crowd;
}

static bool lies_in_tail(const PmEventSample *sample, const Crowd *crowd, size_t row)
{
    double farthest = 0, second = 0, its_share = 0, waiting = 0;
    for (size_t c = 0; c < sample->columns; c++) {
        double value = pm_sample_value(sample, row, c);
        double share = fabs(value - crowd->medians[c]) / sample->totals[c];
        if (!pm_sample_is_work(sample, c)) {
            waiting += share;
        } else if (share >= LEAST_SHARE) {
            double distance = distance_out(crowd, c, value);
            second = fmax(second, fmin(farthest, distance));
            its_share = distance > farthest ? share : its_share;
            farthest = fmax(farthest, distance);
        }
    }
    /* The routine must also be what sets the thread apart, and its waiting only the mirror of that. */
    return crowd->beyond > 0 && second <= crowd->farthest && 2 * its_share > waiting &&
           crowd->beyond * pow(farthest / crowd->threshold, -crowd->index) >= LEAST_CHANCE;
}

/* SIZE_MAX if there is none. */
static size_t nearest_crowd(const PmPartition *groups, const size_t *members, size_t group)
{
    size_t nearest = SIZE_MAX;
    double least = INFINITY;
    for (size_t g = 0; g < groups->k; g++) {
        double distance = pm_squared_distance(pm_partition_centre(groups, g),
                                              pm_partition_centre(groups, group), groups->dimensions);
        if (members[g] >= FEWEST_IN_CROWD && distance < least) {
            least = distance;
            nearest = g;
        }
    }
    return nearest;
}

uint32_t *pm_find_tails(const PmEventSample *sample, const uint32_t *sampled, const PmPartition *groups)
{
    g_autofree size_t *members = g_new0(size_t, groups->k);
    for (size_t row = 0; row < sample->rows; row++)
        members[sampled[row]]++;
    g_autofree Crowd *crowds = g_new0(Crowd, groups->k);
    uint32_t *owners = g_new(uint32_t, groups->k);
    for (uint32_t g = 0; g < groups->k; g++) {
        owners[g] = g;
        size_t nearest = groups->sizes[g] <= MOST_IN_TAIL ? nearest_crowd(groups, members, g) : SIZE_MAX;
        if (nearest == SIZE_MAX || !members[g])
            continue;
        if (!crowds[nearest].medians)
            crowds[nearest] = measure_crowd(sample, sampled, nearest);
        bool all = true;
        for (size_t row = 0; row < sample->rows; row++)
            all &= sampled[row] != g || lies_in_tail(sample, &crowds[nearest], row);
        owners[g] = all ? (uint32_t)nearest : g;
    }
    for (size_t g = 0; g < groups->k; g++)
        g_free(crowds[g].medians);
    return owners;
}
