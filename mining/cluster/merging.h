/* Merges the pieces of a sample until all that remain stand apart. */
#pragma once

#include "mining/kmeans/partition.h"

/* Fills in each piece's group, numbered from 0, and returns how many there are. The arguments are those of
 * pm_separation_new. */
size_t pm_merge_pieces(const PmPoints *sample, const PmPartition *pieces, double magnitude,
                       const double *steps, uint32_t *group_of);
