/* The runs of a study while they are parted into series, one key after another. series_keys.c decides which
 * keys those are. */
#pragma once

#include "stats/study/key_evidence.h"
#include "stats/study/plain_values.h"
#include "stats/study/ratio_labels.h"

typedef struct {
    PmStudy *study;
    size_t n_runs;
    bool of_rows;
    PmDesign design;
    PmGrouping *settings;     /* the points, parted by the resources too */
    PmGrouping *revisions;    /* NULL if no key tells them */
    bool *in_history;         /* by run: it is of a history beside a scaling study; may be NULL */
    GPtrArray *labels;        /* as for pm_series_group */
    GPtrArray *second_labels; /* the same, for runs that lie on two curves; NULL for most keys and runs */
    const char **also;        /* those of the size that was tried last */
    PmSizeCheck size_check;
} PmParting;

void pm_parting_init(PmParting *parting, PmStudy *study);
void pm_parting_clear(PmParting *parting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmParting, pm_parting_clear)

static inline PmRunSummary *pm_parting_run(const PmParting *parting, size_t index)
{
    return parting->study->runs->pdata[index];
}

static inline const char **pm_parting_new_labels(const PmParting *parting)
{
    return g_new0(const char *, parting->n_runs + 1);
}

void pm_parting_refine(PmGrouping **grouping, const PmGrouping *by);

/* Takes the labels over. */
void pm_parting_add_key(PmParting *parting, const char *key, const char **labels);

bool pm_parting_add_given_keys(PmParting *parting, GError **error);

/* A profile that lacks a key does not differ in it: TAU leaves out what varies between threads. It then goes
 * with the first that has it, as does a serial version where `ignores_serial`. */
const char **pm_parting_labels(const PmParting *parting, const PmParameter *parameter, PmSimplifier simplify,
                               bool ignores_serial);

/* Against the settings, what only follows a layout is not taken for a variant. */
PmKeyEvidence pm_parting_evidence(const PmParting *parting, const char **labels, bool against_settings);

const char **pm_parting_labels_by_ratio(PmParting *parting, PmParameter *parameter);
