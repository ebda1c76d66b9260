/* Predicts a run time and its events so that they agree: no part is above the whole. */
#pragma once

#include "stats/numeric/prediction.h"
#include "stats/scaling/model_study.h"

typedef struct {
    PmPrediction cost;
    double by_own_law;
    const PmModelled *growing; /* the event that grows most, if the events raise the prediction; else NULL */
} PmWhole;

/* A cost that grows can be plain in one event's law while it is too small to bend the curve of the run time.
 * So the run time is the larger of its own law and of what its events come to. */
PmWhole pm_predict_whole(const PmModelPlan *plan, const PmModelled *total, PmPlace place);

/* An event's cost. All NAN before it sets in, or if it has no law. */
PmPrediction pm_predict_part(const PmModelPlan *plan, const PmModelled *event, PmPlace place, PmWhole whole);
