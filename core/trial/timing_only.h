/* Trials that have only a run time (PM_DETAIL_RUN_TIME): the rows of timing tables, and reports that tell no
 * more than those. A report says what it is in its metadata, which a store keeps. */
#pragma once

#include "core/base/text.h"
#include "core/trial/metadata.h"
#include "core/trial/metric.h"

#define PM_RUN_TIME_SOURCE "run time source"
#define PM_MEAN_RUN_TIME "mean run time"

/* Its value is the key of a rate that compares such runs better than their time does. */
#define PM_COMPARED_BY "compared by"

/* The value of a key such as `rank` or `phase`, in a run that was joined from a row for each. */
#define PM_JOINED_PARTS "(all)"

/* A row's count is the column that --by named when it was read. */
static inline bool pm_timing_only_is_row(const PmMetadata *metadata)
{
    return !pm_metadata_get(metadata, PM_RUN_TIME_SOURCE);
}

/* A log's rate is in its metadata, but --metric may name it all the same. */
static inline bool pm_timing_only_wants_rate(const PmMetadata *metadata, const char *typed)
{
    return typed && !pm_timing_only_is_row(metadata) && pm_measures_speed(pm_measure_of(typed).quantity);
}

/* What messages call the input. */
static inline const char *pm_timing_only_source(const PmMetadata *metadata)
{
    return pm_timing_only_is_row(metadata) ? "a timing table" : pm_metadata_get(metadata, PM_RUN_TIME_SOURCE);
}

/* The mean thread's time if a report tells it, and otherwise `run_time`. */
static inline double pm_timing_only_mean(const PmMetadata *metadata, double run_time)
{
    const char *text = pm_timing_only_is_row(metadata) ? NULL : pm_metadata_get(metadata, PM_MEAN_RUN_TIME);
    double mean;
    return text && pm_text_to_number(text, &mean) && mean > 0 ? mean : run_time;
}

/* What such a trial's `value` is of. A store of format 1 calls every column a time, and may have scaled a
 * rate as one; the cell itself is in the metadata, and then replaces the value. */
static inline PmMetric pm_timing_only_metric(const PmMetric *loaded, const PmMetadata *metadata,
                                             double *value)
{
    PmMetric named = pm_metric_of_key(loaded->name);
    const char *cell = pm_metadata_get(metadata, loaded->name);
    bool is_other = loaded->kind == PM_METRIC_COUNTER ||
                    (pm_measures_speed(named.quantity) && cell && pm_text_to_number(cell, value));
    return is_other && pm_timing_only_is_row(metadata) ? named : *loaded;
}
