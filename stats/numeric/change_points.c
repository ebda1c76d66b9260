#include "stats/numeric/change_points.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "stats/numeric/welch.h"

#define FALSE_ALARMS 0.02
#define ISOLATED_SIGMAS 3.5
#define TAIL_SIGMAS 3
#define MOST_CORRELATION 0.8

/* Stands in for a second degree of freedom in the shortest series. Few machines are noisier. */
#define AMPLE_NOISE 0.05

/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_GAP 0.9539

/* On the logarithmic scale, an absent value stands at this fraction of the largest. */
#define ABSENT 1e-9

enum {
    SURE_LENGTH = 3,      /* a shorter level may be chance outliers */
    LAST_POSITION_IN = 4, /* the newest value gets one part in this many of the false alarms */
    SURROUNDINGS = 100,   /* so many values on either side of two levels tell their noise too */
    ERROR_FREEDOM = 2,    /* what the values' own standard errors are worth as a sample of the noise */
    TAIL_FREEDOM = 4,     /* Student's t with so few degrees has the tails of real timings */
    CALM_PER_FREEDOM = 5, /* it gets one more for so many values, if none lies beyond TAIL_SIGMAS */
    RARE_IN = 25,         /* outliers are rare if at most one value in this many is one */
    JOINED_IN = 8,        /* a round joins at most one level in this many */
};

typedef struct {
    size_t count;
    const double *values;
    double *logs;
    bool *isolated;
    const PmChangePointSearch *search;
    double least_variance;
    double far; /* the distance at which a value is unusual */
    bool spikes_are_rare;

    size_t kept;            /* the values that are not isolated; `sums` and `bounds` count only those */
    size_t *position;       /* of each in the series */
    double *sums, *squares; /* of the logarithms before each */
    size_t *bounds, levels; /* level i is from bounds[i] up to bounds[i + 1] */
    double *residuals;      /* of every value in the series; NAN in a level of absent values */
    size_t *level_of;       /* by value of the series */
    bool *gradual;          /* by level */
} Fit;

typedef struct {
    double variance, freedom;
    double correlation; /* of neighbours */
    bool has_tails;
} Noise;

static double mean_of(const Fit *fit, size_t from, size_t to)
{
    return (fit->sums[to] - fit->sums[from]) / (double)(to - from);
}

static double level_mean(const Fit *fit, size_t level)
{
    return mean_of(fit, fit->bounds[level], fit->bounds[level + 1]);
}

static double scatter_of(const Fit *fit, size_t from, size_t to)
{
    double sum = fit->sums[to] - fit->sums[from];
    return MAX(0, fit->squares[to] - fit->squares[from] - sum * sum / (double)(to - from));
}

