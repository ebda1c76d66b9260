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

/* The values without the share `trim` of them at either end, rounded down. Its deviation is the winsorised
 * one, scaled so that Welch's test of two such samples is that of Yuen (1974). */
PmSample pm_trimmed_sample(const double *values, size_t count, double trim);

/* Welch's test of the mean of `after` less that of `before`. A single value is taken to be as noisy as the
 * other sample, and between two the margin and the p-value are NAN. Where neither varies, the p-value is 0,
 * or NAN if they are equal. */
PmChange pm_change_of_samples(PmSample before, PmSample after);

/* The same for the trimmed samples of some values. */
PmChange pm_change_of_means(const double *before, size_t n_before, const double *after, size_t n_after,
                            double trim);

/* The 95% interval of a.mean / b.mean is that ratio divided and multiplied by the returned factor.
 *
 * The variance of the ratio's logarithm comes from the delta method, and its degrees of freedom from the
 * Welch-Satterthwaite formula. Both means are positive. NAN unless both samples have repeats.
 */
double pm_ratio_margin(PmSample a, PmSample b);
