/* The ratio of two mean times, and how sure it is. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t size;
    double mean;
    double deviation; /* divided by size - 1; NAN for one value */
} PmSample;

PmSample pm_sample_of(const double *values, size_t count);

/* The Welch-Satterthwaite degrees of freedom of a difference, given the variances of its two terms. */
double pm_welch_freedom(double of_a, size_t size_a, double of_b, size_t size_b);

/* The 95% interval of a.mean / b.mean is that ratio divided and multiplied by the returned factor.
 *
 * The variance of the ratio's logarithm comes from the delta method, and its degrees of freedom from the
 * Welch-Satterthwaite formula. Both means are positive. NAN unless both samples have repeats.
 */
double pm_ratio_margin(PmSample a, PmSample b);
