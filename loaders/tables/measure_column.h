/* Chooses the column that measures a table's runs, or the several that hold its repeats, variants or phases.
 */
#pragma once

#include "core/trial/metric.h"
#include "core/trial/request.h"
#include "loaders/tables/survey.h"

#define PM_REPEAT_WORDS "run|try|trial|rep|repeat|repetition|sample|measurement|attempt|iter|iteration|lauf"

typedef enum {
    PM_ONE_COLUMN,
    PM_COLUMN_A_REPEAT,
    PM_COLUMN_A_VARIANT,
    PM_COLUMN_A_PHASE,
} PmMeasureShape;

typedef struct {
    GArray *columns; /* of int */
    PmMeasureShape shape;
    bool is_rate; /* the other columns show that, though its name does not */
} PmMeasureChoice;

/* Appends to the choice's columns. Where it has to ask, it fails and fills in the question. */
bool pm_choose_measure(const PmSurvey *survey, const PmRequest *request, const PmCountColumns *count,
                       PmMeasureChoice *choice, PmQuestion *question, GError **error);

/* The other columns of times, if they add up to most of this one, as an array of int. */
GArray *pm_phases_of(const PmSurvey *survey, const PmCountColumns *count, int total);
