/* Finds the runs whose failure leaves a gate with nothing to judge. The study leaves failed runs out, and a
 * crash would then pass as no change. */
#pragma once

#include "stats/study/study.h"

/* For each series and count that ends in a failed run, that run, the latest first. Borrowed. */
GPtrArray *pm_study_last_failures(const PmStudy *study);

/* What a run shares with those of its series, failed or not; and the same with its count. Interned. */
const char *pm_run_series_name(const PmRunSummary *run, const GPtrArray *series_keys);
const char *pm_run_signature(const PmRunSummary *run, const GPtrArray *series_keys);
