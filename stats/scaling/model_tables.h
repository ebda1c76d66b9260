/* The tables of model. `all_modelled` comes from pm_model_study. */
#pragma once

#include "stats/scaling/model_study.h"

PmTable *pm_models_table(const PmModelPlan *plan, const GArray *all_modelled);
PmTable *pm_predictions_table(const PmModelPlan *plan, const GArray *all_modelled);
PmTable *pm_candidates_table(const PmModelPlan *plan, const GArray *all_modelled);

/* The plot data of the first two: for each curve its measured points, its line, and its predictions. */
PmTable *pm_model_curves(const PmModelPlan *plan, const GArray *all_modelled);

/* Says where a run time is predicted by its events and not by its own law. */
void pm_note_hidden_growth(const PmModelPlan *plan, const GArray *all_modelled);

/* A note for each prediction of a run time. */
void pm_note_predictions(const PmModelPlan *plan, const GArray *all_modelled);
