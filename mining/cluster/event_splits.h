/* Splits groups whose threads differ clearly in one routine. Distances over all events miss that where the
 * routine is small and the waiting is noisy. */
#pragma once

#include <stdint.h>

#include "mining/cluster/event_sample.h"

/* `sampled` has the group of each row of the sample, and `labels` that of each row of `all` that is held
 * here. Both are brought up to date. Returns the new number of groups, which is at most `most`. */
size_t pm_split_by_events(const PmEventSample *sample, uint32_t *sampled, const PmMatrix *all,
                          uint32_t *labels, size_t groups, size_t most);
