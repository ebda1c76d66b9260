#include "stats/numeric/segments.h"

#include <math.h>
#include <stdbool.h>

/* A cut must explain this much of its stretch's variance, which one of five or more like bursts does not. */
#define LEAST_EXPLAINED 0.25

/* So that details do not crowd out the main changes, it must also explain this much of the whole. */
#define LEAST_OF_ALL 0.04

/* And it must stand out from the noise: this many times log(rows) the variance that it leaves. */
#define PENALTY 5

typedef struct {
    size_t width;
    double *sums;    /* (count + 1) x width: of the rows before each */
    double *squares; /* the same over all columns */
} Sums;

static double mean_of(const Sums *sums, size_t first, size_t end, size_t column)
{
    return (sums->sums[end * sums->width + column] - sums->sums[first * sums->width + column]) /
           (double)(end - first);
}

static double error_of(const Sums *sums, size_t first, size_t end)
{
    double error = sums->squares[end] - sums->squares[first];
    for (size_t c = 0; first < end && c < sums->width; c++)
        error -= (double)(end - first) * mean_of(sums, first, end, c) * mean_of(sums, first, end, c);
    return error;
}

/* Marks the ends of the part that differs most from what lies around it, if it differs enough. */
static bool cut(const Sums *sums, size_t first, size_t end, double least_gain, bool *starts)
{
    double whole = error_of(sums, first, end), least = whole;
    size_t best[2] = {first, first};
    for (size_t a = first; a < end; a++)
        for (size_t b = a + 1; b < end; b++) {
            double error = error_of(sums, first, a) + error_of(sums, a, b) + error_of(sums, b, end);
            if (error < least - 1e-12) {
                least = error;
                best[0] = a;
                best[1] = b;
            }
        }
    double rows = (double)(end - first), gain = whole - least;
    if (gain < least_gain || gain < LEAST_EXPLAINED * whole ||
        gain < PENALTY * log(rows) * least / fmax(rows - 3, 1))
        return false;
    starts[best[0]] = starts[best[1]] = true;
    return true;
}

static double distance(const Sums *sums, const size_t *one, const size_t *other)
{
    double sum = 0;
    for (size_t c = 0; c < sums->width; c++)
        sum += fabs(mean_of(sums, one[0], one[1], c) - mean_of(sums, other[0], other[1], c));
    return sum;
}

/* The position of a bound that should go, or 0: the weakest, or one of a very short stretch that mixes its
 * neighbours.
 */
static size_t find_needless(const Sums *sums, const size_t *bounds, size_t count, double least_change)
{
    size_t weakest = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double before = distance(sums, bounds + i - 1, bounds + i);
        if (i + 2 < count && bounds[i + 1] - bounds[i] <= MAX(bounds[count - 1] / 100, 1)) {
            double after = distance(sums, bounds + i, bounds + i + 1);
            if (before + after < 1.5 * distance(sums, bounds + i - 1, bounds + i + 1))
                return before < after ? i : i + 1;
        }
        weakest = before < least_change ? i : weakest;
        least_change = fmin(least_change, before);
    }
    return weakest;
}

GArray *pm_find_stretches(const double *values, size_t count, size_t width, double least_change)
{
    g_autofree double *by_column = g_new0(double, (count + 1) * width + 1),
                      *squares = g_new0(double, count + 1);
    for (size_t row = 0; row < count; row++) {
        squares[row + 1] = squares[row];
        for (size_t i = row * width; i < (row + 1) * width; i++) {
            by_column[i + width] = by_column[i] + values[i];
            squares[row + 1] += values[i] * values[i];
        }
    }
    Sums sums = {width, by_column, squares};
    g_autofree bool *starts = g_new0(bool, count + 1);
    GArray *bounds = g_array_new(false, true, sizeof(size_t));
    for (size_t first = 0, end; first < count;) {
        for (end = first + 1; end < count && !starts[end];)
            end++;
        if (cut(&sums, first, end, 1e-9 + LEAST_OF_ALL * error_of(&sums, 0, count), starts))
            continue;
        g_array_append_val(bounds, first);
        first = end;
    }
    g_array_append_val(bounds, count);
    for (size_t at;
         (at = find_needless(&sums, &g_array_index(bounds, size_t, 0), bounds->len, least_change));)
        g_array_remove_index(bounds, (unsigned)at);
    return g_array_set_size(bounds, bounds->len - 1);
}
