/* The table findings: what the rules have found, ranked, and each with a whole command line. */
#pragma once

#include "mining/diagnose/context/series_context.h"

PmTable *pm_findings_table(const PmSeriesContexts *contexts, const PmDiagnosisOptions *options);
