#include "loaders/tables/survey.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

/* "threads" for cells such as threads=8 or "8 threads". */
static const char *meaning_of(const PmGridColumn *column)
{
    const char *cell = column->cells->len ? pm_grid_cell(column, column->cells->len - 1) : "";
    double number;
    if (strchr(cell, '=') && pm_cell_is_numeric(cell))
        return pm_phrase("%.*s", (int)strcspn(cell, "= "), cell);
    bool has_noun = pm_cell_number(cell, '.', &number) == PM_CELL_TEXT &&
                    pm_cell_count(cell, '.', &number) == PM_CELL_NUMBER;
    return has_noun ? pm_intern(cell + strspn(cell, "0123456789,. ")) : column->name;
}

static PmSurveyColumn survey_column(PmGridColumn *source)
{
    size_t rows = source->cells->len;
    PmSurveyColumn column = {source, source->name, meaning_of(source), .numbers = g_new(double, rows + 1),
                             .is_whole = true};
    column.kind = pm_key_kind(column.meaning);
    /* Where the mark is in doubt, the column is refused if it is chosen. */
    char mark = source->mark == ',' ? ',' : '.';
    for (size_t row = 0; row < rows; row++) {
        const char *cell = pm_grid_cell(source, row);
        double number = NAN;
        if (g_ascii_isalpha(*cell) && !strchr(cell, '=')) {
            column.numeric += pm_cell_is_not_finite(cell);
            column.texts++;
            column.numbers[row] = NAN;
            continue;
        }
        bool is_plain = pm_cell_number(pm_cell_after_label(cell), mark, &number) == PM_CELL_NUMBER;
        bool is_duration =
            !is_plain && pm_cell_seconds(pm_cell_after_label(cell), mark, 1, &number) == PM_CELL_NUMBER;
        bool is_number = is_plain || is_duration || pm_cell_count(cell, mark, &number) == PM_CELL_NUMBER;
        column.has_durations |= is_duration;
        column.numeric += is_number || (*cell && pm_cell_is_not_finite(cell));
        column.texts += !is_number && *cell;
        column.is_whole &= !is_number || (!is_duration && number == floor(number));
        column.numbers[row] = is_number ? number : NAN;
    }
    column.varies = pm_numbers_vary(column.numbers, rows, 0);
    return column;
}

PmSurvey *pm_survey_new(const PmGrid *grid)
{
    PmSurvey *survey = g_new(PmSurvey, 1);
    *survey = (PmSurvey){grid, g_new0(PmSurveyColumn, grid->columns->len + 1), (int)grid->columns->len,
                         grid->rows->len, pm_grid_find(grid, "unit|units|time_unit|time unit")};
    for (int i = 0; i < survey->width; i++)
        survey->columns[i] = survey_column(pm_grid_column(grid, (size_t)i));
    return survey;
}

void pm_survey_free(PmSurvey *survey)
{
    for (int i = 0; i < survey->width; i++)
        g_free(survey->columns[i].numbers);
    g_free(survey->columns);
    g_free(survey);
}

double pm_survey_count(const PmSurvey *survey, const PmCountColumns *count, size_t row)
{
    double product = 1;
    for (size_t i = 0; i < count->n_factors; i++) {
        double factor = pm_survey_number(survey, count->factors[i], row);
        product *= i && !(factor > 0) ? 1 : factor;
    }
    return product;
}

double pm_survey_slope(const PmSurvey *survey, const PmCountColumns *count, int column)
{
    g_autofree double *slopes = g_new(double, survey->rows + 1);
    size_t n_slopes = 0;
    for (size_t row = 1; row < survey->rows; row++) {
        slopes[n_slopes] =
            log(pm_survey_number(survey, column, row) / pm_survey_number(survey, column, row - 1)) /
            log(pm_survey_count(survey, count, row) / pm_survey_count(survey, count, row - 1));
        n_slopes += isfinite(slopes[n_slopes]) != 0;
    }
    return n_slopes ? gsl_stats_median(slopes, 1, n_slopes) : NAN;
}

bool pm_survey_follows(const PmSurvey *survey, int a, int b, double power, double tolerance)
{
    double least = INFINITY, most = 0;
    size_t met = 0;
    for (size_t row = 0; row < survey->rows && most <= (1 + tolerance) * least; row++) {
        double ratio = pm_survey_number(survey, a, row) / pow(pm_survey_number(survey, b, row), power);
        least = fmin(least, ratio);
        most = fmax(most, ratio);
        met += ratio > 0;
    }
    return met > 1 && most <= (1 + tolerance) * least;
}

int pm_survey_find(const PmSurvey *survey, const char *typed)
{
    int other_case = -1;
    for (int i = 0; i < survey->width; i++) {
        const char *name = survey->columns[i].name;
        if (strcmp(name, typed) == 0)
            return i;
        g_autofree char *bare = g_strdup(name + strspn(name, "# "));
        pm_cut_unit(bare, false);
        if (other_case < 0 && (g_ascii_strcasecmp(name, typed) == 0 || g_ascii_strcasecmp(bare, typed) == 0 ||
                               g_ascii_strcasecmp(name, typed + (*typed == '#')) == 0))
            other_case = i;
    }
    return other_case;
}

bool pm_survey_is_exported(const PmSurvey *survey)
{
    return !survey->grid->is_in_shape && pm_survey_find(survey, "file") > 1 &&
           strcmp(survey->columns[0].name, "cores") == 0 && survey->columns[1].kind > PM_KEY_ITERATIONS;
}

bool pm_numbers_vary(const double *numbers, size_t count, double tolerance)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, numbers[i]);
        most = fmax(most, numbers[i]);
    }
    return most - least > tolerance * fabs(least);
}

bool pm_survey_ask(const PmSurvey *survey, const char *what, const char *option, const GArray *columns,
                   PmQuestion *question, GError **error)
{
    *question = (PmQuestion){what, option, question->answers};
    for (size_t i = 0; i < columns->len; i++)
        g_ptr_array_add(question->answers, (void *)survey->columns[g_array_index(columns, int, i)].name);
    if (!columns->len)
        return pm_fail(error, "%s: no column holds %s; a timing table has a count and a time in each row",
                       survey->grid->path, what);
    g_autofree char *list = pm_join_some(question->answers, 12);
    return pm_fail(error, "%s: which column is %s? Choose with %s from %s%s", survey->grid->path, what,
                   option, survey->grid->has_header ? "" : "the positions ", list);
}

bool pm_survey_refuse_name(const PmSurvey *survey, const char *option, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; i < survey->width; i++)
        g_ptr_array_add(names, (void *)survey->columns[i].name);
    g_autofree char *hint = pm_suggest(typed, names);
    return pm_fail(error, "%s: %s: no column '%s'; %s", survey->grid->path, option, typed, hint);
}
