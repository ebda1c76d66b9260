#include "loaders/tables/measure_unit.h"

#include <string.h>

#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/tables/titles.h"

double pm_unit_around(const PmGrid *grid)
{
    double unit = pm_unit_in_title(grid->title);
    for (size_t row = 0; unit == 0 && row < MIN(grid->rows->len, 1); row++)
        unit = pm_unit_in_title(pm_grid_row(grid, row)->section);
    return unit != 0 ? unit : pm_unit_in_title(grid->remarks);
}

/* "time (max)" and "time (MPI)" say which time it is. A short word that ends in s, or one that is not ASCII,
 * is meant as a unit. */
static bool names_unknown_unit(const char *name)
{
    const char *opening = strpbrk(name, "([");
    g_autofree char *inside =
        g_strstrip(g_strndup(opening ? opening + 1 : "", opening ? strcspn(opening + 1, ")]") : 0));
    return !g_str_is_ascii(inside) || (strlen(inside) == 2 && inside[1] == 's') ||
           pm_has_word(inside, "unit|units|au|jiffies");
}

static bool has_other_statistics(const PmSurvey *survey)
{
    for (int i = 0; i < survey->width; i++)
        if (pm_has_word(survey->columns[i].name, "max|avg|mean|median"))
            return true;
    return false;
}

static bool find_unit(const PmSurvey *survey, const PmRequest *request, PmMeasureColumn *measure,
                      GError **error)
{
    const PmSurveyColumn *column = &survey->columns[measure->column];
    const char *name = column->meaning;
    double unit = column->source->seconds_a_unit != 0 ? column->source->seconds_a_unit : pm_time_unit(name);
    /* Beside a maximum, min is a minimum. Alone and last, it is minutes. */
    if (pm_has_word(name, "min") && (unit == 0 || unit == 60))
        unit = has_other_statistics(survey) && !pm_has_word(name, "in")        ? 0
               : g_str_has_suffix(name, "min") && strlen(name) > strlen("min") ? 60
                                                                               : unit;
    if (unit == 0 && request->time_unit == 0 && names_unknown_unit(name)) {
        static const char *const units[][2] = {
            {"if it is seconds", "s"}, {"milliseconds", "ms"}, {"microseconds", "us"}};
        for (size_t i = 0; error && i < G_N_ELEMENTS(units); i++)
            pm_offer(units[i][0], pm_phrase("--time-unit %s", units[i][1]));
        return pm_fail(error,
                       "%s: the unit in '%s' is not known; save the file as UTF-8, or give --time-unit",
                       survey->grid->path, name);
    }
    measure->seconds_a_unit = unit != 0 ? unit : request->time_unit;
    if (measure->seconds_a_unit == 0 && pm_seconds_in_unit(pm_grid_cell(survey->units, 0)) == 0 &&
        !column->has_durations)
        measure->seconds_a_unit = pm_unit_around(survey->grid);
    return true;
}

/* The prose around a table may speak of other times, so its unit makes no time of what may be a rate. */
static bool is_time_by_prose(const PmSurvey *survey, const PmSurveyColumn *column)
{
    bool rises =
        strcmp(column->name, "value") != 0 && column->numbers[survey->rows - 1] > 1.5 * column->numbers[0];
    return !rises && pm_unit_around(survey->grid) != 0;
}

static bool holds_time(const PmSurvey *survey, const PmRequest *request, const PmSurveyColumn *column)
{
    PmQuantity quantity = pm_measure_of(column->meaning).quantity;
    if (column->source->seconds_a_unit != 0)
        return true;
    if (quantity != PM_QUANTITY_UNKNOWN && quantity != PM_QUANTITY_RATIO)
        return quantity == PM_QUANTITY_TIME;
    PmSubject subject = pm_grid_subject(survey->grid, NULL);
    if (subject == PM_ABOUT_OTHER && survey->grid->has_header && !column->has_durations &&
        request->time_unit == 0)
        return false;
    return !survey->grid->has_header || column->has_durations || pm_has_word(column->meaning, "time|t") ||
           (subject == PM_ABOUT_TIME && quantity == PM_QUANTITY_UNKNOWN) ||
           pm_time_unit(column->meaning) + pm_seconds_in_unit(pm_grid_cell(survey->units, 0)) +
                   request->time_unit >
               0 ||
           is_time_by_prose(survey, column);
}

bool pm_describe_measure(const PmSurvey *survey, const PmRequest *request, int column,
                         PmMeasureColumn *measure, GError **error)
{
    const PmSurveyColumn *own = &survey->columns[column];
    const char *unit = pm_grid_cell(survey->units, 0), *speed;
    *measure = (PmMeasureColumn){column, own->meaning, PM_METRIC_COUNTER, 0};
    if (pm_measures_speed(pm_measure_of(unit).quantity) && !strchr(own->name, '/'))
        measure->name = pm_phrase("%s (%s)", own->name, unit);
    else if (pm_measure_of(own->meaning).quantity == PM_QUANTITY_UNKNOWN && !own->has_durations &&
             request->time_unit == 0 && pm_grid_subject(survey->grid, &speed) == PM_ABOUT_SPEED)
        measure->name = speed;
    else if (holds_time(survey, request, own))
        *measure = (PmMeasureColumn){column, own->name, PM_METRIC_WALL_TIME, 0};
    return measure->kind == PM_METRIC_COUNTER || find_unit(survey, request, measure, error);
}
