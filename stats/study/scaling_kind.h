/* Decides whether each series of a study scales weakly, with a problem that grows with the count. That takes
 * positive evidence; all else is strong. */
#pragma once

#include "stats/study/study.h"

/* Sets `weak` and `why` of each series, whose points have their samples. */
void pm_study_judge_scaling(PmStudy *study);

/* True if the events of runs that came with their totals alone could change that verdict. */
bool pm_study_verdict_needs_events(const PmStudy *study);

/* True if the series is strong for lack of evidence, though its runs hardly get faster. */
bool pm_series_may_be_weak(const PmSeries *series);
