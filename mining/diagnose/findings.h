/* The table findings: what the rules have found, ranked, and each with a whole command line. */
#pragma once

#include "mining/diagnose/context/cases.h"

PmTable *pm_findings_table(const PmCases *cases, const PmDiagnosisOptions *options);
