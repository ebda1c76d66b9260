#include "loaders/formats/csv/timing_survey.h"

#include <math.h>
#include <string.h>

#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

static GPtrArray *column_names(const PmCsvReader *csv)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < csv->width; i++) {
        const char *name = csv->header ? csv->header->pdata[i] : "";
        /* pandas and R number the rows in a first column without a name. */
        if (csv->header && i == 0 && (!*name || strcmp(name, "#") == 0))
            name = "index";
        g_ptr_array_add(names, *name ? g_strdup(name) : g_strdup_printf("%zu", i + 1));
    }
    return names;
}

bool pm_timing_is_hyperfine(const PmCsvReader *csv)
{
    return pm_csv_column(csv, "command") >= 0 && pm_csv_column(csv, "mean") >= 0 &&
           pm_csv_column(csv, "system") >= 0;
}

bool pm_timing_is_sacct(const PmCsvReader *csv)
{
    bool has_id = pm_csv_column(csv, "JobID|JobIDRaw|Job ID|Job_ID") >= 0;
    if (csv->header)
        return pm_csv_column(csv, "NCPUS|AllocCPUS|NNodes|Elapsed|ElapsedRaw") >= 0 &&
               (has_id || (csv->layout.separator == '|' && pm_csv_column(csv, "JobName|State") >= 0));
    for (int i = 0; csv->layout.separator == '|' && i < (int)csv->width; i++)
        if (strchr(pm_csv_cell(csv, i), ':') && pm_cell_is_numeric(pm_csv_cell(csv, i)))
            return true;
    return false;
}

PmSurvey *pm_survey_new(const PmCsvReader *csv)
{
    PmSurvey *survey = g_new(PmSurvey, 1);
    *survey =
        (PmSurvey){csv, column_names(csv), g_new0(PmSurveyColumn, csv->width + 1), .width = (int)csv->width};
    for (int i = 0; i < survey->width; i++)
        survey->columns[i] = (PmSurveyColumn){.name = pm_intern(survey->names->pdata[i]),
                                              .numbers = g_array_new(false, false, sizeof(double))};
    return survey;
}

void pm_survey_free(PmSurvey *survey)
{
    for (int i = 0; i < survey->width; i++) {
        g_free(survey->columns[i].meaning);
        g_array_unref(survey->columns[i].numbers);
    }
    g_ptr_array_unref(survey->names);
    g_strfreev(survey->first_row);
    g_free(survey->columns);
    g_free(survey);
}

static void take_first_row(PmSurvey *survey)
{
    survey->first_row = g_new0(char *, (size_t)survey->width + 1);
    survey->unit = pm_intern(pm_csv_cell(survey->csv, pm_timing_unit_column(survey->csv)));
    for (int i = 0; i < survey->width; i++) {
        PmSurveyColumn *column = &survey->columns[i];
        const char *cell = survey->first_row[i] = g_strdup(pm_csv_cell(survey->csv, i));
        bool labelled = strchr(cell, '=') && pm_cell_is_numeric(cell);
        column->meaning = labelled ? g_strndup(cell, strcspn(cell, "=")) : g_strdup(column->name);
        column->kind = pm_key_kind(column->meaning);
    }
}

void pm_survey_add_row(PmSurvey *survey)
{
    if (!survey->rows++)
        take_first_row(survey);
    for (int i = 0; i < survey->width; i++) {
        PmSurveyColumn *column = &survey->columns[i];
        const char *cell = pm_csv_cell(survey->csv, i);
        /* Where the mark is in doubt, the column is refused if it is chosen. */
        char mark = pm_csv_mark(survey->csv, i) == ',' ? ',' : '.';
        double number = NAN;
        bool is_duration = pm_cell_number(pm_cell_after_label(cell), mark, &number) != PM_CELL_NUMBER &&
                           pm_cell_seconds(pm_cell_after_label(cell), mark, 1, &number) == PM_CELL_NUMBER;
        bool is_number = is_duration || pm_cell_count(cell, mark, &number) == PM_CELL_NUMBER;
        column->has_durations |= is_duration;
        column->numeric += is_number || pm_cell_is_not_finite(cell);
        column->texts += !is_number && *cell;
        g_array_append_vals(column->numbers, &(double){is_number ? number : NAN}, 1);
    }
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
        if (other_case < 0 && (g_ascii_strcasecmp(name, typed) == 0 || g_ascii_strcasecmp(bare, typed) == 0))
            other_case = i;
    }
    return other_case;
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

bool pm_survey_varies(const PmSurvey *survey, int column)
{
    return pm_numbers_vary((const double *)survey->columns[column].numbers->data, survey->rows, 0);
}

GArray *pm_survey_numeric_columns(const PmSurvey *survey)
{
    GArray *numeric = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < survey->width; i++)
        if (survey->columns[i].numeric && survey->columns[i].numeric >= survey->columns[i].texts)
            g_array_append_val(numeric, i);
    return numeric;
}

bool pm_survey_ask(const PmSurvey *survey, const char *what, const char *option, const GArray *columns,
                   GError **error)
{
    if (!columns->len)
        return pm_fail(error, "%s: no column holds %s; a timing table has a count and a time in each row",
                       survey->csv->path, what);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < columns->len; i++) {
        const char *name = survey->columns[g_array_index(columns, int, i)].name;
        g_ptr_array_add(names, (void *)name);
        pm_offer(pm_phrase("if %s is %s%s", what, survey->csv->header ? "" : "column ", name),
                 pm_phrase("%s %s", option, pm_quoted(name)));
    }
    g_autofree char *list = pm_join_some(names, 12);
    return pm_fail(error, "%s: which column is %s? Choose with %s from %s%s", survey->csv->path, what, option,
                   survey->csv->header ? "" : "the positions ", list);
}

bool pm_survey_refuse_name(const PmSurvey *survey, const char *option, const char *typed, GError **error)
{
    g_autofree char *hint = pm_suggest(typed, survey->names);
    return pm_fail(error, "%s: %s: no column '%s'; %s", survey->csv->path, option, typed, hint);
}
