/* Statistics of repeated runs: Welch's test for a difference of means, and the confidence interval of their
 * ratio. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t size;
    double mean;
    double deviation; /* divided by size - 1; NAN for one value */
} PmSample;

PmSample pm_sample_of(const double *values, size_t count);

/* What rounding took off the `mean` of the values. It matters where they share nearly all their digits. */
double pm_mean_residue(const double *values, size_t count, double mean);

/* The two-sided p-value of Student's t. */
double pm_student_p_value(double t, double freedom);

typedef struct {
    double change, margin; /* its 95% interval is the change less and plus the margin */
    double p_value;
} PmChange;

/* Welch's test of the mean of `after` less that of `before`. The margin and the p-value are NAN unless both
 * have repeats. Where neither varies, the p-value is 0, or NAN if they are equal. */
PmChange pm_change_of_means(const double *before, size_t n_before, const double *after, size_t n_after);

/* The 95% interval of a.mean / b.mean is that ratio divided and multiplied by the returned factor.
 *
 * The variance of the ratio's logarithm comes from the delta method, and its degrees of freedom from the
 * Welch-Satterthwaite formula. Both means are positive. NAN unless both samples have repeats.
 */
double pm_ratio_margin(PmSample a, PmSample b);
