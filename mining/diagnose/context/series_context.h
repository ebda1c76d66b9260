/* The input of a rule that judges a whole series: the time budgets of its runs, and the history that they may
 * form. */
#pragma once

#include "mining/diagnose/context/study.h"
#include "mining/diagnose/context/time_budget.h"
#include "stats/compare/history.h"

typedef struct PmSeriesContexts PmSeriesContexts;

typedef struct {
    const PmSeriesContexts *all;
    const PmSeries *series;
    PmTimeBudget *budget; /* of the run that stands for it: the latest, or the median at the largest count */
    const PmTimeBudget *baseline; /* the same at the smallest count; NULL if there is only one */
    PmHistory *history;           /* NULL unless its runs are one */
} PmSeriesContext;

struct PmSeriesContexts {
    GArray *list;
    const PmStudy *study;
    GHashTable *budgets; /* by run; borrowed */
    const char *order;
    PmSelection for_history;
};

/* Sets the kind of the study. */
PmSeriesContexts *pm_series_contexts_new(PmDiagnosedStudy *diagnosed, const char *order, GHashTable *budgets);
void pm_series_contexts_free(PmSeriesContexts *contexts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSeriesContexts, pm_series_contexts_free)

/* That of the point's median run. */
PmTimeBudget *pm_series_context_budget(const PmSeriesContext *context, const PmPoint *point);

/* "64 cores". */
const char *pm_series_context_count(const PmSeriesContext *context, const PmPoint *point);

/* The value of the study's measure there: "12 s", "35 ns/day". */
const char *pm_series_context_value(const PmSeriesContext *context, const PmPoint *point);

/* `values` has one for each point of the series, each divided by what ideal scaling would make of it. Returns
 * the point by which they have done nearly all their rising, if two or more follow it; else NULL. */
const PmPoint *pm_series_context_plateau(const PmSeriesContext *context, const double *values);

/* A cost in the study's measure, as a part of the context's budget. */
static inline double pm_series_context_spent(const PmSeriesContext *context, double cost)
{
    return cost * context->budget->run->work;
}
