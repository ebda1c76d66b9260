/* Models of the run time and of the large events of a scaling study, and their tables. */
#pragma once

#include "stats/numeric/model.h"
#include "stats/scaling/scaling.h"

typedef struct {
    const PmStudy *study;
    bool of_size;       /* the count is a problem size */
    bool with_events;   /* the runs must then have theirs */
    PmLawFamily family; /* the one to choose from, or PM_LAW_FAMILIES for all */
    GArray *counts;     /* to predict, ascending; NULL for twice and four times each series' largest */
} PmModelPlan;

/* The run time of a series, which comes first, or one of its events. */
typedef struct {
    const PmSeries *series;
    const char *event;
    bool is_total;
    PmAxis axis;
    GArray *x, *y; /* of double and PmSample: the points that were fitted, as costs */
    PmModel *model;
    const PmFit *fit; /* the chosen one; NULL if there is none, and a remark has said why */
} PmModelled;

static inline bool pm_is_law_of_workers(PmLawFamily family)
{
    return family == PM_LAW_AMDAHL || family == PM_LAW_AMDAHL_COMM || family == PM_LAW_USL;
}

/* An array of PmModelled. Fails if no run time can be modelled. */
GArray *pm_model_study(const PmModelPlan *plan, GError **error);

PmTable *pm_models_table(const PmModelPlan *plan, const GArray *all_modelled);
PmTable *pm_predictions_table(const PmModelPlan *plan, const GArray *all_modelled);
PmTable *pm_candidates_table(const PmModelPlan *plan, const GArray *all_modelled);

/* The plot data of the first two: for each curve its measured points, its line, and its predictions. */
PmTable *pm_model_curves(const PmModelPlan *plan, const GArray *all_modelled);

/* Warns where the events' predictions add up to more than the run time's interval allows. */
void pm_warn_of_hidden_growth(const PmModelPlan *plan, const GArray *all_modelled);

/* A note for each prediction of a run time. */
void pm_note_predictions(const PmModelPlan *plan, const GArray *all_modelled);
