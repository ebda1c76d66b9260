#include "stats/numeric/change_points.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "stats/numeric/welch.h"

#define FALSE_ALARMS 0.02
#define ISOLATED_SIGMAS 3.5

/* Beside other changes a small one needs more evidence: a false one would hide a regression from the gate. */
#define SMALL_CHANGE 0.05
#define SMALL_CHANGE_PENALTY 10

/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_GAP 0.9539

/* On the logarithmic scale, an absent value stands at this fraction of the largest. */
#define ABSENT 1e-9

enum {
    SURE_LENGTH = 3,      /* a shorter level may be chance outliers */
    WARY_FREEDOM = 4,     /* Student's t with so few degrees has heavy tails */
    LAST_POSITION_IN = 4, /* the newest value gets one part in this many of the false alarms */
};

typedef struct {
    size_t count;
    const double *values;
    double *logs;
    bool *isolated;
    const PmChangePointSearch *search;
    double least_variance;

    size_t kept;            /* the values that are not isolated; all below counts only those */
    size_t *position;       /* of each in the series */
    double *sums, *squares; /* of the logarithms before each */
    size_t *bounds, levels; /* level i is from bounds[i] up to bounds[i + 1] */
} Fit;

typedef struct {
    double variance, freedom;
} Noise;

static double mean_of(const Fit *fit, size_t from, size_t to)
{
    return (fit->sums[to] - fit->sums[from]) / (double)(to - from);
}

static double scatter_of(const Fit *fit, size_t from, size_t to)
{
    double sum = fit->sums[to] - fit->sums[from];
    return MAX(0, fit->squares[to] - fit->squares[from] - sum * sum / (double)(to - from));
}

/* How much a cut lowers the sum of squares. */
static double gain_of(const Fit *fit, size_t from, size_t cut, size_t to)
{
    double gap = mean_of(fit, cut, to) - mean_of(fit, from, cut);
    return gap * gap * (double)(cut - from) * (double)(to - cut) / (double)(to - from);
}

static size_t length_of(const Fit *fit, size_t level)
{
    return fit->bounds[level + 1] - fit->bounds[level];
}

/* Absent values have no noise, and must not thin out that of the others. */
static Noise noise_of(const Fit *fit, size_t first_level, size_t end_level)
{
    double scatter = 0, freedom = 0, measured = 0;
    for (size_t i = first_level; i < end_level; i++) {
        size_t from = fit->bounds[i], to = fit->bounds[i + 1];
        scatter += scatter_of(fit, from, to);
        freedom += (double)(to - from - 1);
        measured += mean_of(fit, from, to) > log(2 * ABSENT) ? (double)(to - from - 1) : 0;
    }
    return (Noise){fmax(scatter / fmax(measured, 1), fit->least_variance), freedom};
}

static bool is_known(const Fit *fit, size_t position)
{
    return fit->search->known && fit->search->known[position];
}

/* Bonferroni's factor for having looked at every position. */
static double positions_tried(const Fit *fit, size_t position)
{
    double last = (double)MIN(LAST_POSITION_IN, fit->count - 1);
    if (is_known(fit, position))
        return 1;
    return position + 1 == fit->count ? last : (double)(fit->count - 2) / (1 - 1 / last);
}

static double adjusted_p(const Fit *fit, size_t position, double gain, Noise noise)
{
    /* Below t = 2 nothing is significant, and most candidates are. */
    if (noise.freedom < 1 || gain < 4 * noise.variance)
        return 1;
    return pm_student_p_value(sqrt(gain / noise.variance), noise.freedom) * positions_tried(fit, position) *
           fit->search->tests;
}

/* Student's test of a level against the one before, with their own noise if that is above the series'. */
static double change_p(const Fit *fit, size_t level, Noise noise)
{
    size_t from = fit->bounds[level - 1], cut = fit->bounds[level], to = fit->bounds[level + 1];
    double gap = fabs(mean_of(fit, cut, to) - mean_of(fit, from, cut));
    if (gap < log1p(fit->search->least_change))
        return 1;
    noise.variance = fmax(noise.variance, noise_of(fit, level - 1, level + 1).variance);
    double p = adjusted_p(fit, fit->position[cut], gain_of(fit, from, cut, to), noise);
    return fit->levels > 2 && gap < log1p(SMALL_CHANGE) ? SMALL_CHANGE_PENALTY * p : p;
}

/* Noise can be cut into several levels in many more ways than into two: an F test allows for them all. */
static bool beats_one_level(const Fit *fit, Noise noise)
{
    if (fit->levels <= 2)
        return true;
    double gain = scatter_of(fit, 0, fit->kept), changes = (double)(fit->levels - 1);
    for (size_t i = 0; i < fit->levels; i++)
        gain -= scatter_of(fit, fit->bounds[i], fit->bounds[i + 1]);
    double p = gsl_cdf_fdist_Q(gain / changes / noise.variance, changes, noise.freedom);
    double log_ways = gsl_sf_lnchoose((unsigned)fit->kept - 1, (unsigned)fit->levels - 1);
    return log(p * changes * fit->search->tests) + log_ways <= log(FALSE_ALARMS);
}

