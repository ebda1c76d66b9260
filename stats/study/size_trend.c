#include "stats/study/size_trend.h"

#include <math.h>
#include <stdbool.h>

/* Sizes this close are one. So are those within this power of the count, if the runs get faster. */
#define PADDING 1.05
#define GHOST_POWER 0.1

/* A size within this factor of the count's growth is in proportion, and a cost that falls by less is level.
 */
#define ROUGHLY 1.5

PmSizeTrend pm_size_trend(double size, double count, double cost)
{
    double change = fmax(size, 1 / size);
    bool is_faster = cost * fmin(ROUGHLY, sqrt(count)) <= 1;
    if (change < fmin(PADDING, sqrt(count)) || (is_faster && change < pow(count, GHOST_POWER)))
        return PM_SIZE_STAYS;
    if (!(size > 1) || size > ROUGHLY * count)
        return PM_SIZE_UNRELATED;
    /* What grows more slowly may be the side of a square or a cube, or an exponent. Only the cost can tell.
     */
    bool is_in_proportion = ROUGHLY * size >= count;
    return (is_in_proportion ? cost * sqrt(count) <= 1 : is_faster) ? PM_SIZE_UNRELATED : PM_SIZE_IN_STEP;
}
