/* The spread that a benchmark harness measured within one run, and wrote beside its result. */
#pragma once

#include "stats/numeric/welch.h"
#include "stats/study/runs.h"

/* The run's value as the mean of the harness's own repeats. Its size is 1 if the run tells no spread. */
PmSample pm_run_own_sample(const PmRunSummary *run);
