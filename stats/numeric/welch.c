#include "stats/numeric/welch.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double pm_mean_residue(const double *values, size_t count, double mean)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - mean;
    return sum / (double)count;
}

PmSample pm_sample_of(const double *values, size_t count)
{
    double mean = gsl_stats_mean(values, 1, count), residue = pm_mean_residue(values, count, mean);
    double squares = gsl_stats_tss_m(values, 1, count, mean) - (double)count * residue * residue;
    return (PmSample){count, mean, count > 1 ? sqrt(fabs(squares) / (double)(count - 1)) : NAN};
}

/* By the beta distribution: GSL's t distribution uses an approximation that is poor in the far tail. */
double pm_student_p_value(double t, double freedom)
{
    return gsl_cdf_beta_P(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/* The standard error of a difference, with the degrees of freedom of Welch and Satterthwaite. */
typedef struct {
    double error, freedom;
} Doubt;

static Doubt doubt_about_difference(double deviation_a, size_t size_a, double deviation_b, size_t size_b)
{
    double of_a = pow(deviation_a, 2) / (double)size_a, of_b = pow(deviation_b, 2) / (double)size_b;
    double variance = of_a + of_b;
    return (Doubt){sqrt(variance), 1 / (pow(of_a / variance, 2) / (double)(size_a - 1) +
                                        pow(of_b / variance, 2) / (double)(size_b - 1))};
}

/* 0 without noise, and NAN without repeats. */
static double margin_of(Doubt doubt)
{
    return doubt.error > 0 ? gsl_cdf_tdist_Pinv(0.975, doubt.freedom) * doubt.error : doubt.error;
}

PmChange pm_change_of_means(const double *before, size_t n_before, const double *after, size_t n_after)
{
    PmSample a = pm_sample_of(before, n_before), b = pm_sample_of(after, n_after);
    Doubt doubt = doubt_about_difference(a.deviation, a.size, b.deviation, b.size);
    double change = b.mean - a.mean;
    /* Beside more noise than this, the residues would only turn a change of 0 into one of 1e-17. */
    if (doubt.error < 1e-6 * fabs(a.mean))
        change += pm_mean_residue(after, n_after, b.mean) - pm_mean_residue(before, n_before, a.mean);
    double p_value = doubt.error == 0 && change != 0 ? 0 : NAN;
    return (PmChange){change, margin_of(doubt),
                      doubt.error > 0 ? pm_student_p_value(change / doubt.error, doubt.freedom) : p_value};
}

double pm_ratio_margin(PmSample a, PmSample b)
{
    return exp(margin_of(doubt_about_difference(a.deviation / a.mean, a.size, b.deviation / b.mean, b.size)));
}
