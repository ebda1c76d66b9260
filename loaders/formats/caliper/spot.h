/* Reads the number of ranks and the extremes from a Caliper file that has only statistics over ranks, as
 * Spot's files do. */
#pragma once

#include "loaders/formats/caliper/metrics.h"

/* The number of ranks: as stated, or else the most that visited a path. 0 if neither is known. */
size_t pm_caliper_count_ranks(const PmCaliper *caliper, const PmCaliperMetric *metric);

/* Gives the values the extremes that follow exactly, and the slowest rank if that is known closely. */
void pm_caliper_find_extremes(const PmCaliper *caliper, const PmCaliperMetric *metric, size_t ranks,
                              PmValues *values);
