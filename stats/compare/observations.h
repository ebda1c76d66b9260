/* Joins the runs of a history into observations. The repeats of one revision share a build and a machine's
 * mood, so they agree far better than two revisions do, and must count as one. */
#pragma once

#include "stats/study/study.h"

/* The keys that tell the runs' place in the history, in the first place that of --order, which may be NULL.
 */
GPtrArray *pm_revision_keys(const PmStudy *study, const char *order);

/* Returns an array of runs for each observation. The runs are in order, and are borrowed. Each is an
 * observation of its own where there would be too few to tell the noise. */
GPtrArray *pm_observations_new(const GPtrArray *runs, const GPtrArray *revision_keys, const char *order);

/* `values` has one for each run, observation after observation. Puts the medians in its first places. */
void pm_observations_take_medians(const GPtrArray *observations, double *values);

/* The standard error of the median of the runs' values, as a fraction of it; 0 if nothing tells it. */
double pm_observation_error(const GPtrArray *runs);
