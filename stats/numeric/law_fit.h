/* Fits one law to measurements, and cross-validates it. */
#pragma once

#include "stats/numeric/laws.h"
#include "stats/numeric/welch.h"

/* Smaller errors are rounding, and tell no law from another. */
#define PM_LEAST_ERROR 1e-7

/* What is known of the parameters of some measurements. */
typedef struct {
    size_t n_parameters, n_points;
    PmAxis axes[PM_MOST_PARAMETERS];
    PmPlace smallest, largest;
} PmDomain;

/* The places differ, and they and the means are positive. Those of one parameter ascend. */
typedef struct {
    PmDomain domain;
    const PmPlace *x;
    const PmSample *y;
} PmMeasurements;

/* Borrows x and y. */
PmMeasurements pm_measurements(const PmPlace *x, const PmSample *y, size_t n, const PmAxis *axes,
                               size_t n_parameters);

typedef struct {
    PmLaw law;
    double fading;       /* as for pm_say_of */
    double error;        /* the root mean square of the relative errors at points left out */
    double judged_error; /* the same with each point's say, scaled so that it compares across fadings */
    double weight;       /* how far the measurements favour it; a model's weights add up to 1 */
    double variance;     /* of its residuals, which are logarithms, at a point with a say of 1 */
    double worst_square; /* of its residuals */
    double covariance[PM_MOST_TERMS * PM_MOST_TERMS]; /* of its coefficients, in units of `variance` */
} PmFit;

/* The weight of a point in a fit: 1 at the largest values, and (1 + d)^-fading at d doublings below them. */
double pm_say_of(const PmDomain *domain, double fading, PmPlace place);

/* Fills in `fit`, which has its law's terms and its fading, but for the weight. Returns false if no
 * coefficients make sense. Takes O(points) time. */
bool pm_fit_law(const PmMeasurements *measured, PmFit *fit);

/* The variance of the logarithm of the law's value, in units of the fit's; NAN where it has no value. */
double pm_fit_leverage(const PmFit *fit, PmPlace place);
