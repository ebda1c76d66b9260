/* Chooses what the runs of a study are compared by: their own metric, that per step, or a rate beside it. */
#pragma once

#include "stats/study/study.h"

/* Sets the study's measure, the value and the work of its runs, and the samples of its points. */
void pm_study_choose_measure(PmStudy *study);

/* Gives a run from another input its value and its work. Fails if it lacks the key that these come from. */
bool pm_study_measure_run(const PmStudy *study, PmRunSummary *run, GError **error);

/* Fails, naming `what` was asked for and offering both ways, if nothing tells whether more is better. */
bool pm_study_require_direction(const PmStudy *study, const char *what, GError **error);
