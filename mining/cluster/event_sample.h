/* The coreset's threads as they were measured, for the tests that look at one event at a time. */
#pragma once

#include "mining/kmeans/coreset.h"

typedef struct {
    const PmCoreset *coreset;
    size_t rows, columns;
    double *values;      /* rows x columns, before scaling */
    const bool *is_work; /* by column, like the next two; NULL if all are */
    double *totals;      /* of the mean thread, in the column's metric */
    double *steps;    /* what one sample or one last digit moves a point by; 0 if values are not in steps */
    double magnitude; /* what a difference between points is small against, or 0 */
} PmEventSample;

/* The coreset's columns are those of `values`, scaled. `metric_ends` is as for pm_features_of_metrics. */
PmEventSample *pm_event_sample_new(const PmCoreset *coreset, const PmMatrix *values,
                                   const GArray *metric_ends, const bool *is_work, double magnitude);
void pm_event_sample_free(PmEventSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmEventSample, pm_event_sample_free)

static inline double pm_sample_value(const PmEventSample *sample, size_t row, size_t column)
{
    return sample->values[row * sample->columns + column];
}

static inline double pm_sample_scaled(const PmEventSample *sample, size_t row, size_t column)
{
    return pm_matrix_row(sample->coreset->points->matrix, row)[column];
}

static inline bool pm_sample_is_work(const PmEventSample *sample, size_t column)
{
    return !sample->is_work || sample->is_work[column];
}
