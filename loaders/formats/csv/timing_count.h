/* Chooses the column of a timing table that counts the workers, or the columns whose product does. */
#pragma once

#include "core/trial/request.h"
#include "loaders/formats/csv/timing_survey.h"

#define PM_MOST_FACTORS 3

typedef struct {
    int factors[PM_MOST_FACTORS];
    size_t n_factors; /* 0 for a history without counts */
    int ranks, nodes; /* -1 if the table has no such column */
} PmCountColumns;

/* Goes by the request, and else by the names and by which columns vary. If the choice is not evident, the
 * error offers a command for each candidate. */
bool pm_timing_choose_count(const PmSurvey *survey, const PmRequest *request, PmCountColumns *count,
                            GError **error);

static inline bool pm_count_uses(const PmCountColumns *count, int column)
{
    for (size_t i = 0; i < count->n_factors; i++)
        if (count->factors[i] == column)
            return true;
    return false;
}

/* True if the top row is rising counts, after at most one other cell. */
bool pm_counts_run_across(const PmSurvey *survey);
