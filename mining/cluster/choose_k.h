/* Chooses the number of clusters: one for each group of points that stands clearly apart, and no more. */
#pragma once

#include "mining/cluster/event_sample.h"
#include "mining/kmeans/coreset.h"
#include "mining/kmeans/partition.h"

/* `magnitude` is what a difference is small against, or 0. docs/methods/clustering.md describes the method.
 */
PmPartition *pm_choose_k(const PmPoints *all, const PmCoreset *coreset, const PmEventSample *events,
                         double magnitude, unsigned long seed);
