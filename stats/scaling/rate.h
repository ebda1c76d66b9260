/* Timesteps per second at each count. */
#pragma once

#include "stats/scaling/scaling.h"

/* `steps` is a number, or the metadata key that holds each run's. The plot data are the column `ideal`. */
PmTable *pm_rate_table(const PmStudy *study, const char *steps, GError **error);
