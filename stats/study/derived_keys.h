/* Adds the keys that follow from those recorded: the product of nx, ny and nz, the total of a size per rank,
 * and the threads per rank. */
#pragma once

#include "stats/study/study.h"

/* The runs have their counts. Also marks the keys that make the count, and checks the user's roles. */
bool pm_study_work_out_keys(PmStudy *study, GError **error);
