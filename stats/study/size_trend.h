/* Tells from how a size and the cost change with the count whether a series solves one problem, or one that
 * grows in step with the count. */
#pragma once

typedef enum {
    PM_SIZE_STAYS,    /* but for padding and ghost cells */
    PM_SIZE_IN_STEP,  /* weak scaling */
    PM_SIZE_UNRELATED /* it falls, outgrows the count, or grows while the runs get much faster */
} PmSizeTrend;

/* Each argument is the value at the largest count over that at the smallest. `cost` is NAN if it says
 * nothing. */
PmSizeTrend pm_size_trend(double size, double count, double cost);
