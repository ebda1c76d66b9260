/* What runs cost in an allocation: core hours, node hours or GPU hours. */
#pragma once

#include "stats/study/study.h"

#define PM_SECONDS_AN_HOUR 3600.0

static inline bool pm_is_elapsed_time(const PmMetric *metric)
{
    return pm_metric_in_seconds(metric) && metric->kind != PM_METRIC_CPU_TIME;
}

/* The cores that a point's runs occupy, times an hour's share of `seconds`. NAN unless the study measures
 * wall-clock time and tells the cores. */
double pm_core_hours(const PmStudy *study, const PmPoint *point, double seconds);

/* The same at a count that was not measured, if the series' cores keep step with its counts. */
double pm_core_hours_at(const PmStudy *study, const PmSeries *series, double count, double seconds);

/* Centres charge by the node or the GPU where that is what users count. NULL for core hours. */
const char *pm_unit_of_count(const PmStudy *study);

/* What an hour of a point's run costs in that unit; NAN if it is not known. */
double pm_hourly_cost(const PmStudy *study, const PmPoint *point);
