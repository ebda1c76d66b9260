/* Says what to fix first. A caller widens its request, hands over each trial as it is loaded, and finishes.
 */
#pragma once

#include "stats/scaling/scaling.h"

typedef enum {
    PM_STUDY_ONE_RUN,
    PM_STUDY_REPEATS, /* several runs of the same thing at one count */
    PM_STUDY_HISTORY, /* runs at one count whose revision, build or version changes */
    PM_STUDY_SCALING, /* some series has two counts or more */
    PM_STUDY_MIXED,   /* runs that none of these describes; each is judged alone */
} PmStudyKind;

/* All is borrowed until the diagnosis is freed. */
typedef struct {
    PmSelection *selection;
    bool weak, strong;            /* with neither, the runs decide */
    const char *by;               /* as for pm_runs_count; may be NULL */
    const GPtrArray *series_keys; /* may be NULL */
    const GPtrArray *inputs;      /* as typed, for the commands that findings carry */
    const GPtrArray *options; /* the words that those commands need to read the same trials; may be NULL */
} PmDiagnosisOptions;

/* What pm_diagnosis_finish has found. */
typedef struct {
    PmStudyKind kind;
    GPtrArray *runs;   /* of PmRunSummary, in the order of loading, counted, and with their events */
    PmScaling scaling; /* `all_series` is NULL if the runs cannot be counted or compared */
    bool has_events;   /* no run comes from a timing table */
    const GPtrArray *series_keys; /* the user's, or the settings by which the runs were parted; may be NULL */
} PmDiagnosedStudy;

typedef struct PmDiagnosis PmDiagnosis;

/* Adds what the rules need to a request, and takes nothing from it. */
void pm_diagnosis_widen(PmRequest *request);

PmDiagnosis *pm_diagnosis_new(const PmDiagnosisOptions *options);
void pm_diagnosis_free(PmDiagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDiagnosis, pm_diagnosis_free)

/* The trial must still have its rows, and keeps them. Nothing of it is borrowed. */
bool pm_diagnosis_add(PmDiagnosis *diagnosis, PmTrial *trial, GError **error);

/* Call it once, after the last trial. Returns the table findings, which the caller frees. */
PmTable *pm_diagnosis_finish(PmDiagnosis *diagnosis, GError **error);

/* After pm_diagnosis_finish. It belongs to the diagnosis. */
const PmDiagnosedStudy *pm_diagnosis_study(const PmDiagnosis *diagnosis);
