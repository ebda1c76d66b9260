/* Tells a thread that stands alone from the far end of a crowd's noise. */
#pragma once

#include "mining/cluster/event_sample.h"
#include "mining/kmeans/partition.h"

/* For each group of the partition, the crowd in whose tail it lies, or else itself. That takes a few threads
 * that are unusual in one routine alone, and a crowd whose own extremes make such a value likely. `sampled`
 * has the group of each row of the sample. */
uint32_t *pm_find_tails(const PmEventSample *sample, const uint32_t *sampled, const PmPartition *groups);
