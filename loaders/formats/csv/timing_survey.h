/* The columns of a timing table as a whole: what each is called, and how its numbers behave. The choice of
 * the count and of the measure rests on this. */
#pragma once

#include "core/vocabulary/key_kinds.h"
#include "loaders/parse/csv_reader.h"

typedef struct {
    const char *name;
    char *meaning; /* the name, or the label in cells such as threads=8 */
    PmKeyKind kind;
    GArray *numbers; /* of double, by row; NAN where a cell holds none */
    size_t numeric, texts;
    bool has_durations; /* a cell is a clock time, or has a unit of time */
} PmSurveyColumn;

typedef struct {
    const PmCsvReader *csv;
    GPtrArray *names; /* the header's text, or the position from 1 where there is none */
    PmSurveyColumn *columns;
    int width;
    size_t rows;
    GStrv first_row;
    const char *unit; /* the first row's in a column of units, or "" */
} PmSurvey;

PmSurvey *pm_survey_new(const PmCsvReader *csv);
void pm_survey_free(PmSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSurvey, pm_survey_free)

/* Adds the reader's current row, which looks like a run. */
void pm_survey_add_row(PmSurvey *survey);

static inline double pm_survey_number(const PmSurvey *survey, int column, size_t row)
{
    return g_array_index(survey->columns[column].numbers, double, row);
}

/* The column that the user means by `typed`, or -1. */
int pm_survey_find(const PmSurvey *survey, const char *typed);

/* True if some of the numbers differ by more than the fraction `tolerance`. NAN does not count. */
bool pm_numbers_vary(const double *numbers, size_t count, double tolerance);
bool pm_survey_varies(const PmSurvey *survey, int column);

/* Both fail. The first lists the columns, an array of int, and offers a command with `option` for each. */
bool pm_survey_ask(const PmSurvey *survey, const char *what, const char *option, const GArray *columns,
                   GError **error);
bool pm_survey_refuse_name(const PmSurvey *survey, const char *option, const char *typed, GError **error);

/* The columns that hold numbers, as an array of int. */
GArray *pm_survey_numeric_columns(const PmSurvey *survey);

static inline int pm_timing_unit_column(const PmCsvReader *csv)
{
    return pm_csv_column(csv, "unit|units|time_unit|time unit");
}

bool pm_timing_is_hyperfine(const PmCsvReader *csv);

/* Goes by the header or, without one, by the current row. */
bool pm_timing_is_sacct(const PmCsvReader *csv);
