#include "loaders/formats/csv/timing_measure.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

/* Rates that agree this closely give the same speedups, but for their rounding. */
#define SAME_RATE 0.02

static int column_at(const GArray *columns, size_t index)
{
    return g_array_index(columns, int, index);
}

/* Leaves the columns with the highest score, and none with a score of 0. */
static void keep_best(const PmSurvey *survey, GArray *columns,
                      int (*score)(const PmSurvey *survey, int column))
{
    int best = 1;
    for (size_t i = 0; i < columns->len; i++)
        best = MAX(best, score(survey, column_at(columns, i)));
    for (unsigned i = columns->len; i-- > 0;)
        if (score(survey, column_at(columns, i)) < best)
            g_array_remove_index(columns, i);
}

/* Of two times, one that is the same in every row is a limit. */
static int score_as_time(const PmSurvey *survey, int column)
{
    const char *name = survey->columns[column].meaning;
    bool is_twin = g_ascii_strcasecmp(name, "ElapsedRaw") == 0 && pm_survey_find(survey, "Elapsed") >= 0;
    if (is_twin || pm_measure_of(name).quantity != PM_QUANTITY_TIME ||
        survey->columns[column].kind == PM_KEY_MOMENT)
        return 0;
    PmTimeRank rank = pm_time_rank(name);
    return (int)rank + (rank > PM_PART_OF_TIME && pm_survey_varies(survey, column) ? PM_RUN_TIME : 0);
}

static int score_as_speed(const PmSurvey *survey, int column)
{
    const char *name = survey->columns[column].meaning;
    PmMeasure measure = pm_measure_of(name);
    if (!pm_measures_speed(measure.quantity))
        return 0;
    return 1 + 4 * pm_survey_varies(survey, column) + 2 * (measure.basis != PM_OF_WORKER) +
           !pm_has_word(name, "min|max");
}

static int score_as_other(const PmSurvey *survey, int column)
{
    PmKeyKind kind = survey->columns[column].kind;
    return kind == PM_KEY_OTHER || kind == PM_KEY_RESULT;
}

/* As ns/day and hours/ns do. */
static bool say_the_same(const PmSurvey *survey, const GArray *speeds)
{
    g_autofree double *ratios = g_new(double, survey->rows);
    PmMetric first = pm_metric_of_key(survey->columns[column_at(speeds, 0)].meaning);
    for (size_t i = 1; i < speeds->len; i++) {
        PmMetric other = pm_metric_of_key(survey->columns[column_at(speeds, i)].meaning);
        for (size_t row = 0; row < survey->rows; row++)
            ratios[row] = pm_metric_cost(&first, pm_survey_number(survey, column_at(speeds, 0), row)) /
                          pm_metric_cost(&other, pm_survey_number(survey, column_at(speeds, i), row));
        if (pm_numbers_vary(ratios, survey->rows, SAME_RATE))
            return false;
    }
    return true;
}

static GArray *candidates(const PmSurvey *survey, const PmCountColumns *count,
                          int (*score)(const PmSurvey *survey, int column))
{
    GArray *columns = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < survey->width; i++)
        if (survey->columns[i].numeric && !pm_count_uses(count, i))
            g_array_append_val(columns, i);
    keep_best(survey, columns, score);
    return columns;
}

/* Returns -1 on failure. */
static int choose_column(const PmSurvey *survey, const PmCountColumns *count, GError **error)
{
    g_autoptr(GArray) times = candidates(survey, count, score_as_time);
    g_autoptr(GArray) speeds = candidates(survey, count, score_as_speed);
    g_autoptr(GArray) others = candidates(survey, count, score_as_other);
    const char *time = times->len ? survey->columns[column_at(times, 0)].meaning : "";
    /* sacct's other times are limits, or sums over the CPUs. */
    if (survey->csv->header && pm_timing_is_sacct(survey->csv) &&
        (!*time || pm_word_index(time, "CPUTime|CPUTimeRAW") >= 0)) {
        pm_fail(error, "%s: has no column Elapsed; add it to sacct's --format", survey->csv->path);
        return -1;
    }
    bool only_parts = pm_time_rank(time) == PM_PART_OF_TIME &&
                      (times->len > 1 || pm_has_word(time, "mpi|io|comm|wait|setup|init|startup"));
    const GArray *best = times->len && !(only_parts && speeds->len) ? times : speeds->len ? speeds : others;
    if (best->len == 1 || (best == speeds && say_the_same(survey, speeds)))
        return column_at(best, 0);
    if (best->len == 2 &&
        survey->columns[column_at(best, 0)].name == survey->columns[column_at(best, 1)].name)
        pm_csv_refuse_repeated_name(survey->csv, survey->columns[column_at(best, 0)].name, error);
    else
        pm_survey_ask(survey, best == speeds ? "the rate" : "the time", "--metric", best, error);
    return -1;
}