static double level_scatter(const Fit *fit, size_t level)
{
    return scatter_of(fit, fit->bounds[level], fit->bounds[level + 1]);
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

static double gap_before(const Fit *fit, size_t level)
{
    return level_mean(fit, level) - level_mean(fit, level - 1);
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

static size_t span_of(const Fit *fit, size_t level)
{
    return start_of(fit, level + 1) - start_of(fit, level);
}

/* If a line fits this level and the one before better than a step does, which has one parameter more, their
 * residuals become those from the line. A drift would otherwise pass for correlated noise. */
static bool try_line(Fit *fit, size_t level)
{
    size_t from = fit->bounds[level - 1], count = fit->bounds[level + 1] - from;
    if (count <= SURE_LENGTH)
        return false;
    g_autofree double *x = g_new(double, count), *y = g_new(double, count);
    for (size_t k = 0; k < count; k++) {
        x[k] = (double)fit->position[from + k];
        y[k] = fit->logs[fit->position[from + k]];
    }
    double intercept, slope, covariance[3], about_line;
    gsl_fit_linear(x, 1, y, 1, count, &intercept, &slope, &covariance[0], &covariance[1], &covariance[2],
                   &about_line);
    if (about_line >= level_scatter(fit, level - 1) + level_scatter(fit, level))
        return false;
    for (size_t k = 0; k < count; k++)
        fit->residuals[fit->position[from + k]] = y[k] - intercept - slope * x[k];
    return true;
}

static void find_residuals(Fit *fit)
{
    for (size_t level = 0; level < fit->levels; level++) {
        double mean = level_mean(fit, level);
        for (size_t i = start_of(fit, level), end = start_of(fit, level + 1); i < end; i++) {
            fit->residuals[i] = mean > log(2 * ABSENT) ? fit->logs[i] - mean : NAN;
            fit->level_of[i] = level;
        }
    }
    for (size_t level = 1; level < fit->levels; level++)
        fit->gradual[level] = try_line(fit, level);
}

/* Outliers speak against a change of their own size, but a huge one must not hide every other. */
typedef struct {
    double reach;  /* no value counts as further off */
    double beyond; /* an isolated value that is further off does not count at all */
} Outliers;

static Outliers outliers_for(const Fit *fit, double gap, size_t length)
{
    if (length < SURE_LENGTH)
        return (Outliers){fmax(gap, fit->far), INFINITY};
    /* Rare outliers do not come three in a row. */
    return (Outliers){fit->spikes_are_rare ? fit->far : fmax(gap, fit->far), 2 * gap};
}

/* A value's distance from its level as far as it counts, or NAN. */
static double counted(const Fit *fit, size_t index, double distance, Outliers outliers)
{
    return fit->isolated[index] && fabs(distance) > outliers.beyond
               ? NAN
               : CLAMP(distance, -outliers.reach, outliers.reach);
}

/* The noise of the values `from` up to `to`, isolated ones included. */
static Noise noise_of(const Fit *fit, size_t from, size_t to, Outliers outliers)
{
    double scatter = 0, products = 0, previous = 0, measured = 0, of_errors = 0, widest = 0;
    for (size_t i = from; i < to; i++) {
        double residual = counted(fit, i, fit->residuals[i], outliers);
        /* Absent values have no noise, and must not thin out that of the others. */
        measured += i > from && fit->level_of[i] == fit->level_of[i - 1] && !isnan(residual);
        residual = isnan(residual) ? 0 : residual;
        scatter += residual * residual;
        products += residual * previous;
        previous = residual;
        widest = fmax(widest, fabs(residual));
        of_errors += fit->search->errors ? pow(fit->search->errors[i], 2) : 0;
    }
    double count = (double)(to - from), levels = (double)(fit->level_of[to - 1] - fit->level_of[from] + 1);
    double added = of_errors > 0 ? ERROR_FREEDOM : 0;
    double variance = (scatter + added * of_errors / count) / fmax(measured + added, 1);
    if (variance <= fit->least_variance || scatter == 0)
        return (Noise){fmax(variance, fit->least_variance), count - levels + added, 0, false};
    return (Noise){variance, count - levels + added, CLAMP(products / scatter, 0, MOST_CORRELATION),
                   widest > TAIL_SIGMAS * sqrt(variance)};
}

/* The variance of the mean of `count` values of a first-order autoregression, over that of one. */
static double variance_of_mean(double correlation, double count)
{
    double rest = 1 - correlation;
    return ((1 + correlation) / rest -
            2 * correlation * (1 - pow(correlation, count)) / (count * rest * rest)) /
           count;
}

/* The same for a level, from the standard errors of its values. */
static double own_variance(const Fit *fit, size_t level)
{
    double sum = 0;
    for (size_t k = fit->bounds[level]; fit->search->errors && k < fit->bounds[level + 1]; k++)
        sum += pow(fit->search->errors[fit->position[k]], 2);
    return sum / pow((double)length_of(fit, level), 2);
}

/* Setting values aside must not be what makes two levels differ. */
static double mean_with_isolated(const Fit *fit, size_t level, Outliers outliers)
{
    size_t from = start_of(fit, level), to = start_of(fit, level + 1);
    double mean = level_mean(fit, level), sum = 0;
    for (size_t i = from; i < to; i++) {
        double distance = counted(fit, i, fit->logs[i] - mean, outliers);
        sum += fit->isolated[i] && !isnan(distance) ? distance : 0;
    }
    return mean + sum / (double)(to - from);
}

/* Bonferroni's factor for having looked at every position. */
static double positions_tried(const Fit *fit, size_t position)
{
    double last = (double)MIN(LAST_POSITION_IN, fit->count - 1);
    if (fit->search->known && fit->search->known[position])
        return 1;
    return position + 1 == fit->count ? last : (double)(fit->count - 2) / (1 - 1 / last);
}

/* Student's test of a level against the one before. */
static double change_p(const Fit *fit, size_t level)
{
    double gap = fabs(gap_before(fit, level));
    if (gap < log1p(fit->search->least_change))
        return 1;
    size_t from = start_of(fit, level - 1), to = start_of(fit, level + 1);
    size_t shorter = MIN(length_of(fit, level - 1), length_of(fit, level));
    Outliers outliers = outliers_for(fit, gap, shorter);
    Noise noise = noise_of(fit, from - MIN(from, SURROUNDINGS), MIN(to + SURROUNDINGS, fit->count), outliers);
    double variance = fmax(noise.variance, noise_of(fit, from, to, outliers).variance), of_gap = 0;
    gap = fmin(gap,
               fabs(mean_with_isolated(fit, level, outliers) - mean_with_isolated(fit, level - 1, outliers)));
    for (size_t side = level - 1; side <= level; side++)
        of_gap += fmax(variance * variance_of_mean(noise.correlation, (double)length_of(fit, side)),
                       own_variance(fit, side));
    /* Heavy tails thin out as values are averaged, and grow less likely with each value that shows none. But
     * among many series, some show none by luck. */
    double calm = noise.has_tails ? 0 : noise.freedom / fit->search->tests;
    double tails = TAIL_FREEDOM * (double)shorter + calm / CALM_PER_FREEDOM;
    double freedom = fmin(noise.freedom, tails), t = gap / sqrt(of_gap);
    /* Below t = 2 nothing is significant, and most candidates are. */
    if (freedom < 1 || t < 2)
        return 1;
    double p = pm_student_p_value(t, freedom);
    if (freedom == 1)
        p = fmin(p, pm_student_p_value(t * sqrt(2 * variance / (variance + AMPLE_NOISE * AMPLE_NOISE)), 2));
    return p * positions_tried(fit, start_of(fit, level)) * fit->search->tests;
}

/* Noise can be cut into several levels in many more ways than into two: an F test allows for them all. */
static bool beats_one_level(const Fit *fit)
{
    if (fit->levels <= 2)
        return true;
    double scatter = 0, changes = (double)(fit->levels - 1), freedom = (double)(fit->kept - fit->levels);
    for (size_t i = 0; i < fit->levels; i++)
        scatter += level_scatter(fit, i);
    double variance = fmax(scatter / freedom, fit->least_variance);
    double p =
        gsl_cdf_fdist_Q((scatter_of(fit, 0, fit->kept) - scatter) / changes / variance, changes, freedom);
    double log_ways = gsl_sf_lnchoose((unsigned)fit->kept - 1, (unsigned)fit->levels - 1);
    return log(p * changes * fit->search->tests) + log_ways <= log(FALSE_ALARMS);
}

/* One value between two levels, or two that go out and come back. */
static bool is_fleeting(const Fit *fit, size_t level)
{
    if (level == 0 || level + 1 == fit->levels || length_of(fit, level) >= SURE_LENGTH)
        return false;
    return length_of(fit, level) == 1 || gap_before(fit, level) * gap_before(fit, level + 1) < 0;
}

/* The level at one end of the series that this change sets apart, if it may be mere outliers; else -1. */
static ssize_t outlying_end(const Fit *fit, size_t level)
{
    if (fabs(gap_before(fit, level)) <= fit->far)
        return -1;
    if (level + 1 == fit->levels && span_of(fit, level) < SURE_LENGTH &&
        length_of(fit, level - 1) >= SURE_LENGTH)
        return (ssize_t)level;
    return level == 1 && span_of(fit, 0) < SURE_LENGTH && length_of(fit, 1) >= SURE_LENGTH ? 0 : -1;
}

typedef enum {
    BESIDE_FLEETING_LEVEL,
    NOT_SIGNIFICANT,
    ANY_CHANGE,
} Fault;

static bool has_fault(const Fit *fit, size_t level, Fault fault)
{
    if (fault == BESIDE_FLEETING_LEVEL)
        return is_fleeting(fit, level - 1) || is_fleeting(fit, level);
    return fault == ANY_CHANGE || (outlying_end(fit, level) < 0 && change_p(fit, level) > FALSE_ALARMS);
}

/* Moves the start of a level to where it fits best. */
static void settle(Fit *fit, size_t level)
{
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

/* Undoes the least changes that have this fault, but no two beside each other, as the one alters the case
 * for the other. False if none has it. */
static bool join_weakest(Fit *fit, Fault fault)
{
    size_t changes = fit->levels - 1, most = MAX(1, changes / JOINED_IN), found = 0;
    g_autofree double *gains = g_new(double, changes);
    g_autofree size_t *order = g_new(size_t, changes);
    g_autofree bool *undone = g_new0(bool, fit->levels + 1);
    for (size_t i = 0; i < changes; i++)
        gains[i] = gain_of(fit, fit->bounds[i], fit->bounds[i + 1], fit->bounds[i + 2]);
    gsl_sort_index(order, gains, 1, changes);
    for (size_t i = 0; i < changes && found < most; i++) {
        size_t level = order[i] + 1;
        if (!has_fault(fit, level, fault))
            continue;
        undone[level] = !undone[level - 1] && !undone[level + 1];
        found++;
    }
    size_t levels = 0;
    for (size_t level = 1; level <= fit->levels; level++)
        if (!undone[level])
            fit->bounds[++levels] = fit->bounds[level];
    for (size_t level = 1, now = 1; level < fit->levels; now += !undone[level++])
        if (!undone[level] && (undone[level - 1] || undone[level + 1]))
            settle(fit, now);
    fit->levels = levels;
    return found > 0;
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
        if (join_weakest(fit, BESIDE_FLEETING_LEVEL))
            continue;
        find_residuals(fit);
        if (!join_weakest(fit, NOT_SIGNIFICANT) && (beats_one_level(fit) || !join_weakest(fit, ANY_CHANGE)))
            return;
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

/* Sets aside the values that are far from the median of five, which follows steps and slopes but not one or
 * two spikes. Where they are many, they are the noise itself, as with two kinds of machine. */
static void isolate_spikes(Fit *fit)
{
    size_t found = 0;
    for (size_t i = 1; i + 1 < fit->count; i++) {
        const double *at = fit->logs + i;
        double near[] = {at[i > 1 ? -2 : -1], at[-1], *at, at[1], at[i + 2 < fit->count ? 2 : 1]};
        fit->isolated[i] = fabs(*at - gsl_stats_median(near, 1, G_N_ELEMENTS(near))) > fit->far;
        found += fit->isolated[i];
    }
    fit->spikes_are_rare = found <= MAX(1, fit->count / RARE_IN);
    if (found > MAX(2, fit->count / 5))
        memset(fit->isolated, 0, fit->count * sizeof *fit->isolated);
}

/* Sets aside the values of a first or last level that is too short to be believed. False if there is none. */
static bool isolate_doubtful_end(Fit *fit)
{
    size_t last = fit->levels - 1, changes[] = {last, 1};
    ssize_t doubtful = last && span_of(fit, last) < fit->search->least_last ? (ssize_t)last : -1;
    for (size_t i = 0; last && doubtful < 0 && i < G_N_ELEMENTS(changes); i++)
        if (change_p(fit, changes[i]) > FALSE_ALARMS)
            doubtful = outlying_end(fit, changes[i]);
    if (doubtful < 0)
        return false;
    for (size_t k = fit->bounds[doubtful]; k < fit->bounds[doubtful + 1]; k++)
        fit->isolated[fit->position[k]] = true;
    return true;
}

/* Beside a step, the median of five may set the wrong value aside. So all values near it have a say in where
 * it is. Noise slows a run more often than it speeds one up, so a good value counts double. */
static size_t best_start(const Fit *fit, size_t level)
{
    size_t start = start_of(fit, level);
    if (MIN(length_of(fit, level - 1), length_of(fit, level)) <= SURE_LENGTH)
        return start;
    double middle = (level_mean(fit, level - 1) + level_mean(fit, level)) / 2, gap = gap_before(fit, level);
    size_t bound = fit->bounds[level];
    size_t from = fit->position[bound - 1 - MIN(2, length_of(fit, level - 1) / 2 - 1)] + 1;
    size_t to = fit->position[bound + MIN(2, length_of(fit, level) / 2 - 1)];
    double sum = 0, least = INFINITY;
    for (size_t i = from; i <= to; i++) {
        if (sum < least) {
            least = sum;
            start = i;
        }
        bool is_good = (fit->logs[i] > middle) == fit->search->higher_is_better;
        sum += CLAMP((fit->logs[i] - middle) / gap, -0.5, 0.5) * (is_good ? 2 : 1);
    }
    return start;
}

static PmSegment describe_level(const Fit *fit, size_t level, size_t first, size_t end)
{
    PmSegment segment = {first, end - first, 0, level ? change_p(fit, level) : NAN,
                         level && fit->gradual[level]};
    double kept = 0;
    for (size_t i = first; i < end; i++)
        if (!fit->isolated[i])
            segment.mean += (fit->values[i] - segment.mean) / ++kept;
    return segment;
}

GArray *pm_find_change_points(const double *values, size_t count, const PmChangePointSearch *search,
                              bool *isolated)
{
    g_assert(count >= PM_FEWEST_FOR_CHANGE_POINTS);
    g_autofree double *logs = g_new0(double, count), *residuals = g_new0(double, count);
    g_autofree double *sums = g_new0(double, count + 1), *squares = g_new0(double, count + 1);
    g_autofree size_t *position = g_new0(size_t, count), *bounds = g_new0(size_t, count + 1);
    g_autofree size_t *level_of = g_new0(size_t, count);
    g_autofree bool *gradual = g_new0(bool, count);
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
               .bounds = bounds,
               .residuals = residuals,
               .level_of = level_of,
               .gradual = gradual};
    fit.far =
        fmax(ISOLATED_SIGMAS * fmax(robust_sigma(&fit), sqrt(fit.least_variance)), search->least_change);
    isolate_spikes(&fit);
    do
        join_levels(&fit);
    while (isolate_doubtful_end(&fit));

    GArray *segments = g_array_new(false, false, sizeof(PmSegment));
    for (size_t level = 0, first = 0; level < fit.levels; level++) {
        PmSegment segment =
            describe_level(&fit, level, first, level + 1 < fit.levels ? best_start(&fit, level + 1) : count);
        g_array_append_val(segments, segment);
        first += segment.count;
    }
    return segments;
}
