/* Runs the rules of diagnose on a study. A caller widens its request, hands over each trial as it is loaded,
 * and finishes. */
#pragma once

#include "core/table/table.h"
#include "mining/diagnose/context/study.h"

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
