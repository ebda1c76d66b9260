/* Says how the threads of one cluster differ by degrees: in what, over what range, and along which ranks. */
#pragma once

#include "core/view/view.h"
#include "mining/cluster/centroids.h"

/* A phrase for each cluster, or "" where its threads are alike. The first columns of `values` are the view's
 * events, and `names` are their short names. */
GStrv pm_describe_degrees(const PmView *view, const PmMatrix *values, const PmClustering *clustering,
                          const PmCentroids *centroids, char *const *names);

/* Three digits and the unit, without an exponent for the sizes that times have. Interned. */
const char *pm_described_amount(double amount, const char *unit);
