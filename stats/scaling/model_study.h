/* Models of the run time and of the large events of a scaling study. */
#pragma once

#include "stats/numeric/model.h"
#include "stats/scaling/scaling.h"

typedef struct {
    const PmStudy *study; /* its count is the first parameter, and its `further_by` the others */
    bool of_size;         /* the count is a problem size */
    bool with_events;     /* the runs must then have theirs */
    PmLawFamily family;   /* the one to choose from, or PM_LAW_FAMILIES for all */
    GArray *counts;       /* to predict; NULL for twice and four times each series' largest */
    GArray *places;       /* of PmPlace, to predict at, with 0 for what is left open; may be NULL */
} PmModelPlan;

static inline size_t pm_plan_parameters(const PmModelPlan *plan)
{
    return 1 + plan->study->options.n_further_by;
}

static inline const char *pm_plan_key(const PmModelPlan *plan, size_t parameter)
{
    return parameter ? plan->study->options.further_by[parameter - 1] : plan->study->count_label;
}

/* The run time of a series, or one of its events. Series that differ only in parameters count as one. */
typedef struct {
    const PmSeries *series; /* the first of these */
    const char *name;       /* what they share of their names; interned */
    PmPlace largest;        /* of their runs */
    const char *event;
    bool is_total;
    size_t n_events; /* of a run time: its events follow it in their array */
    bool is_late;    /* it sets in only after the first count */
    GArray *x, *y;   /* of PmPlace and PmSample: the points that were fitted, as costs */
    PmModel *model;
    const PmFit *fit; /* the chosen one; NULL if there is none, and a remark has said why */
} PmModelled;

static inline bool pm_is_law_of_workers(PmLawFamily family)
{
    return family == PM_LAW_AMDAHL || family == PM_LAW_AMDAHL_COMM || family == PM_LAW_USL;
}

/* An array of PmModelled. Fails if no run time can be modelled. */
GArray *pm_model_study(const PmModelPlan *plan, GError **error);
