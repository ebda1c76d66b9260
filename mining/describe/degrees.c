#include "mining/describe/degrees.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "mining/describe/work.h"

enum {
    FEWEST_THREADS = 4,
    FEWEST_IN_ONE_OF_SEVERAL = 8,
    LONGEST_PERIOD = 256,
    MOST_BLOCK_ENDS = 256,
    MOST_FOLLOWERS = 3,
    MOST_NAMED = 3,
};

/* An event is worth a phrase if its standard deviation is this part of a thread's time, and of its own mean.
 */
#define LEAST_OF_TIME 0.005
#define LEAST_OF_MEAN 0.02

/* Without a pattern it needs this part of its mean, or it may be the noise of the timers. */
#define LEAST_WITHOUT_PATTERN 0.04

/* A pattern is named if it explains this part of the variance, and noise gives as much with this chance. */
#define LEAST_EXPLAINED 0.3
#define CHANCE 0.01

/* Another event follows the first if they correlate this well. */
#define FOLLOWING 0.7

/* A pattern gives way to a less simple one only if that explains this much more. */
#define CLEARLY_MORE 0.1

const char *pm_described_amount(double amount, const char *unit)
{
    return pm_phrase(amount >= 999.5 && amount < 1e7 ? "%.0f%s%s" : "%.3g%s%s", amount, *unit ? " " : "",
                     unit);
}

/* One event on the threads of a cluster, in their order. */
typedef struct {
    size_t n;
    double *values, *places; /* the values less their mean; ranks, or the threads of one rank */
    const char *noun;
    double mean, squares;
} Course;

typedef struct {
    double explained;
    const char *words;
} Pattern;

/* By Fisher's F, allowing for the number of such patterns that were tried. */
static double if_significant(const Course *course, double squares, double parameters, double tries)
{
    double part = fmin(squares / course->squares, 1), freedom = (double)course->n - 1 - parameters;
    if (freedom < 1 || part < LEAST_EXPLAINED)
        return 0;
    bool stands_out =
        part > 1 - 1e-9 ||
        tries * gsl_cdf_fdist_Q(part / parameters / ((1 - part) / freedom), parameters, freedom) < CHANCE;
    return stands_out ? 1 - (1 - part) * ((double)course->n - 1) / freedom : 0;
}

static Pattern trend_of(const Course *course)
{
    double r = gsl_stats_correlation(course->places, 1, course->values, 1, course->n);
    return (Pattern){if_significant(course, r * r * course->squares, 1, 1),
                     pm_phrase("%s with the %s", r > 0 ? "rising" : "falling", course->noun)};
}

/* The stretch of neighbours that differs most from the rest. */
static Pattern block_of(const Course *course)
{
    size_t n = course->n, stride = (n + MOST_BLOCK_ENDS - 1) / MOST_BLOCK_ENDS, first = 0, end = 1;
    g_autofree double *sums = g_new0(double, n + 1);
    for (size_t i = 0; i < n; i++)
        sums[i + 1] = sums[i] + course->values[i];
    double most = 0;
    for (size_t a = 0; a < n; a += stride) {
        for (size_t reach = a + MAX(stride, 2); reach < n + stride; reach += stride) {
            size_t b = MIN(reach, n);
            double size = (double)(b - a), sum = sums[b] - sums[a];
            double squares = 2 * (b - a) <= n ? sum * sum * (double)n / (size * ((double)n - size)) : 0;
            /* Of two halves, the one with more is named. */
            if (squares > most * (sum > 0 ? 1 - 1e-9 : 1 + 1e-9)) {
                most = squares;
                first = a;
                end = b;
            }
        }
    }
    return (Pattern){if_significant(course, most, 1, (double)n),
                     pm_phrase("%s on %ss %.0f-%.0f", sums[end] > sums[first] ? "highest" : "lowest",
                               course->noun, course->places[first], course->places[end - 1])};
}

static double squares_by_remainder(const Course *course, size_t period, double *parameters)
{
    double sums[LONGEST_PERIOD] = {0}, counts[LONGEST_PERIOD] = {0}, squares = 0;
    for (size_t i = 0; i < course->n; i++) {
        size_t remainder = (uint32_t)course->places[i] % (uint32_t)period;
        sums[remainder] += course->values[i];
        counts[remainder]++;
    }
    *parameters = -1;
    for (size_t r = 0; r < period; r++) {
        squares += counts[r] > 0 ? sums[r] * sums[r] / counts[r] : 0;
        *parameters += counts[r] > 0;
    }
    return squares;
}

