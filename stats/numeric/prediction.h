/* What a model says of a run that was not measured. */
#pragma once

#include "stats/numeric/model.h"

typedef struct {
    double value, low, high;
} PmPrediction;

/* The value of one of the model's fits, and the 95% interval for a run there, which draws on all of them. All
 * are positive, or NAN where the law is not, which can only be below the measurements. */
PmPrediction pm_model_predict(const PmModel *model, const PmFit *fit, PmPlace place);

/* How far a place lies outside the measured range of the parameters. */
double pm_doublings_outside(const PmDomain *domain, PmPlace place);
