#include "loaders/tables/table_runs.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/tables/count_column.h"
#include "loaders/tables/measure_column.h"
#include "loaders/tables/reshape.h"
#include "loaders/tables/tidy.h"

enum {
    MOST_OFFERS = 8,
    MOST_COLUMNS_TOLD = 16,
};

/* Slopes against the count: beyond the first a measure clearly rises, and within it, it stays level. */
#define RISING 0.1
#define LEVEL 0.25

PmTableRuns *pm_table_runs_new(PmGrid *grid, const PmRequest *request)
{
    PmTableRuns *runs = g_new(PmTableRuns, 1);
    *runs = (PmTableRuns){.grid = grid, .request = request, .question.answers = g_ptr_array_new()};
    return runs;
}

void pm_table_runs_free(PmTableRuns *runs)
{
    pm_skips_clear(&runs->skips);
    g_clear_pointer(&runs->survey, pm_survey_free);
    g_clear_pointer(&runs->phases, g_array_unref);
    g_ptr_array_unref(runs->question.answers);
    g_free(runs);
}

static bool survey_and_count(PmTableRuns *runs, const PmRequest *request, GError **error)
{
    g_clear_pointer(&runs->survey, pm_survey_free);
    runs->survey = pm_survey_new(runs->grid);
    return pm_choose_count(runs->survey, request, &runs->count, &runs->question, error);
}

static const char *label_of_column(const PmGrid *grid, const PmSurveyColumn *column)
{
    return grid->has_header ? column->name : pm_phrase("column %s", column->name);
}

/* Phases get a column `phase` too, whose rows are joined again once they are read. */
static bool melt_measure(PmTableRuns *runs, const PmMeasureChoice *choice, int *column, GError **error)
{
    static const char *const keys[] = {
        [PM_COLUMN_A_REPEAT] = "run", [PM_COLUMN_A_VARIANT] = "variant", [PM_COLUMN_A_PHASE] = "phase"};
    g_autoptr(GPtrArray) columns = g_ptr_array_new(), labels = g_ptr_array_new();
    for (size_t i = 0; i < choice->columns->len; i++) {
        const PmSurveyColumn *chosen = &runs->survey->columns[g_array_index(choice->columns, int, i)];
        g_ptr_array_add(columns, chosen->source);
        g_ptr_array_add(labels,
                        (void *)(choice->shape == PM_COLUMN_A_REPEAT ? pm_phrase("%zu", i + 1)
                                                                     : label_of_column(runs->grid, chosen)));
    }
    PmMeasureColumn first;
    if (!pm_describe_measure(runs->survey, runs->request, *column, &first, error))
        return false;
    PmMeasure named = pm_measure_of(first.name);
    bool is_time = first.kind != PM_METRIC_COUNTER || choice->shape == PM_COLUMN_A_PHASE;
    const char *name = is_time                              ? "time"
                       : !pm_measures_speed(named.quantity) ? "value"
                       : *named.unit                        ? named.unit
                       : named.quantity == PM_QUANTITY_RATE ? "rate"
                                                            : first.name;
    PmRequest counted = *runs->request;
    counted.count_column = runs->count_name;
    PmGridColumn *values = pm_grid_melt(runs->grid, columns, labels, keys[choice->shape], name, error);
    if (!values)
        return false;
    values->seconds_a_unit = is_time ? first.seconds_a_unit : 0;
    *column = (int)runs->grid->columns->len - 1;
    return survey_and_count(runs, &counted, error);
}

/* Beside a time that stays level, whole numbers that grow as the count does, or as its root, are a size. */
static void name_sizes(PmTableRuns *runs)
{
    PmSurvey *survey = runs->survey;
    if (runs->grid->has_header ||
        !(fabs(pm_survey_slope(survey, &runs->count, runs->measure.column)) < LEVEL))
        return;
    for (int i = 0; i < survey->width; i++)
        for (int axes = 1; axes <= 3 && survey->columns[i].is_whole && !pm_count_uses(&runs->count, i);
             axes++)
            if (i != runs->measure.column &&
                pm_survey_follows(survey, i, runs->count.factors[0], 1.0 / axes, 0.05))
                survey->columns[i].source->name = pm_phrase("size %s", survey->columns[i].name);
}

static bool check_name_is_unique(const PmTableRuns *runs, int chosen, GError **error)
{
    const PmSurveyColumn *columns = runs->survey->columns;
    for (int i = 0; i < runs->survey->width; i++)
        if (i != chosen && columns[i].name == columns[chosen].name)
            return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one",
                           runs->grid->path, runs->grid->line, columns[i].name);
    return true;
}

static bool name_count(PmTableRuns *runs, GError **error)
{
    for (size_t i = 0; i < runs->count.n_factors; i++) {
        const char *name = runs->survey->columns[runs->count.factors[i]].name;
        runs->count_name = i ? pm_phrase("%s*%s", runs->count_name, name) : name;
        runs->has_several_counts |= runs->survey->columns[runs->count.factors[i]].varies;
        if (!check_name_is_unique(runs, runs->count.factors[i], error))
            return false;
    }
    return true;
}