/* As the place on a node or in a row of the process grid gives it. The first few thousand threads show that.
 */
static Pattern period_of(Course course)
{
    course.n = MIN(course.n, 8 * LONGEST_PERIOD);
    course.squares = gsl_stats_tss_m(course.values, 1, course.n, 0);
    size_t longest = MIN(course.n / 3, LONGEST_PERIOD), best = 0;
    double most = 0, offset = pow(gsl_stats_mean(course.values, 1, course.n), 2) * (double)course.n;
    for (size_t period = 2; period <= longest; period++) {
        double parameters, squares = squares_by_remainder(&course, period, &parameters) - offset;
        double explained = parameters > 0 ? if_significant(&course, squares, parameters, (double)longest) : 0;
        if (explained > most + CLEARLY_MORE) {
            most = explained;
            best = period;
        }
    }
    return (Pattern){most, pm_phrase("in a pattern that repeats every %zu %ss", best, course.noun)};
}

/* Samples vary as much as their number, and an event that some threads never met has had few. */
static bool may_be_noise(const Course *course)
{
    size_t n = course->n;
    g_autofree double *sorted = memcpy(g_new(double, n), course->values, n * sizeof *sorted);
    gsl_sort(sorted, 1, n);
    double variance = course->squares / (double)n, step = INFINITY, tiny = 1e-9 * fabs(course->mean);
    for (size_t i = 1; i < n; i++)
        step = sorted[i] - sorted[i - 1] > tiny ? fmin(step, sorted[i] - sorted[i - 1]) : step;
    bool in_steps = true;
    for (size_t i = 0; i < n; i++)
        in_steps &= fabs(remainder((sorted[i] + course->mean) / step, 1)) < 0.01;
    return sqrt(variance) < LEAST_WITHOUT_PATTERN * fabs(course->mean) ||
           fabs(sorted[0] + course->mean) <= tiny || (in_steps && variance < 2 * step * course->mean);
}

static const char *places_of(const Course *course, const size_t *indices, size_t count)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        const char *place = pm_phrase("%.0f", course->places[indices[i]]);
        if (!g_ptr_array_find(places, place, NULL))
            g_ptr_array_add(places, (void *)place);
    }
    return pm_phrase("%s%s %s", course->noun, places->len > 1 ? "s" : "", pm_listed(places));
}