static bool is_lone_inside(const Fit *fit, size_t level)
{
    return level > 0 && level + 1 < fit->levels && length_of(fit, level) == 1;
}

typedef enum {
    BESIDE_LONE_VALUE,
    NOT_SIGNIFICANT,
    ANY_CHANGE,
} Fault;

/* The level that starts with the least change among those with this fault, or 0. */
static size_t weakest_change(const Fit *fit, Fault fault, Noise noise)
{
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t i = 1; i < fit->levels; i++) {
        if (fault == BESIDE_LONE_VALUE && !is_lone_inside(fit, i - 1) && !is_lone_inside(fit, i))
            continue;
        double gain = gain_of(fit, fit->bounds[i - 1], fit->bounds[i], fit->bounds[i + 1]);
        if (gain < least && (fault != NOT_SIGNIFICANT || change_p(fit, i, noise) > FALSE_ALARMS)) {
            least = gain;
            weakest = i;
        }
    }
    return weakest;
}

/* Moves the start of a level to where it fits best. */
static void settle(Fit *fit, size_t level)
{
    if (level == 0 || level >= fit->levels)
        return;
    size_t from = fit->bounds[level - 1], to = fit->bounds[level + 1];
    double best = gain_of(fit, from, fit->bounds[level], to);
    for (size_t cut = from + (from ? 2 : 1); cut + (to < fit->kept ? 2 : 1) <= to; cut++) {
        double gain = gain_of(fit, from, cut, to);
        if (gain > best) {
            best = gain;
            fit->bounds[level] = cut;
        }
    }
}

/* Starts with a level for each value, and joins neighbours until every change that is left is significant.
 * Splitting from the top would miss a change that is undone later. */
static void join_levels(Fit *fit)
{
    fit->kept = 0;
    for (size_t i = 0; i < fit->count; i++) {
        if (fit->isolated[i])
            continue;
        size_t k = fit->kept++;
        fit->position[k] = i;
        fit->sums[k + 1] = fit->sums[k] + fit->logs[i];
        fit->squares[k + 1] = fit->squares[k] + fit->logs[i] * fit->logs[i];
        fit->bounds[k + 1] = k + 1;
    }
    for (fit->levels = fit->kept; fit->levels > 1;) {
        size_t level = weakest_change(fit, BESIDE_LONE_VALUE, (Noise){0});
        if (!level) {
            Noise noise = noise_of(fit, 0, fit->levels);
            level = weakest_change(fit, NOT_SIGNIFICANT, noise);
            if (!level && beats_one_level(fit, noise))
                return;
            level = level ? level : weakest_change(fit, ANY_CHANGE, noise);
        }
        memmove(&fit->bounds[level], &fit->bounds[level + 1], (fit->levels - level) * sizeof *fit->bounds);
        fit->levels--;
        settle(fit, level - 1);
        settle(fit, level);
    }
}

/* From the gaps between neighbours, which a step or a spike hardly moves. */
static double robust_sigma(const Fit *fit)
{
    g_autofree double *gaps = g_new(double, fit->count);
    size_t count = 0;
    for (size_t i = 1; i < fit->count; i++)
        if (fit->values[i - 1] > 0 && fit->values[i] > 0)
            gaps[count++] = fabs(fit->logs[i] - fit->logs[i - 1]);
    gsl_sort(gaps, 1, count);
    return gsl_stats_median_from_sorted_data(gaps, 1, count) / MEDIAN_GAP;
}

/* Sets aside the values that stand far above or below both neighbours, unless they are so many as to be
 * the noise itself. */
static void isolate_spikes(Fit *fit)
{
    size_t found = 0;
    double sigma = fmax(robust_sigma(fit), sqrt(fit->least_variance));
    double far = fmax(ISOLATED_SIGMAS * sigma, fit->search->least_change);
    for (size_t i = 1; i + 1 < fit->count; i++) {
        double left = fit->logs[i] - fit->logs[i - 1], right = fit->logs[i] - fit->logs[i + 1];
        fit->isolated[i] = fmin(left, right) > far || fmax(left, right) < -far;
        found += fit->isolated[i];
    }
    if (found > MAX(2, fit->count / 5))
        memset(fit->isolated, 0, fit->count * sizeof *fit->isolated);
}

static double level_mean(const Fit *fit, size_t level)
{
    return mean_of(fit, fit->bounds[level], fit->bounds[level + 1]);
}

/* A level's start in the series. Isolated values between two levels go with the nearer one. */
static size_t start_of(const Fit *fit, size_t level)
{
    if (level == 0 || level == fit->levels)
        return level ? fit->count : 0;
    size_t start = fit->position[fit->bounds[level]];
    double before = level_mean(fit, level - 1), after = level_mean(fit, level);
    while (fit->isolated[start - 1] &&
           fabs(fit->logs[start - 1] - after) < fabs(fit->logs[start - 1] - before))
        start--;
    return start;
}