bool pm_table_runs_understand(PmTableRuns *runs, GError **error)
{
    const PmRequest *request = runs->request;
    pm_grid_tidy(runs->grid, request->decimal_mark, &runs->skips);
    if (!runs->grid->rows->len || !runs->grid->columns->len)
        return pm_fail(error, "%s: has no rows with a count and a time; is the file cut off?",
                       runs->grid->path);
    if (!pm_grid_reshape(runs->grid, request, error) || !survey_and_count(runs, request, error) ||
        !name_count(runs, error))
        return false;
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    PmMeasureChoice choice = {.columns = columns};
    if (!pm_choose_measure(runs->survey, request, &runs->count, &choice, &runs->question, error))
        return false;
    int column = g_array_index(columns, int, 0);
    if (!check_name_is_unique(runs, column, error) ||
        (choice.shape != PM_ONE_COLUMN && !melt_measure(runs, &choice, &column, error)) ||
        !pm_describe_measure(runs->survey, request, column, &runs->measure, error))
        return false;
    if (choice.is_rate)
        runs->measure =
            (PmMeasureColumn){column, pm_phrase("%s, a rate", runs->measure.name), PM_METRIC_COUNTER, 0};
    if (runs->measure.kind != PM_METRIC_COUNTER && choice.shape == PM_ONE_COLUMN)
        runs->phases = pm_phases_of(runs->survey, &runs->count, column);
    name_sizes(runs);
    return true;
}

static const char *told_kind(const PmSurvey *survey, int i)
{
    const PmSurveyColumn *column = &survey->columns[i];
    if (!pm_survey_is_numeric(survey, i))
        return "text";
    if (pm_key_counts_workers(column->kind))
        return "a count";
    if (pm_names_a_measure(column->meaning))
        return pm_time_rank(column->meaning) == PM_NO_TIME ? "a rate" : "a time";
    return !column->varies ? "constant" : column->is_whole ? "whole numbers" : "numbers";
}

/* False if these options do not settle it; `next` then has what would be asked about the measure. */
static bool offer(const PmSurvey *survey, PmRequest request, const char *meaning, const char *options,
                  PmQuestion *next)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    PmCountColumns count;
    PmMeasureChoice choice = {.columns = columns};
    PmMeasureColumn measure;
    if (!pm_choose_count(survey, &request, &count, next, NULL)) {
        g_ptr_array_set_size(next->answers, 0);
        return false;
    }
    if (!pm_choose_measure(survey, &request, &count, &choice, next, NULL))
        return false;
    int column = g_array_index(columns, int, 0);
    bool needs_direction = pm_describe_measure(survey, &request, column, &measure, NULL) &&
                           measure.kind == PM_METRIC_COUNTER && !choice.is_rate &&
                           !pm_measure_of(measure.name).direction &&
                           (pm_measure_of(measure.name).quantity == PM_QUANTITY_RATIO ||
                            pm_survey_slope(survey, &count, column) > RISING);
    pm_offer(needs_direction ? pm_phrase("%s, a rate", meaning) : meaning,
             needs_direction ? pm_phrase("%s --higher-is-better", options) : options);
    return true;
}

/* With these options, and those that would be asked for next. */
static void offer_in_full(const PmSurvey *survey, PmRequest request, const char *meaning, const char *options,
                          size_t *left)
{
    g_autoptr(GPtrArray) answers = g_ptr_array_new(), unused = g_ptr_array_new();
    PmQuestion next = {.answers = answers};
    if (*left && offer(survey, request, meaning, options, &next))
        --*left;
    for (size_t i = 0; *left && !request.metric && i < answers->len; i++) {
        PmRequest settled = request;
        settled.metric = answers->pdata[i];
        *left -= offer(survey, settled, pm_phrase("%s, and %s is %s", meaning, next.what, settled.metric),
                       pm_phrase("%s --metric %s", options, pm_quoted(settled.metric)),
                       &(PmQuestion){.answers = unused});
    }
}

void pm_table_runs_offer(const PmTableRuns *runs)
{
    const PmQuestion *question = &runs->question;
    const PmSurvey *survey = runs->survey;
    if (!question->what)
        return;
    g_autoptr(GPtrArray) told = g_ptr_array_new();
    for (int i = 0; i < survey->width; i++)
        g_ptr_array_add(told, (void *)pm_phrase("%s (%s)", survey->columns[i].name, told_kind(survey, i)));
    g_autofree char *list = pm_join_some(told, MOST_COLUMNS_TOLD);
    pm_warn("%s:%zu: the columns were read as %s", runs->grid->path, runs->grid->line, list);
    bool of_count = strcmp(question->option, "--by") == 0;
    size_t left = MOST_OFFERS;
    bool any_varies = false;
    for (size_t i = 0; i < question->answers->len; i++) {
        int column = pm_survey_find(survey, question->answers->pdata[i]);
        any_varies |= column >= 0 && survey->columns[column].varies;
    }
    for (size_t i = 0; i < question->answers->len; i++) {
        const char *answer = question->answers->pdata[i];
        int column = pm_survey_find(survey, answer);
        /* One count makes no curve, unless other files hold the rest. */
        if (of_count && any_varies && column >= 0 && !survey->columns[column].varies)
            continue;
        PmRequest settled = *runs->request;
        *(of_count ? &settled.count_column : &settled.metric) = answer;
        offer_in_full(
            survey, settled,
            pm_phrase("if %s is %s%s", question->what, runs->grid->has_header ? "" : "column ", answer),
            pm_phrase("%s %s", question->option, pm_quoted(answer)), &left);
    }
    if (of_count && survey->rows < 3 && !any_varies)
        pm_offer("if the count is the number that varies in the files' names", "--by name");
}
