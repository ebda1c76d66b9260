/* Decides which keys part the runs of a study into series, so that only true repeats are averaged. */
#pragma once

#include "stats/study/study.h"

/* Sets the study's series, their keys and the roles of the parameters that vary. The runs have their counts
 * and values. */
bool pm_study_part_series(PmStudy *study, GError **error);
