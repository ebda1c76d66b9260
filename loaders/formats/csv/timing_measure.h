/* Chooses the column of a timing table that measures its runs: the time or else a rate, with its unit.
 * Whether a rate beside a time says more than that time is left to the study. */
#pragma once

#include "core/trial/metric.h"
#include "loaders/formats/csv/timing_count.h"

typedef struct {
    int column;
    const char *name;      /* interned; the column's, with the unit from a column of units */
    PmMetricKind kind;     /* PM_METRIC_COUNTER if it is no time */
    double seconds_a_unit; /* of a time; 0 unless the header, the title or the user gives one */
} PmMeasureColumn;

/* Goes by the request, and else by the names and the values. If the choice is not evident, the error offers a
 * command for each candidate. `title` stands above the table, and may be NULL. */
bool pm_timing_choose_measure(const PmSurvey *survey, const PmRequest *request, const PmCountColumns *count,
                              const char *title, PmMeasureColumn *measure, GError **error);
