/* The columns of a grid as a whole: what each is called, and how its numbers behave. The choice of the count
 * and of the measure rests on this. */
#pragma once

#include "core/vocabulary/key_kinds.h"
#include "loaders/tables/grid.h"

#define PM_MOST_FACTORS 3

typedef struct {
    PmGridColumn *source;
    const char *name;
    const char *meaning; /* the name, or the label in cells such as threads=8 */
    PmKeyKind kind;
    double *numbers; /* by row; NAN where a cell holds none */
    size_t numeric, texts;
    bool has_durations; /* a cell is a clock time, or has a unit of time */
    bool is_whole;      /* all its numbers are */
    bool varies;
} PmSurveyColumn;

typedef struct {
    const PmGrid *grid;
    PmSurveyColumn *columns;
    int width;
    size_t rows;
    const PmGridColumn *units; /* a column that gives each row's unit of time; may be NULL */
} PmSurvey;

/* The columns whose product is the count. A table may have none. */
typedef struct {
    int factors[PM_MOST_FACTORS];
    size_t n_factors;
    int ranks, nodes; /* the columns that hold these, or -1 */
} PmCountColumns;

/* A question to the user: which of some columns is meant. */
typedef struct {
    const char *what, *option; /* "the count" and "--by"; NULL if there is none */
    GPtrArray *answers;        /* interned */
} PmQuestion;

PmSurvey *pm_survey_new(const PmGrid *grid);
void pm_survey_free(PmSurvey *survey);

static inline double pm_survey_number(const PmSurvey *survey, int column, size_t row)
{
    return survey->columns[column].numbers[row];
}

static inline bool pm_survey_is_numeric(const PmSurvey *survey, int column)
{
    return survey->columns[column].numeric &&
           survey->columns[column].numeric >= survey->columns[column].texts;
}

static inline bool pm_count_uses(const PmCountColumns *count, int column)
{
    for (size_t i = 0; i < count->n_factors; i++)
        if (count->factors[i] == column)
            return true;
    return false;
}

double pm_survey_count(const PmSurvey *survey, const PmCountColumns *count, size_t row);

/* The power of the count that a column follows: -1 for an ideal time. It is the median between neighbouring
 * rows, so several series do not disturb it. NAN if the count does not vary. */
double pm_survey_slope(const PmSurvey *survey, const PmCountColumns *count, int column);

/* True if a is a fixed multiple of b to this power, within the fraction `tolerance`. */
bool pm_survey_follows(const PmSurvey *survey, int a, int b, double power, double tolerance);

/* The column that the user means by `typed`, or -1. */
int pm_survey_find(const PmSurvey *survey, const char *typed);

/* True for a table as export writes it: the cores, the measure, and keys among which is the file. */
bool pm_survey_is_exported(const PmSurvey *survey);

/* True if some of the numbers differ by more than the fraction `tolerance`. NAN does not count. */
bool pm_numbers_vary(const double *numbers, size_t count, double tolerance);

/* Both fail. The first fills in the question with the columns, an array of int. */
bool pm_survey_ask(const PmSurvey *survey, const char *what, const char *option, const GArray *columns,
                   PmQuestion *question, GError **error);
bool pm_survey_refuse_name(const PmSurvey *survey, const char *option, const char *typed, GError **error);
