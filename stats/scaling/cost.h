/* What runs cost in an allocation: core hours, node hours or GPU hours. */
#pragma once

#include "stats/study/study.h"

#define PM_SECONDS_AN_HOUR 3600.0

/* False for a CPU time, which may be a sum over the cores. */
bool pm_is_elapsed_time(const PmMetric *metric);

/* The cores that a point's runs occupy, times an hour's share of `seconds`. NAN unless the study measures
 * wall-clock time and tells the cores. */
double pm_core_hours(const PmStudy *study, const PmSeries *series, const PmPoint *point, double seconds);

/* The same at a count that was not measured, if the series' cores keep step with its counts. */
double pm_core_hours_at(const PmStudy *study, const PmSeries *series, double count, double seconds);

/* Centres charge by the node where that is what users count, and else by the GPU or the core. */
PmKeyKind pm_charged_workers(const PmStudy *study);

/* How many of those a point's run occupies; NAN if it is not known. */
double pm_hourly_cost(const PmStudy *study, PmKeyKind charged, const PmSeries *series, const PmPoint *point);

bool pm_study_tells_cost(const PmStudy *study);
