#include "stats/ratio.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

PmSample pm_sample_of(const double *values, size_t count)
{
    double mean = gsl_stats_mean(values, 1, count);
    return (PmSample){count, mean, count > 1 ? gsl_stats_sd_m(values, 1, count, mean) : NAN};
}

static double variance_of_log_mean(PmSample sample)
{
    return pow(sample.deviation / sample.mean, 2) / (double)sample.size;
}

double pm_welch_freedom(double of_a, size_t size_a, double of_b, size_t size_b)
{
    double variance = of_a + of_b;
    return 1 /
           (pow(of_a / variance, 2) / (double)(size_a - 1) + pow(of_b / variance, 2) / (double)(size_b - 1));
}

double pm_ratio_margin(PmSample a, PmSample b)
{
    if (a.size < 2 || b.size < 2)
        return NAN;
    double of_a = variance_of_log_mean(a), of_b = variance_of_log_mean(b), variance = of_a + of_b;
    if (variance == 0)
        return 1;
    double freedom = pm_welch_freedom(of_a, a.size, of_b, b.size);
    return exp(gsl_cdf_tdist_Pinv(0.975, freedom) * sqrt(variance));
}
