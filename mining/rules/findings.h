/* The table findings: what the rules have found, ranked, and each with a whole command line. */
#pragma once

#include "mining/rules/cases.h"

/* `runs` are those of the cases, in the order of loading. */
PmTable *pm_findings_table(const PmCases *cases, const GPtrArray *runs, const PmDiagnosisOptions *options);
