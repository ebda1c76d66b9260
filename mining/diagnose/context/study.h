/* What a diagnosis is asked for, and what kind of study it has found its runs to be. */
#pragma once

#include "stats/study/study.h"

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
    PmStudyOptions study;
    const char *order;       /* the key that orders a history; may be NULL */
    const GPtrArray *inputs; /* as typed, for the commands that findings carry */

    /* Appends the user's options that such a command takes, but for those named in `withheld` as "a|b". */
    void (*add_options)(const void *data, const char *command, const char *withheld, GString *line);
    const void *data;

    /* What the users of a format's application can do about an event, in place of a rule's advice for those
     * who write the code; or NULL. */
    const char *(*advise)(const char *format, const char *event, bool on_imbalance);
} PmDiagnosisOptions;

/* What pm_diagnosis_finish has found. */
typedef struct {
    PmStudyKind kind;
    GPtrArray *runs; /* of PmRunSummary, in the order of loading or of their history, and with their events */
    PmStudy *compared;
    bool has_events; /* no run comes from a timing table */
} PmDiagnosedStudy;
