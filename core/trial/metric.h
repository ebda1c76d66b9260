/* A metric: what was measured, in which unit, and whether more of it is better. */
#pragma once

#include "core/trial/values.h"
#include "core/vocabulary/quantities.h"

/* The clock that a metric reads, in order of preference as the default metric. */
typedef enum {
    PM_METRIC_WALL_TIME,
    PM_METRIC_OTHER_TIME, /* on a device, or worked out from other times */
    PM_METRIC_CPU_TIME,
    PM_METRIC_COUNTER, /* none */
} PmMetricKind;

typedef struct {
    const char *name; /* interned */
    PmMetricKind kind;
    PmQuantity quantity;
    const char *unit; /* interned; "s" for every time, and "" if it is not known */
    PmDirection direction;
    PmBasis basis;
    bool adds_up;           /* over events and threads: what is measured, and weighted sums of it */
    const char *definition; /* interned; of a formula, in the trial's own metrics, and otherwise NULL */
    PmValues *values;       /* NULL unless it was asked for */
} PmMetric;

/* Tells a metric's kind from its name, by TAU's conventions. */
PmMetricKind pm_metric_kind(const char *name);

/* The metric of a profile. What is no time is a count, unless its name says bytes, energy or a rate per time.
 */
PmMetric pm_metric_new(const char *name, PmMetricKind kind);

/* The metric that a column or a metadata key of this name holds, which may be anything. */
PmMetric pm_metric_of_key(const char *name);

static inline bool pm_metric_adds_up(const PmMetric *metric)
{
    return metric->adds_up;
}

static inline bool pm_metric_in_seconds(const PmMetric *metric)
{
    return metric->quantity == PM_QUANTITY_TIME;
}

/* True if a speedup or a slowdown has a meaning. */
static inline bool pm_metric_has_direction(const PmMetric *metric)
{
    return metric->direction != PM_NO_DIRECTION;
}

/* A value as a cost, of which less is better. Speedup, change and the gate all go through this, and it is its
 * own inverse. */
static inline double pm_metric_cost(const PmMetric *metric, double value)
{
    return metric->direction == PM_HIGHER_IS_BETTER ? 1 / value : value;
}

/* For an axis: "run time (s)", "throughput (MB/s)", "PAPI_FP_INS". Interned. */
const char *pm_metric_label(const PmMetric *metric);

/* For a sentence: "the run time", "gflops". */
static inline const char *pm_metric_subject(const PmMetric *metric)
{
    return pm_metric_in_seconds(metric) ? "the run time" : metric->name;
}
