/* Sorts the runs of a study into cases: series that are judged each on its own. */
#pragma once

#include "mining/diagnose/context/ledger.h"
#include "mining/diagnose/diagnosis.h"
#include "stats/compare/history.h"
#include "stats/study/settings.h"

typedef struct PmCases PmCases;

typedef struct {
    const PmCases *all;
    const PmSeries *series;
    PmLedger *ledger; /* of the run that stands for it: the latest, or the median at the largest count */
    const PmLedger *baseline; /* the same at the smallest count; NULL if there is only one */
    PmHistory *history;       /* NULL unless its runs are one */
    bool weak;
    const char *why_weak; /* what suggests weak scaling, if the user did not say so; else NULL */
    bool only_guessed;    /* that reason comes from the times, and not from the metadata */
} PmCase;

struct PmCases {
    GArray *list;
    GPtrArray *all_series;
    const GPtrArray *runs; /* in the order of loading */
    GHashTable *ledgers;   /* by run; borrowed */
    const char *count_label;
    bool counted;          /* else all runs have the count 1 */
    const GPtrArray *keys; /* that tell the series apart; may be NULL */
    PmMixedSettings mixed; /* before the runs were parted by them, if they were */
    PmSelection for_history;
};

/* Fills in the study, whose runs it counts. */
PmCases *pm_cases_new(PmDiagnosedStudy *study, const PmDiagnosisOptions *options, GHashTable *ledgers,
                      GError **error);
void pm_cases_free(PmCases *cases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCases, pm_cases_free)

static inline const PmPoint *pm_case_point(const PmCase *subject, size_t index)
{
    return subject->series->points->pdata[index];
}

static inline const PmPoint *pm_case_last(const PmCase *subject)
{
    return pm_case_point(subject, subject->series->points->len - 1);
}

/* That of the point's median run. */
PmLedger *pm_case_ledger(const PmCase *subject, const PmPoint *point);

/* What ideal scaling makes of a second at the smallest count. */
double pm_case_ideal(const PmCase *subject, const PmPoint *point);

/* "64 cores". Interned. */
const char *pm_case_count(const PmCase *subject, double count);
