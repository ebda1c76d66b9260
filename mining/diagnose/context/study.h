/* What a diagnosis is asked for, and what kind of study it has found its runs to be. */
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
