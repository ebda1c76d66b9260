/* Joins the rows of a timing table that are parts of one run: a row for each rank, or for each phase. */
#pragma once

#include "core/trial/trial.h"

/* `trials` has one for each row, and keeps one for each run. A run takes as long as its slowest rank, and as
 * its phases together or their total. Rows are not joined over a key that the request names. */
void pm_join_parts_of_runs(GPtrArray *trials, const GPtrArray *keys, const PmRequest *request);
