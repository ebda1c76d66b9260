/* The options of diagnose and report, and the diagnosis that they set up. */
#pragma once

#include "cmd/inputs/study_input.h"
#include "mining/diagnose/diagnosis.h"

/* The selection that every rule and every chapter can follow. */
extern const PmOptionGroup pm_study_selection_options;

/* The command must offer pm_study_options. Widens the request, with which it then visits its inputs. */
PmDiagnosis *pm_invocation_new_diagnosis(PmInvocation *invocation, PmRequest *request, GError **error);
