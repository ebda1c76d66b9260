/* The silhouette score, from -1 to 1, of how well clusters are separated (Rousseeuw 1987). */
#pragma once

#include <stdint.h>

#include "mining/kmeans/points.h"

/* The weighted mean silhouette of points that are all held here. A point that is alone in its cluster
 * scores 0. NAN for one cluster. Takes O(rows^2 dimensions) time, so give it a coreset. */
double pm_silhouette(const PmPoints *points, const uint32_t *labels, size_t k);