static Noise noise_with_isolated(const Fit *fit)
{
    Noise noise = noise_of(fit, 0, fit->levels);
    double scatter = noise.variance * noise.freedom;
    for (size_t level = 0; level < fit->levels; level++)
        for (size_t i = start_of(fit, level), end = start_of(fit, level + 1); i < end; i++)
            if (fit->isolated[i]) {
                scatter += pow(fit->logs[i] - level_mean(fit, level), 2);
                noise.freedom++;
            }
    return (Noise){scatter / noise.freedom, noise.freedom};
}

static size_t span_of(const Fit *fit, size_t level)
{
    return start_of(fit, level + 1) - start_of(fit, level);
}

/* A short level must also stand out from the isolated values, or it is just more of them. Two of
 * them side by side are likely somewhere, but not at the very end. */
static double final_p(const Fit *fit, size_t level)
{
    size_t shorter = MIN(span_of(fit, level - 1), span_of(fit, level));
    if (shorter >= SURE_LENGTH)
        return change_p(fit, level, noise_of(fit, 0, fit->levels));
    bool confirmed =
        level + 1 == fit->levels && span_of(fit, level) > 1 && span_of(fit, level - 1) >= SURE_LENGTH;
    Noise noise = confirmed ? noise_of(fit, 0, fit->levels) : noise_with_isolated(fit);
    if (shorter == 1 && fit->search->wary && !is_known(fit, start_of(fit, level)))
        noise.freedom = fmin(noise.freedom, WARY_FREEDOM);
    return change_p(fit, level, noise);
}

/* Sets aside the values of one level that is too short to be believed. False if there is none. */
static bool isolate_doubtful_level(Fit *fit)
{
    size_t doubtful = SIZE_MAX;
    for (size_t i = 1; i < fit->levels && doubtful == SIZE_MAX; i++)
        if (final_p(fit, i) > FALSE_ALARMS)
            doubtful = span_of(fit, i - 1) < span_of(fit, i) ? i - 1 : i;
    if (doubtful == SIZE_MAX && fit->levels > 1 && span_of(fit, fit->levels - 1) < fit->search->least_last)
        doubtful = fit->levels - 1;
    if (doubtful == SIZE_MAX)
        return false;
    for (size_t k = fit->bounds[doubtful]; k < fit->bounds[doubtful + 1]; k++)
        fit->isolated[fit->position[k]] = true;
    return true;
}

static bool is_gradual(const Fit *fit, size_t level)
{
    size_t from = fit->bounds[level - 1], count = fit->bounds[level + 1] - from;
    g_autofree double *x = g_new(double, count), *y = g_new(double, count);
    for (size_t k = 0; k < count; k++) {
        x[k] = (double)fit->position[from + k];
        y[k] = fit->logs[fit->position[from + k]];
    }
    double intercept, slope, covariance[3], about_line;
    gsl_fit_linear(x, 1, y, 1, count, &intercept, &slope, &covariance[0], &covariance[1], &covariance[2],
                   &about_line);
    /* The step has one more parameter, its position, and loses all the same. */
    return count > SURE_LENGTH && about_line < scatter_of(fit, from, fit->bounds[level]) +
                                                   scatter_of(fit, fit->bounds[level], from + count);
}

static PmSegment describe_level(const Fit *fit, size_t level)
{
    PmSegment segment = {start_of(fit, level), span_of(fit, level), 0, level ? final_p(fit, level) : NAN,
                         level && is_gradual(fit, level)};
    for (size_t k = 0; k < length_of(fit, level); k++)
        segment.mean += (fit->values[fit->position[fit->bounds[level] + k]] - segment.mean) / (double)(k + 1);
    return segment;
}

GArray *pm_find_change_points(const double *values, size_t count, const PmChangePointSearch *search,
                              bool *isolated)
{
    g_assert(count >= PM_FEWEST_FOR_CHANGE_POINTS);
    g_autofree double *logs = g_new0(double, count);
    g_autofree double *sums = g_new0(double, count + 1), *squares = g_new0(double, count + 1);
    g_autofree size_t *position = g_new0(size_t, count), *bounds = g_new0(size_t, count + 1);
    double largest = gsl_stats_max(values, 1, count);
    for (size_t i = 0; i < count; i++) {
        logs[i] = log(values[i] > 0 ? fmax(values[i] / largest, ABSENT) : ABSENT);
        isolated[i] = false;
    }
    /* A series without any noise is given a little, well below the least change. */
    Fit fit = {.count = count,
               .values = values,
               .logs = logs,
               .isolated = isolated,
               .search = search,
               .least_variance = pow(fmax(search->least_change / 10, 1e-6), 2),
               .position = position,
               .sums = sums,
               .squares = squares,
               .bounds = bounds};
    isolate_spikes(&fit);
    do
        join_levels(&fit);
    while (isolate_doubtful_level(&fit));

    GArray *segments = g_array_new(false, false, sizeof(PmSegment));
    for (size_t level = 0; level < fit.levels; level++) {
        PmSegment segment = describe_level(&fit, level);
        g_array_append_val(segments, segment);
    }
    return segments;
}
