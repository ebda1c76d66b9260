#include "stats/numeric/welch.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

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

/* Sorts the values if it trims any, and points `middle` at those that are left. */
static PmSample trim_in_place(double *values, size_t count, double trim, const double **middle)
{
    size_t cut = (size_t)(trim * (double)count), left = count - 2 * cut;
    *middle = values;
    if (!cut || isnan(gsl_stats_mean(values, 1, count)))
        return pm_sample_of(values, count);
    *middle += cut;
    gsl_sort(values, 1, count);
    for (size_t i = 0; i < cut; i++) {
        values[i] = values[cut];
        values[count - 1 - i] = values[count - 1 - cut];
    }
    return (PmSample){left, gsl_stats_mean(*middle, 1, left),
                      pm_sample_of(values, count).deviation * sqrt((double)(count - 1) / (double)(left - 1))};
}

static double *copy_of(const double *values, size_t count)
{
    return memcpy(g_new(double, count), values, count * sizeof *values);
}

PmSample pm_trimmed_sample(const double *values, size_t count, double trim)
{
    g_autofree double *copy = copy_of(values, count);
    const double *middle;
    return trim_in_place(copy, count, trim, &middle);
}

static Doubt doubt_about_change(PmSample a, PmSample b)
{
    if (a.size > 1 && b.size > 1)
        return doubt_about_difference(a.deviation, a.size, b.deviation, b.size);
    PmSample repeated = a.size > 1 ? a : b;
    return (Doubt){repeated.deviation * sqrt(1 + 1 / (double)repeated.size), (double)repeated.size - 1};
}

static PmChange test_change(double change, Doubt doubt)
{
    double p_value = doubt.error == 0 && change != 0 ? 0 : NAN;
    return (PmChange){change, margin_of(doubt),
                      doubt.error > 0 ? pm_student_p_value(change / doubt.error, doubt.freedom) : p_value};
}

PmChange pm_change_of_samples(PmSample before, PmSample after)
{
    return test_change(after.mean - before.mean, doubt_about_change(before, after));
}

PmChange pm_change_of_means(const double *before, size_t n_before, const double *after, size_t n_after,
                            double trim)
{
    g_autofree double *of_a = copy_of(before, n_before), *of_b = copy_of(after, n_after);
    PmSample a = trim_in_place(of_a, n_before, trim, &before), b = trim_in_place(of_b, n_after, trim, &after);
    Doubt doubt = doubt_about_change(a, b);
    double change = b.mean - a.mean;
    /* Beside more noise than this, the residues would only turn a change of 0 into one of 1e-17. */
    if (doubt.error < 1e-6 * fabs(a.mean))
        change += pm_mean_residue(after, b.size, b.mean) - pm_mean_residue(before, a.size, a.mean);
    return test_change(change, doubt);
}

double pm_ratio_margin(PmSample a, PmSample b)
{
    return exp(margin_of(doubt_about_difference(a.deviation / a.mean, a.size, b.deviation / b.mean, b.size)));
}
