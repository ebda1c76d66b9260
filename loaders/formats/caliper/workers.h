/* Caliper's profiles add a rank's threads together. A worker does not inherit the regions around the place
 * where it was started, so its own become further roots, whose time runs beside that of the main thread. */
#pragma once

#include "loaders/formats/caliper/metrics.h"

/* Takes those roots and all below them out of each rank's slots, with a note. A record of `time` sums over
 * `ranks`. */
void pm_caliper_drop_workers(PmCaliper *caliper, const PmTrial *trial, const PmCaliperMetric *time,
                             size_t ranks);
