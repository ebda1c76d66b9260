#include "mining/groups.h"
#include "mining/kmeans.h"
PmPartition *pm_find_groups(const PmPoints *all, const PmCoreset *coreset, double magnitude,
                            unsigned long seed)
{
    (void)magnitude;
    return pm_kmeans(all, coreset, 1, 1, seed);
}
