/* The input of a rule that judges a whole series: the time budgets of its runs, and whether they scale weakly
 * or form a history. */
#pragma once

#include "mining/diagnose/context/study.h"
#include "mining/diagnose/context/time_budget.h"
#include "stats/compare/history.h"
#include "stats/study/settings.h"

typedef struct PmSeriesContexts PmSeriesContexts;

typedef struct {
    const PmSeriesContexts *all;
    const PmSeries *series;
    PmTimeBudget *budget; /* of the run that stands for it: the latest, or the median at the largest count */
    const PmTimeBudget *baseline; /* the same at the smallest count; NULL if there is only one */
    PmHistory *history;           /* NULL unless its runs are one */
    bool weak;
    const char *why_weak; /* what suggests weak scaling, if the user did not say so; else NULL */
    bool only_guessed;    /* that reason comes from the times, and not from the metadata */
} PmSeriesContext;

struct PmSeriesContexts {
    GArray *list;
    GPtrArray *all_series;
    const GPtrArray *runs; /* in the order of loading */
    GHashTable *budgets;   /* by run; borrowed */
    const char *count_label;
    bool counted;          /* else all runs have the count 1 */
    const GPtrArray *keys; /* that tell the series apart; may be NULL */
    PmMixedSettings mixed; /* before the runs were parted by them, if they were */
    PmSelection for_history;
};

/* Fills in the study, whose runs it counts. */
PmSeriesContexts *pm_series_contexts_new(PmDiagnosedStudy *study, const PmDiagnosisOptions *options,
                                         GHashTable *budgets, GError **error);
void pm_series_contexts_free(PmSeriesContexts *contexts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSeriesContexts, pm_series_contexts_free)

static inline const PmPoint *pm_series_context_point(const PmSeriesContext *context, size_t index)
{
    return context->series->points->pdata[index];
}

static inline const PmPoint *pm_series_context_last(const PmSeriesContext *context)
{
    return pm_series_context_point(context, context->series->points->len - 1);
}

/* That of the point's median run. */
PmTimeBudget *pm_series_context_budget(const PmSeriesContext *context, const PmPoint *point);

/* What ideal scaling makes of a second at the smallest count. */
double pm_series_context_ideal(const PmSeriesContext *context, const PmPoint *point);
