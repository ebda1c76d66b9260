/* Correlation inside groups of threads, where it can have the other sign than over all (Simpson's paradox).
 */
#pragma once

#include "stats/correlate/correlate.h"

/* Returns the table within: a row for each pair and each cluster of at least three threads. Gives *pairs,
 * which is the table of `correlation`, the columns that sum that up. `labels` covers all threads, and numbers
 * the k clusters from 0 by falling size. */
PmTable *pm_correlate_within(const PmCorrelation *correlation, const PmMatrix *matrix, const uint32_t *labels,
                             size_t k, PmTable **pairs, GError **error);