/* NULL if the differences may be noise. */
static const char *along_which(const Course *course)
{
    Pattern best = trend_of(course), others[] = {block_of(course), period_of(*course)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        best = others[i].explained > best.explained + CLEARLY_MORE ? others[i] : best;
    if (best.explained > 0 || may_be_noise(course))
        return best.explained > 0 ? best.words : NULL;
    size_t least[MOST_NAMED], most[MOST_NAMED], count = CLAMP(course->n / 8, 1, MOST_NAMED);
    gsl_sort_smallest_index(least, count, course->values, 1, course->n);
    gsl_sort_largest_index(most, count, course->values, 1, course->n);
    return pm_phrase("in no plain order, most on %s, least on %s", places_of(course, most, count),
                     places_of(course, least, count));
}

/* For each cluster, the work that varies most, and SIZE_MAX past the last that is worth a phrase. */
typedef struct {
    size_t events[1 + MOST_FOLLOWERS];
} Varying;

static Varying varying_in(const PmView *view, const double *means, const double *deviations, bool is_threaded)
{
    Varying varying;
    double time = 0;
    for (size_t e = 0; e < view->n_events; e++)
        time += fabs(means[e]);
    for (size_t i = 0; i < G_N_ELEMENTS(varying.events); i++) {
        size_t best = SIZE_MAX;
        for (size_t e = 0; e < view->n_events; e++) {
            bool is_open = pm_event_is_work(view->events[e].meaning, is_threaded) &&
                           deviations[e] > fmax(LEAST_OF_TIME * time, LEAST_OF_MEAN * fabs(means[e]));
            for (size_t before = 0; before < i; before++)
                is_open &= varying.events[before] != e;
            best = is_open && (best == SIZE_MAX || pm_exceeds(deviations[e], deviations[best])) ? e : best;
        }
        varying.events[i] = best;
    }
    return varying;
}

typedef struct {
    double of[1 + MOST_FOLLOWERS];
} ThreadValues;

/* Each thread's values of its cluster's varying events, on every process. */
static ThreadValues *gather(const PmMatrix *values, const PmClustering *clustering, const Varying *varying)
{
    ThreadValues *held = g_new0(ThreadValues, values->rows.count + 1);
    for (size_t row = 0; row < values->rows.count; row++) {
        const size_t *events = varying[clustering->labels[values->rows.first + row]].events;
        for (size_t i = 0; i <= MOST_FOLLOWERS && events[i] != SIZE_MAX; i++)
            held[row].of[i] = pm_matrix_row(values, row)[events[i]];
    }
    return pm_row_range_join(values->rows, held, sizeof *held);
}

static char *describe(const PmView *view, const GArray *members, const ThreadValues *all, Varying varying,
                      char *const *names)
{
    size_t n = members->len;
    const size_t *threads = (void *)members->data;
    bool one_rank =
        pm_trial_thread(view->trial, threads[0])->rank == pm_trial_thread(view->trial, threads[n - 1])->rank;
    g_autofree double *room = g_new(double, 3 * n);
    Course course = {n, room, room + n, one_rank ? "thread" : "rank", 0, 0};
    double *other = room + 2 * n, least, most;
    for (size_t i = 0; i < n; i++) {
        const PmThread *thread = pm_trial_thread(view->trial, threads[i]);
        course.values[i] = all[threads[i]].of[0];
        course.places[i] = one_rank ? thread->thread : thread->rank;
    }
    gsl_stats_minmax(&least, &most, course.values, 1, n);
    course.mean = gsl_stats_mean(course.values, 1, n);
    for (size_t i = 0; i < n; i++)
        course.values[i] -= course.mean;
    course.squares = gsl_stats_tss_m(course.values, 1, n, 0);
    const char *order = along_which(&course);
    if (!order)
        return g_strdup("");

    g_autoptr(GPtrArray) followers = g_ptr_array_new();
    for (size_t f = 1; n >= FEWEST_IN_ONE_OF_SEVERAL && f <= MOST_FOLLOWERS && varying.events[f] != SIZE_MAX;
         f++) {
        for (size_t i = 0; i < n; i++)
            other[i] = all[threads[i]].of[f];
        if (gsl_stats_correlation(course.values, 1, other, 1, n) >= FOLLOWING)
            g_ptr_array_add(followers, names[varying.events[f]]);
    }
    return g_strdup_printf("its threads differ by degrees in %s, from %s to %s, %s%s",
                           names[varying.events[0]], pm_described_amount(least, ""),
                           pm_described_amount(most, pm_quantity_unit(view->metric, view->selection->value)),
                           order,
                           followers->len ? pm_phrase(", and likewise in %s", pm_listed(followers)) : "");
}

GStrv pm_describe_degrees(const PmView *view, const PmMatrix *values, const PmClustering *clustering,
                          const PmCentroids *centroids, char *const *names)
{
    size_t k = clustering->k;
    bool is_threaded = pm_trial_is_threaded(view->trial);
    g_autofree double *deviations = pm_centroid_deviations(centroids, clustering, values);
    g_autofree Varying *varying = g_new(Varying, k);
    for (size_t c = 0; c < k; c++) {
        size_t first = c * centroids->columns;
        varying[c] = varying_in(view, centroids->mean + first, deviations + first, is_threaded);
        if (clustering->sizes[c] < (k > 1 ? FEWEST_IN_ONE_OF_SEVERAL : FEWEST_THREADS) ||
            pm_cluster_is_noise(clustering, c) || !pm_metric_adds_up(view->metric))
            varying[c].events[0] = SIZE_MAX;
    }
    g_autofree ThreadValues *all = gather(values, clustering, varying);
    GStrv phrases = g_new0(char *, k + 1);
    for (size_t c = 0; c < k; c++) {
        g_autoptr(GArray) members = g_array_new(false, false, sizeof(size_t));
        for (size_t t = 0; varying[c].events[0] != SIZE_MAX && t < values->rows.total; t++)
            if (clustering->labels[t] == c)
                g_array_append_val(members, t);
        phrases[c] = members->len ? describe(view, members, all, varying[c], names) : g_strdup("");
    }
    return phrases;
}
