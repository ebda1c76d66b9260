/* Tells the user how a study was understood: in one note, and as the table `parameters`. */
#pragma once

#include "core/table/table.h"
#include "stats/study/study.h"

/* The note, and the remarks on the best layouts and on repeats that lie far from the others. */
void pm_study_explain(const PmStudy *study);

void pm_warn_of_far_repeats(const PmStudy *study, const GPtrArray *repeats);

/* Each key's role, and the reason for it. */
PmTable *pm_parameters_table(const PmStudy *study);

/* "size and compiler": the keys that part the series though the user did not name them. NULL if there are
 * none. */
const char *pm_study_own_series_keys(const PmStudy *study);
