#include "mining/cluster/levels.h"

#include <glib.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>

/* The chance that any event of a cloud without groups passes a test. */
#define FALSE_ALARMS 0.05

/* However many the values, neighbouring levels lie this many standard deviations apart. */
#define LEAST_DEVIATIONS 6.0

/* The heaviest tail that noise is taken to have: the chance of a value beyond x falls as x^-3. */
#define TAIL_INDEX 3.0

/* An even spread is this many of its standard deviations wide. */
#define EVEN_WIDTH 3.4641

enum {
    FEWEST_FOR_SPREAD = 4,
    POLISHING_ROUNDS = 2,
};

/* Otsu's cut of [first, end), which leaves the least squares. `sums` are the running totals. Returns what it
 * gains. */
static double best_cut(const double *values, const double *sums, size_t first, size_t end, size_t *cut)
{
    double most = 0;
    for (size_t at = first + 1; at < end; at++) {
        double below = (double)(at - first), above = (double)(end - at);
        double apart = (sums[end] - sums[at]) / above - (sums[at] - sums[first]) / below;
        double gain = apart * apart * below * above / (below + above);
        if (values[at] > values[at - 1] && gain > most * (1 + 1e-9)) {
            most = gain;
            *cut = at;
        }
    }
    return most;
}

static bool add_level(PmLevels *levels, const double *values, const double *sums)
{
    size_t *starts = levels->starts, best = 0;
    double most = 0;
    for (size_t l = 0, cut = 0; l < levels->count; l++) {
        double gain = best_cut(values, sums, starts[l], starts[l + 1], &cut);
        if (gain > most * (1 + 1e-9)) {
            most = gain;
            best = cut;
        }
    }
    if (!best)
        return false;
    size_t at = ++levels->count;
    for (; starts[at - 1] > best; at--)
        starts[at] = starts[at - 1];
    starts[at] = best;
    for (int round = 0; round < POLISHING_ROUNDS; round++)
        for (size_t l = 1; l < levels->count; l++)
            best_cut(values, sums, starts[l - 1], starts[l + 1], &starts[l]);
    return true;
}

/* Of all clouds an even spread looks most like levels. Its n values fall into k stretches that cover the part
 * w of its range with a chance of about C(n, k - 1) w^(n - k). */
static double deviations_needed(size_t n, size_t k, size_t tries)
{
    double chance = log(FALSE_ALARMS / (double)tries) - gsl_sf_lnchoose((unsigned)n, (unsigned)k - 1);
    double covered = exp(chance / (double)(n - k));
    return fmax(LEAST_DEVIATIONS, EVEN_WIDTH * ((double)k / covered - 1) / (double)(k - 1));
}

typedef struct {
    double size, mean, deviation, lowest, highest;
} Level;

/* How far a level lies beyond the tail of a larger one, against what its size needs. The m highest values of
 * a tail are all r times as far out as the next with a chance of r^(-m index). */
static double beyond_tail(Level lower, Level upper, size_t tries)
{
    bool upwards = upper.size <= lower.size;
    double reach = upwards ? lower.highest - lower.mean : upper.mean - upper.lowest;
    double start = upwards ? upper.lowest - lower.mean : upper.mean - lower.highest;
    double needed = pow((double)tries / FALSE_ALARMS, 1 / (TAIL_INDEX * fmin(lower.size, upper.size)));
    return start / (reach * needed);
}

/* At least 1 if all neighbours stand apart. */
static double score_of(const PmLevels *levels, const double *values, double step, size_t tries)
{
    size_t k = levels->count, n = levels->starts[k];
    Level of[PM_MOST_LEVELS];
    double squares = 0, score = INFINITY;
    for (size_t l = 0; l < k; l++) {
        const double *own = values + levels->starts[l];
        size_t size = levels->starts[l + 1] - levels->starts[l];
        double mean = gsl_stats_mean(own, 1, size), about_mean = gsl_stats_tss_m(own, 1, size, mean);
        of[l] =
            (Level){(double)size, mean, sqrt(about_mean / (double)MAX(size - 1, 1)), own[0], own[size - 1]};
        squares += about_mean;
    }
    for (size_t l = 0; l < k; l++) {
        double usual = of[l].size < FEWEST_FOR_SPREAD ? sqrt(squares / (double)(n - k)) : 0;
        of[l].deviation = fmax(of[l].deviation, fmax(usual, step / 2));
    }
    for (size_t l = 1; l < k; l++) {
        double apart = 2 * (of[l].mean - of[l - 1].mean) / (of[l].deviation + of[l - 1].deviation);
        score =
            fmin(score, fmin(apart / deviations_needed(n, k, tries), beyond_tail(of[l - 1], of[l], tries)));
    }
    return score;
}

PmLevels pm_find_levels(const double *values, size_t n, double step, size_t tries)
{
    g_autofree double *sums = g_new0(double, n + 1);
    for (size_t i = 0; i < n; i++)
        sums[i + 1] = sums[i] + (values[i] - values[0]);
    PmLevels levels = {1, {0, n}};
    while (levels.count < MIN(PM_MOST_LEVELS, n / 2) && add_level(&levels, values, sums))
        if (score_of(&levels, values, step, tries) >= 1)
            return levels;
    return (PmLevels){1, {0, n}};
}
