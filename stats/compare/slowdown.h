/* What diff and regress mean by a slowdown, and by one that is over the threshold. */
#pragma once

#include <math.h>

#include "core/trial/metric.h"

/* The exit status of a gate that fails. */
#define PM_STATUS_REGRESSION 3

/* By how many percent `after` is worse than `before`, as costs. */
static inline double pm_slowdown(const PmMetric *metric, double before, double after)
{
    if (after == before)
        return 0;
    before = pm_metric_cost(metric, before);
    return before <= 0 ? INFINITY : 100 * (pm_metric_cost(metric, after) - before) / before;
}

/* Rounding must not carry a change of exactly the threshold over it. False if either is NAN. */
static inline bool pm_is_over_threshold(double slowdown, double threshold)
{
    return slowdown > threshold + 1e-9;
}
