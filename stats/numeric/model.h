/* Fits scaling laws to measurements and chooses among them. docs/methods/models.md has the method. */
#pragma once

#include "stats/numeric/law_fit.h"

enum {
    PM_FEWEST_POINTS = 3, /* for any model */
    PM_ENOUGH_POINTS = 5, /* for one to be trusted */
};

/* A fit with a larger error is worth a remark. */
#define PM_POOR_ERROR 0.2

typedef struct {
    GArray *fits;     /* of PmFit, one for each law: the chosen one and then by weight; never empty */
    GArray *all_fits; /* of PmFit: each law with each fading, among which its weight is shared */
    PmDomain domain;
    double mean_variance, run_variance;   /* relative, from the repeats: of a point, and of one run; else 0 */
    double after_jump, slope_before_jump; /* the last cost if it jumps up, else 0; the log-log slope before */
} PmModel;

/* There are at least PM_FEWEST_POINTS. With `evenly`, all have the same say in every fit. NULL if the numbers
 * are too extreme for any law. Takes O(points) time for each of a few hundred fits. */
PmModel *pm_model_fit(const PmMeasurements *measured, bool evenly);
void pm_model_free(PmModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmModel, pm_model_free)

static inline const PmFit *pm_model_best(const PmModel *model)
{
    return &g_array_index(model->fits, PmFit, 0);
}

/* The best fit of a family, or NULL if it has none. */
const PmFit *pm_model_best_of(const PmModel *model, PmLawFamily family);
