/* Which of a Caliper file's attributes are metrics. A name lists the operations that made it, last first:
 * avg#inclusive#sum#time.duration is the mean over ranks of the inclusive total of a sum of durations. */
#pragma once

#include "loaders/formats/caliper/records.h"

/* The attributes that hold one quantity; any may be NULL. A file with single threads has only `sum`. */
typedef struct {
    const PmCaliperAttribute *sum, *avg, *min, *max;
} PmCaliperQuantity;

typedef struct {
    const char *name;
    PmMetricKind kind;
    double per_second; /* 1 if it is no time */
    PmCaliperQuantity exclusive, inclusive;
    const PmCaliperAttribute *stated; /* the sum or else the mean that gives its values */
    bool is_inclusive, is_mean;       /* of that */
} PmCaliperMetric;

/* True if the records are statistics over the ranks, as Spot's are. */
bool pm_caliper_has_statistics(const PmCaliper *caliper);

/* An array of PmCaliperMetric, with the time first. */
GArray *pm_caliper_metrics(const PmCaliper *caliper, const PmRequest *request);

/* NULL if calls were not counted. */
const PmCaliperAttribute *pm_caliper_calls(const PmCaliper *caliper);
