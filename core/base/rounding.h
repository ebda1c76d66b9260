/* Floating-point comparisons that tell a real difference from rounding error, in any unit. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* True if `high` is above `low` by more than its last bits. */
static inline bool pm_clearly_below(double low, double high)
{
    const double too_small_to_square = 1e-140;
    return high - low > 2 * DBL_EPSILON * fabs(high) + too_small_to_square;
}

/* By more than the rounding of a long sum, so that neither the unit nor the order of the terms decides
 * between equal amounts. */
static inline bool pm_exceeds(double amount, double other)
{
    return amount - other > 1e-12 * fabs(other);
}

/* True if values in this range share so many digits that a plain sum loses those that differ, as with
 * counters near 1e15. Their mean then takes a second pass, over their distances from a first estimate. */
static inline bool pm_range_is_narrow(double low, double high)
{
    return low < high && high - low < 1e-3 * fabs(high);
}

/* To 36 bits, which are the digits that tables show. NAN becomes the least of all. */
static inline double pm_round_for_ranking(double value)
{
    uint64_t bits;
    if (isnan(value))
        return -INFINITY;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0x8000) & ~UINT64_C(0xffff);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* For sorting results, the largest first. Those that differ only by rounding are equal, so that their order
 * does not depend on the unit or on the order of the threads. */
static inline int pm_compare_falling(double a, double b)
{
    double left = pm_round_for_ranking(a), right = pm_round_for_ranking(b);
    return (left < right) - (left > right);
}
