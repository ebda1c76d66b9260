/* Chooses the columns that count the workers of a table's runs, by their names or else by how they behave. */
#pragma once

#include "core/trial/request.h"
#include "loaders/tables/survey.h"

/* Where it has to ask, it fails and fills in the question. */
bool pm_choose_count(const PmSurvey *survey, const PmRequest *request, PmCountColumns *count,
                     PmQuestion *question, GError **error);
