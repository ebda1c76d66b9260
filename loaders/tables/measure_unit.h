/* Tells whether the measure of a table is a time, and in which unit. */
#pragma once

#include "core/trial/metric.h"
#include "core/trial/request.h"
#include "loaders/tables/survey.h"

typedef struct {
    int column;
    const char *name;
    PmMetricKind kind;     /* PM_METRIC_COUNTER for all but a time */
    double seconds_a_unit; /* 0 if only the cells or a column of units can tell it */
} PmMeasureColumn;

/* The unit of time that a table's title or remarks state, or 0. */
double pm_unit_around(const PmGrid *grid);

bool pm_describe_measure(const PmSurvey *survey, const PmRequest *request, int column,
                         PmMeasureColumn *measure, GError **error);
