/* Feature scaling: scales and centres the threads' values before clustering or PCA. */
#pragma once

#include "core/parallel/matrix.h"

typedef enum {
    PM_SCALE_SQRT,
    PM_SCALE_NONE,
    PM_SCALE_ZSCORE,
    PM_SCALE_RANGE,
    PM_SCALE_LOG,
    PM_SCALE_FRACTION,
} PmScale;

#define PM_SCALE_NAMES "sqrt|none|zscore|range|log|fraction"

typedef struct {
    PmMatrix *matrix; /* each column has mean 0; that of a constant event is all 0 */
    bool *varies;     /* by column */
    size_t n_varying;
    double magnitude; /* the length of the mean thread before centring: what a difference is small against */
} PmFeatures;

/* For the columns of several metrics side by side. `ends` has, as size_t, the column after each metric's
 * last; NULL is one metric. Each is scaled by itself and freed of its unit. */
PmFeatures *pm_features_of_metrics(const PmMatrix *values, const GArray *ends, PmScale scale, GError **error);

/* The same in the memory of `values`, which it takes over. */
PmFeatures *pm_features_of_metrics_in_place(PmMatrix *values, const GArray *ends, PmScale scale);

void pm_features_free(PmFeatures *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmFeatures, pm_features_free)
