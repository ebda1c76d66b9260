/* Fits scaling laws to measurements, chooses among them, and predicts. docs/models.md has the method. */
#pragma once

#include "stats/numeric/laws.h"
#include "stats/numeric/welch.h"

enum {
    PM_FEWEST_POINTS = 3, /* for any model */
    PM_ENOUGH_POINTS = 5, /* for one to be trusted */
};

/* A fit with a larger error is worth a remark. */
#define PM_POOR_ERROR 0.2

/* Smaller errors are rounding, and tell no law from another. */
#define PM_LEAST_ERROR 1e-7

typedef struct {
    PmLaw law;
    double error;    /* the root mean square of the relative errors at points left out */
    double weight;   /* how far the measurements favour it; a model's weights add up to 1 */
    double variance; /* of its residuals, which are logarithms */
    double covariance[PM_MOST_TERMS * PM_MOST_TERMS]; /* of its coefficients, in units of that */
} PmFit;

typedef struct {
    GArray *fits; /* of PmFit, the chosen one and then by weight; never empty */
    size_t n_points;
    double smallest, largest;
    double mean_variance, run_variance; /* relative, from the repeats: of a point, and of one run; else 0 */
} PmModel;

/* x ascends strictly, x and the means are positive, and n is at least PM_FEWEST_POINTS.
 * NULL if the numbers are too extreme for any law. Takes O(n) time for each of about 170 laws. */
PmModel *pm_model_fit(const double *x, const PmSample *y, size_t n, PmAxis axis);
void pm_model_free(PmModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmModel, pm_model_free)

static inline const PmFit *pm_model_best(const PmModel *model)
{
    return &g_array_index(model->fits, PmFit, 0);
}

/* The best fit of a family, or NULL if it has none. */
const PmFit *pm_model_best_of(const PmModel *model, PmLawFamily family);

typedef struct {
    double value, low, high;
} PmPrediction;

/* The value of one of the model's fits at x, and the 95% interval for a run there, which draws on all of
 * them. All are positive, or NAN where the law is not, which can only be below the measurements. */
PmPrediction pm_model_predict(const PmModel *model, const PmFit *fit, double x);
