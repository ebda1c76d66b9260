/* Runs arranged as curves: a series has a point at each count, and a point has its repeats. */
#pragma once

#include "stats/numeric/welch.h"
#include "stats/study/runs.h"

typedef struct {
    double count;
    GPtrArray *runs;
    PmSample time;
} PmPoint;

typedef struct {
    char *name;
    GPtrArray *points; /* ascending by count */
    GPtrArray *runs;   /* of all points */
    const PmPoint *baseline;
} PmSeries;

/* A series for each combination of the keys' values, in natural order, with its smallest count as the
 * baseline. The runs are borrowed. */
GPtrArray *pm_series_group(const GPtrArray *runs, const GPtrArray *keys, GError **error);

/* The same for each name that pm_runs_experiments gives. */
GPtrArray *pm_series_by_experiment(const GPtrArray *runs);

/* Gives each series its own point at `count`. */
bool pm_series_baseline_at(const GPtrArray *all_series, double count, GError **error);

/* Gives every series the same point. */
void pm_series_share_baseline(const GPtrArray *all_series, const PmPoint *baseline);

/* Fails if the runs measure different things. */
bool pm_series_check_metrics(const GPtrArray *all_series, GError **error);

/* Fails if no point has a baseline other than itself. */
bool pm_series_check_counts(const GPtrArray *all_series, GError **error);

/* What messages call it: "the series 'a'", or "the input". Interned. */
const char *pm_series_subject(const PmSeries *series);