/* "Timings in ms" and "Run times [ms]" give a unit; "dt = 5 ms" does not. */
static double unit_in_title(const char *title)
{
    g_autoptr(GRegex) stated =
        g_regex_new("(?:\\bin +|\\bunits? *[:=] *|[([])([^][ ().,:;]+) *(?:$|[]).,:;])",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    double seconds = 0;
    for (g_regex_match(stated, title ? title : "", 0, &match); seconds == 0 && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        seconds = pm_seconds_in_unit(word);
    }
    return seconds;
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

static bool find_unit(const PmSurvey *survey, const PmRequest *request, const char *title,
                      PmMeasureColumn *measure, GError **error)
{
    const char *name = survey->columns[measure->column].meaning;
    double unit = pm_time_unit(name);
    /* Beside a maximum, min is a minimum. Alone and last, it is minutes. */
    if (pm_has_word(name, "min") && (unit == 0 || unit == 60))
        unit = has_other_statistics(survey) && !pm_has_word(name, "in")        ? 0
               : g_str_has_suffix(name, "min") && strlen(name) > strlen("min") ? 60
                                                                               : unit;
    if (unit == 0 && request->time_unit == 0 && names_unknown_unit(name)) {
        pm_offer("if it is seconds", "--time-unit s");
        pm_offer("milliseconds", "--time-unit ms");
        pm_offer("microseconds", "--time-unit us");
        return pm_fail(error,
                       "%s: the unit in '%s' is not known; save the file as UTF-8, or give --time-unit",
                       survey->csv->path, name);
    }
    measure->seconds_a_unit = unit != 0 ? unit : request->time_unit;
    if (measure->seconds_a_unit == 0 && pm_seconds_in_unit(survey->unit) == 0 &&
        (measure->seconds_a_unit = unit_in_title(title)) != 0)
        pm_note("%s: the unit of '%s' is taken from the title, '%.60s'", survey->csv->path, name, title);
    return true;
}

static bool holds_time(const PmSurvey *survey, const PmRequest *request, const char *title,
                       const PmMeasureColumn *measure)
{
    const PmSurveyColumn *column = &survey->columns[measure->column];
    const char *name = measure->name == column->name ? column->meaning : measure->name;
    PmQuantity quantity = pm_measure_of(name).quantity;
    if (quantity != PM_QUANTITY_UNKNOWN && quantity != PM_QUANTITY_RATIO)
        return quantity == PM_QUANTITY_TIME;
    return !survey->csv->header || pm_timing_is_hyperfine(survey->csv) || column->has_durations ||
           pm_has_word(name, "time") ||
           pm_time_unit(name) + pm_seconds_in_unit(survey->unit) + request->time_unit + unit_in_title(title) >
               0;
}

bool pm_timing_choose_measure(const PmSurvey *survey, const PmRequest *request, const PmCountColumns *count,
                              const char *title, PmMeasureColumn *measure, GError **error)
{
    const char *typed = request->metric;
    int column = typed ? pm_survey_find(survey, typed) : -1;
    if (typed && column < 0 && g_ascii_strcasecmp(typed, "time") != 0)
        return pm_survey_refuse_name(survey, "--metric", typed, error);
    /* As export writes it. */
    if (!typed && survey->width > 2 && pm_count_uses(count, 0) && pm_survey_find(survey, "cores") == 0 &&
        pm_survey_find(survey, "time") == 1 && pm_survey_find(survey, "file") >= 0)
        column = 1;
    if (column < 0 && (column = choose_column(survey, count, error)) < 0)
        return false;
    *measure = (PmMeasureColumn){column, survey->columns[column].name, PM_METRIC_COUNTER, 0};
    if (pm_count_uses(count, column))
        return pm_fail_usage(error, "%s: '%s' cannot be both the count and the time; change --by or --metric",
                             survey->csv->path, measure->name);
    if (pm_measures_speed(pm_measure_of(survey->unit).quantity) && !strchr(measure->name, '/'))
        measure->name = pm_phrase("%s (%s)", measure->name, survey->unit);
    if (!holds_time(survey, request, title, measure)) {
        measure->name = measure->name == survey->columns[column].name
                            ? pm_intern(survey->columns[column].meaning)
                            : measure->name;
        return true;
    }
    measure->kind = PM_METRIC_WALL_TIME;
    return find_unit(survey, request, title, measure, error);
}
