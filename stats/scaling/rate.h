/* Timesteps per second at each count. */
#pragma once

#include "stats/scaling/scaling.h"

/* `steps` is a number, or the metadata key that holds each run's. Returns the mean over the repeats, or NAN.
 */
double pm_steps_at(const PmPoint *point, const char *steps, GError **error);

PmTable *pm_rate_table(const PmStudy *study, const char *steps, GError **error);
