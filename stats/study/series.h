/* Runs arranged as curves: a series has a point at each count, and a point has its repeats. */
#pragma once

#include "stats/numeric/welch.h"
#include "stats/study/runs.h"

/* What stands for the repeats of a point. */
typedef enum {
    PM_REPEATS_MEAN,
    PM_REPEATS_MEDIAN,
    PM_REPEATS_BEST,
} PmRepeats;

#define PM_REPEATS_NAMES "mean|median|min"

/* Each sample has the size and the deviation of all repeats, and the mean of `runs`. */
typedef struct {
    double count;
    GPtrArray *repeats;
    GPtrArray *runs; /* those that stand for them: all, the middle one or two, or the best */
    PmSample time;   /* of the runs' own metric */
    PmSample value;  /* of the study's measure */
    PmSample cost;   /* that value as pm_metric_cost turns it */
    double work;     /* the mean of the runs' */
} PmPoint;

typedef struct {
    char *name;
    GPtrArray *labels; /* the parts of the name; interned */
    GPtrArray *points; /* ascending by count */
    GPtrArray *runs;   /* of all points */
    const PmPoint *baseline;
    PmBasis basis; /* of the study's measure */
    bool revised;  /* its runs differ in their revision or date */
    bool weak;
    const char *why; /* the evidence for weak or strong scaling; interned, and NULL if there is none */
} PmSeries;

/* `labels` has an array of interned texts by run for each key, and may be empty. Returns a series for each
 * combination of them, in natural order, with its smallest count as the baseline. The runs are borrowed, and
 * keep their order within a point. */
GPtrArray *pm_series_group(const GPtrArray *runs, const GPtrArray *labels);

/* The same, where a run that has a label in `also` is in the series with that label too. Its arrays may be
 * NULL. */
GPtrArray *pm_series_group_crossing(const GPtrArray *runs, const GPtrArray *labels, const GPtrArray *also);

/* Works out the samples of its points, once the runs have their values. */
void pm_series_summarise(PmSeries *series, const PmMetric *measure, PmRepeats repeats);

static inline PmPoint *pm_series_point(const PmSeries *series, size_t index)
{
    return series->points->pdata[index];
}

static inline PmPoint *pm_series_last(const PmSeries *series)
{
    return pm_series_point(series, series->points->len - 1);
}

/* True if ideal scaling does not improve the measure. */
static inline bool pm_series_stays_level(const PmSeries *series)
{
    return series->basis != PM_OF_PIECE && (series->basis != PM_OF_PROBLEM || series->weak);
}

static inline const char *pm_series_scaling(const PmSeries *series)
{
    return series->weak ? "weak" : "strong";
}

/* What ideal scaling makes at this point of a cost of 1 at the baseline. */
double pm_series_ideal_cost(const PmSeries *series, const PmPoint *point);

/* The same for a second of the run or of an event, which also grows with the run's work. */
double pm_series_ideal_time(const PmSeries *series, const PmPoint *point);

static inline double pm_series_efficiency(const PmSeries *series, const PmPoint *point)
{
    return series->baseline->cost.mean * pm_series_ideal_cost(series, point) / point->cost.mean;
}

/* What messages call it: "the series 'a'", or "the input". Interned. */
const char *pm_series_subject(const PmSeries *series);
