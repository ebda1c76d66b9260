#include "loaders/tables/measure_column.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/tables/measure_unit.h"
#include "loaders/tables/tidy.h"
#include "loaders/tables/titles.h"

/* Columns that agree this closely give the same speedups, but for their rounding. */
#define SAME 0.02

/* Slopes against the count: past the first a column clearly rises or falls, and within the second of 1 it was
 * worked out from the count. */
#define CLEAR_SLOPE 0.15
#define EXACT_SLOPE 1e-3

/* Times that agree this closely were set as a limit. */
#define LIMIT 0.01

/* The greatest over the least, among the repeats in a row; and the same where no header suggests repeats. */
#define CLOSE_REPEATS 1.5
#define UNNAMED_REPEATS 1.15

#define STATISTIC_WORDS "median|max|maximum|min|minimum"
#define OVERHEAD_WORDS "mpi|io|comm|communication|wait|setup|init|startup|halo|exchange|output|barrier"
#define PHASE_WORDS \
    OVERHEAD_WORDS "|solve|solver|compute|comp|computation|calc|run|assembly|read|write|finalize|other|" \
                   "force|neigh|pair"

typedef struct {
    const PmSurvey *survey;
    const PmCountColumns *count;
} Table;

static int column_at(const GArray *columns, size_t index)
{
    return g_array_index(columns, int, index);
}

static const char *name_at(Table table, const GArray *columns, size_t index)
{
    return table.survey->columns[column_at(columns, index)].meaning;
}

/* The numeric columns with the highest score, and none with a score of 0. */
static GArray *best_columns(Table table, int (*score)(const PmSurveyColumn *column))
{
    GArray *columns = g_array_new(false, false, sizeof(int));
    int best = 1;
    for (int i = 0; i < table.survey->width; i++) {
        const PmSurveyColumn *column = &table.survey->columns[i];
        int own =
            column->numeric && !pm_count_uses(table.count, i) && !g_str_has_prefix(column->name, PM_SPREAD_OF)
                ? score(column)
                : 0;
        if (own > best)
            g_array_set_size(columns, 0);
        if (own >= best)
            g_array_append_val(columns, i);
        best = MAX(best, own);
    }
    return columns;
}

static int score_as_hinted(const PmSurveyColumn *column)
{
    return column->source->hint == PM_HINT_MEASURE;
}

/* Of two times, one that is the same in every row is a limit. */
static int score_as_time(const PmSurveyColumn *column)
{
    if (column->kind == PM_KEY_MOMENT)
        return 0;
    if (pm_measure_of(column->meaning).quantity != PM_QUANTITY_TIME)
        return column->has_durations && column->kind == PM_KEY_OTHER && column->varies ? PM_PART_OF_TIME : 0;
    PmTimeRank rank = pm_time_rank(column->meaning);
    return (int)rank + (rank > PM_PART_OF_TIME && column->varies ? PM_RUN_TIME : 0);
}

static int score_as_speed(const PmSurveyColumn *column)
{
    PmMeasure measure = pm_measure_of(column->meaning);
    if (!pm_measures_speed(measure.quantity))
        return 0;
    return 1 + 4 * column->varies + 2 * !pm_basis_is_per_worker(measure.basis) +
           !pm_has_word(column->meaning, "min|max");
}

static int score_as_unknown(const PmSurveyColumn *column)
{
    bool is_result = column->kind == PM_KEY_RESULT;
    bool has_direction = is_result && pm_measure_of(column->meaning).direction != PM_NO_DIRECTION;
    /* Headings such as "tile=16" and "small grid" name the setting of their column. */
    bool has_setting = !column->is_whole && (column->kind == PM_KEY_VARIANT || column->kind == PM_KEY_SIZE ||
                                             column->kind == PM_KEY_REPEAT);
    if (column->kind == PM_KEY_OTHER || has_setting)
        return column->varies ? 4 : 2;
    return has_direction && column->varies ? 3 : 0;
}

static int score_as_any(const PmSurveyColumn *column)
{
    return column->kind == PM_KEY_OTHER || column->kind == PM_KEY_RESULT || !column->is_whole;
}

static bool agree_in_rows(Table table, const GArray *columns, double factor)
{
    g_autofree double *spreads = g_new(double, table.survey->rows);
    for (size_t row = 0; row < table.survey->rows; row++) {
        double least = INFINITY, most = 0;
        for (size_t i = 0; i < columns->len; i++) {
            least = fmin(least, pm_survey_number(table.survey, column_at(columns, i), row));
            most = fmax(most, pm_survey_number(table.survey, column_at(columns, i), row));
        }
        spreads[row] = least > 0 ? most / least : 1;
    }
    return gsl_stats_median(spreads, 1, table.survey->rows) <= factor;
}

/* The name without its one number, or NULL. */
static const char *stem_of(const char *name, guint64 *number)
{
    size_t start = strcspn(name, G_CSET_DIGITS);
    const char *end = name + start + strspn(name + start, G_CSET_DIGITS);
    *number = g_ascii_strtoull(name + start, NULL, 10);
    return name[start] && !strpbrk(end, G_CSET_DIGITS) ? pm_phrase("%.*s %s", (int)start, name, end) : NULL;
}

/* Columns that are numbered from 0 or 1 without a gap, as run1, run2 and run3 are, in any order. */
static void find_repeats(Table table, GArray *columns)
{
    const PmSurvey *survey = table.survey;
    g_autofree const char **stems = g_new0(const char *, survey->width + 1);
    g_autofree guint64 *numbers = g_new0(guint64, survey->width + 1);
    for (int i = 0; i < survey->width; i++)
        stems[i] = stem_of(survey->columns[i].name, &numbers[i]);
    for (int first = 0; survey->grid->has_header && first < survey->width; first++) {
        const char *stem = stems[first];
        guint64 least = G_MAXUINT64, most = 0, count = 0;
        for (int i = first; stem && i < survey->width; i++) {
            if (stems[i] != stem)
                continue;
            stems[i] = NULL;
            least = MIN(least, numbers[i]);
            most = MAX(most, numbers[i]);
            count++;
            if (pm_survey_is_numeric(survey, i) && !pm_count_uses(table.count, i))
                g_array_append_val(columns, i);
        }
        if (!stem || least > 1 || most - least + 1 != count) {
            g_array_set_size(columns, 0);
            continue;
        }
        g_auto(GStrv) words = pm_split_words(stem);
        bool may_be = !words[0] || pm_has_word(stem, "t|r|test|exp") || pm_time_rank(stem) != PM_NO_TIME ||
                      pm_measures_speed(pm_measure_of(stem).quantity);
        if (columns->len > 1 &&
            (pm_has_word(stem, PM_REPEAT_WORDS) || (may_be && agree_in_rows(table, columns, CLOSE_REPEATS))))
            return;
        g_array_set_size(columns, 0);
    }
}

static size_t count_with_word(Table table, const GArray *columns, const char *words)
{
    size_t count = 0;
    for (size_t i = 0; i < columns->len; i++)
        count += pm_has_word(name_at(table, columns, i), words);
    return count;
}

/* As ns/day and hours/ns do, or a time in two units. */
static bool say_the_same(Table table, int a, int b)
{
    return pm_survey_follows(table.survey, a, b, 1, SAME) || pm_survey_follows(table.survey, a, b, -1, SAME);
}

static bool have_one_unit(Table table, const GArray *columns)
{
    PmMeasure first = pm_measure_of(name_at(table, columns, 0));
    for (size_t i = 1; i < columns->len; i++) {
        PmMeasure other = pm_measure_of(name_at(table, columns, i));
        if (other.quantity != first.quantity || other.unit != first.unit ||
            pm_time_unit(name_at(table, columns, i)) != pm_time_unit(name_at(table, columns, 0)))
            return false;
    }
    return true;
}

static bool keep_one(GArray *columns, size_t index)
{
    g_array_index(columns, int, 0) = column_at(columns, index);
    g_array_set_size(columns, 1);
    return true;
}

/* Keeps only the column that the others add up to, whatever it is called. False if there is none. */
static bool keep_total(Table table, GArray *columns)
{
    for (size_t total = 0; columns->len > 2 && total < MIN(columns->len, 100); total++) {
        bool adds_up = true;
        for (size_t row = 0; adds_up && row < table.survey->rows; row++) {
            double whole = pm_survey_number(table.survey, column_at(columns, total), row), sum = -whole;
            for (size_t i = 0; i < columns->len; i++)
                sum += pm_survey_number(table.survey, column_at(columns, i), row);
            adds_up = fabs(sum - whole) <= SAME * whole;
        }
        if (adds_up)
            return keep_one(columns, total);
    }
    return false;
}

/* Several columns name the same kind of measure. False if that leaves open what they are. */
static bool settle_named(Table table, GArray *columns, PmMeasureShape *shape)
{
    static const char *const statistics[] = {"mean|avg|average", "median", "max|maximum"};
    for (size_t s = 0; s < G_N_ELEMENTS(statistics) && count_with_word(table, columns, STATISTIC_WORDS); s++)
        for (size_t i = 0; count_with_word(table, columns, statistics[s]) == 1 && i < columns->len; i++)
            if (pm_has_word(name_at(table, columns, i), statistics[s]))
                return keep_one(columns, i);
    bool is_twin = name_at(table, columns, 0) == name_at(table, columns, columns->len - 1), all_same = true;
    for (size_t i = 1; i < columns->len; i++)
        all_same &= say_the_same(table, column_at(columns, 0), column_at(columns, i));
    bool has_one_unit = have_one_unit(table, columns);
    if (columns->len == 1 || is_twin ||
        (all_same && (!has_one_unit || agree_in_rows(table, columns, 1 + SAME))))
        return keep_one(columns, 0);
    bool are_phases = pm_time_rank(name_at(table, columns, 0)) == PM_PART_OF_TIME &&
                      count_with_word(table, columns, OVERHEAD_WORDS) &&
                      2 * count_with_word(table, columns, PHASE_WORDS) > columns->len;
    *shape = are_phases ? PM_COLUMN_A_PHASE : PM_COLUMN_A_VARIANT;
    return has_one_unit;
}

/* The author's own speedup, or a share for each worker, shows that a column is the rate of the whole run. */
static bool is_shown_to_be_rate(Table table, int column)
{
    const PmSurvey *survey = table.survey;
    const char *name = survey->columns[column].name;
    double slope = pm_survey_slope(survey, table.count, column);
    for (int i = 0; slope > CLEAR_SLOPE && fabs(slope - 1) > EXACT_SLOPE && i < survey->width; i++) {
        const char *other = survey->columns[i].name;
        bool is_share = i != column && g_str_has_prefix(other, name) &&
                        (strchr(other, '/') || pm_has_word(other, "per")) &&
                        fabs(pm_survey_slope(survey, table.count, i) - (slope - 1)) < SAME;
        if (is_share || (pm_has_word(other, "speedup") && pm_survey_follows(survey, column, i, 1, SAME)))
            return true;
    }
    return false;
}

/* A speedup or an efficiency starts at 1 or 100, and an ideal follows the count exactly. */
static bool looks_derived(Table table, int column)
{
    double slope = pm_survey_slope(table.survey, table.count, column), least = INFINITY, first = NAN;
    for (size_t row = 0; row < table.survey->rows; row++) {
        double count = pm_survey_count(table.survey, table.count, row);
        first = count < least ? pm_survey_number(table.survey, column, row) : first;
        least = fmin(least, count);
    }
    return fabs(fabs(slope) - 1) < EXACT_SLOPE || first == 1 || (first == 100 && slope > -0.5) ||
           first == least;
}

/* Whole numbers are results too where they lie close to those of another column. */
static bool looks_like_setting(Table table, int column)
{
    const PmSurvey *survey = table.survey;
    g_autoptr(GArray) pair = g_array_new(false, false, sizeof(int));
    for (int i = 0; survey->columns[column].is_whole && i < MIN(survey->width, 100); i++) {
        g_array_append_vals(g_array_set_size(pair, 0), (int[]){column, i}, 2);
        if (!survey->columns[i].is_whole && agree_in_rows(table, pair, CLOSE_REPEATS))
            return false;
    }
    return survey->columns[column].is_whole;
}

static bool does_not_fall(Table table, int column)
{
    return !(pm_survey_slope(table.survey, table.count, column) < -CLEAR_SLOPE);
}

/* Removes the columns that the test picks, unless that is all of them. */
static void weed(Table table, GArray *columns, bool (*picks)(Table table, int column))
{
    g_autoptr(GArray) rest = g_array_new(false, false, sizeof(int));
    for (size_t i = 0; i < columns->len; i++)
        if (!picks(table, column_at(columns, i)))
            g_array_append_vals(rest, &g_array_index(columns, int, i), 1);
    if (rest->len)
        g_array_append_vals(g_array_set_size(columns, 0), rest->data, rest->len);
}

/* Their names share a word, as "small grid" and "large grid" do, or are all numbers. */
static bool are_siblings(Table table, const GArray *columns)
{
    g_auto(GStrv) words = pm_split_words(name_at(table, columns, 0));
    for (char **word = words; table.survey->grid->has_header && *word; word++)
        if (count_with_word(table, columns, *word) == columns->len)
            return true;
    double number;
    bool are_numbers = table.survey->grid->has_header;
    for (size_t i = 0; i < columns->len; i++)
        are_numbers &= pm_text_to_number(name_at(table, columns, i), &number);
    return are_numbers;
}

/* Repeats lie close together, and unlike variants or a minimum and a maximum they keep no order. */
static bool are_unnamed_repeats(Table table, const GArray *columns)
{
    const PmSurvey *survey = table.survey;
    if (survey->grid->has_header || columns->len < 3 || !agree_in_rows(table, columns, UNNAMED_REPEATS))
        return false;
    for (size_t i = 0; i + 1 < columns->len; i++) {
        bool is_above = false, is_below = false;
        for (size_t row = 0; row < survey->rows; row++) {
            double own = pm_survey_number(survey, column_at(columns, i), row),
                   next = pm_survey_number(survey, column_at(columns, i + 1), row);
            is_above |= own > next;
            is_below |= own < next;
        }
        if (is_above && is_below)
            return true;
    }
    return false;
}

/* No name says what they are, so their values must. */
static bool settle_unknown(Table table, PmMeasureChoice *choice)
{
    GArray *columns = choice->columns;
    for (size_t i = 0; i < columns->len && i < 100; i++)
        if ((choice->is_rate = is_shown_to_be_rate(table, column_at(columns, i))))
            return keep_one(columns, i);
    /* The title says what they all are. */
    bool is_stated = pm_unit_around(table.survey->grid) != 0 ||
                     pm_grid_subject(table.survey->grid, NULL) == PM_ABOUT_SPEED;
    if (columns->len > 1 && !are_siblings(table, columns)) {
        weed(table, columns, looks_derived);
        if (!is_stated)
            weed(table, columns, does_not_fall);
        weed(table, columns, looks_like_setting);
        for (size_t i = columns->len; i-- > 1 && does_not_fall(table, column_at(columns, 0));)
            if (say_the_same(table, column_at(columns, 0), column_at(columns, i)))
                g_array_remove_index(columns, (unsigned)i);
    }
    choice->shape = are_unnamed_repeats(table, columns) ? PM_COLUMN_A_REPEAT
                    : columns->len > 1                  ? PM_COLUMN_A_VARIANT
                                                        : PM_ONE_COLUMN;
    if (columns->len > 1 && count_with_word(table, columns, OVERHEAD_WORDS) &&
        2 * count_with_word(table, columns, PHASE_WORDS) > columns->len)
        choice->shape = PM_COLUMN_A_PHASE;
    return columns->len == 1 ||
           (columns->len && (is_stated || choice->shape == PM_COLUMN_A_PHASE ||
                             are_siblings(table, columns) || !does_not_fall(table, column_at(columns, 0))));
}

static void take(PmMeasureChoice *choice, const GArray *columns)
{
    g_array_append_vals(g_array_set_size(choice->columns, 0), columns->data, columns->len);
}

/* Where each run was stopped at the same time, the amount that it got done is a rate. A size would follow the
 * count or its root exactly. */
static bool take_work_in_limit(Table table, const GArray *unknown, PmMeasureChoice *choice)
{
    const PmSurvey *survey = table.survey;
    if (choice->columns->len != 1 || survey->rows < 3 ||
        pm_numbers_vary(survey->columns[column_at(choice->columns, 0)].numbers, survey->rows, LIMIT))
        return false;
    for (size_t i = 0; i < unknown->len; i++) {
        int column = column_at(unknown, i);
        bool is_work = pm_survey_slope(survey, table.count, column) > CLEAR_SLOPE;
        for (int axes = 1; is_work && axes <= 3; axes++)
            is_work = !pm_survey_follows(survey, column, table.count->factors[0], 1.0 / axes, SAME);
        if (is_work) {
            take(choice, unknown);
            choice->is_rate = true;
            return keep_one(choice->columns, i);
        }
    }
    return false;
}

static bool choose(Table table, PmMeasureChoice *choice, PmQuestion *question, GError **error)
{
    g_autoptr(GArray) hinted = best_columns(table, score_as_hinted),
                      times = best_columns(table, score_as_time);
    g_autoptr(GArray) speeds = best_columns(table, score_as_speed),
                      unknown = best_columns(table, score_as_unknown);
    if (hinted->len) {
        take(choice, hinted);
        return keep_one(choice->columns, 0);
    }
    const char *time = times->len ? name_at(table, times, 0) : "";
    bool is_part = pm_time_rank(time) <= PM_PART_OF_TIME;
    find_repeats(table, choice->columns);
    if (choice->columns->len && (is_part || pm_has_word(time, "mean|avg|average"))) {
        choice->shape = PM_COLUMN_A_REPEAT;
        return true;
    }
    bool only_parts = is_part && (times->len > 1 || pm_has_word(time, OVERHEAD_WORDS));
    const GArray *best = times->len && !(only_parts && speeds->len) ? times : speeds->len ? speeds : unknown;
    take(choice, best);
    if (best == times && !speeds->len && take_work_in_limit(table, unknown, choice))
        return true;
    if (best != speeds && keep_total(table, choice->columns))
        return true;
    if (best == unknown ? settle_unknown(table, choice)
                        : settle_named(table, choice->columns, &choice->shape))
        return true;
    g_autoptr(GArray) any = best_columns(table, score_as_any);
    return pm_survey_ask(table.survey,
                         best == speeds  ? "the rate"
                         : best == times ? "the time"
                                         : "the measure",
                         "--metric", choice->columns->len ? choice->columns : any, question, error);
}

bool pm_choose_measure(const PmSurvey *survey, const PmRequest *request, const PmCountColumns *count,
                       PmMeasureChoice *choice, PmQuestion *question, GError **error)
{
    const char *typed = request->metric;
    int column = typed ? pm_survey_find(survey, typed) : -1;
    if (typed && column < 0 && g_ascii_strcasecmp(typed, "time") != 0)
        return pm_survey_refuse_name(survey, "--metric", typed, error);
    if (!typed && pm_count_uses(count, 0) && pm_survey_is_exported(survey) && pm_survey_is_numeric(survey, 1))
        column = 1;
    if (column < 0)
        return choose((Table){survey, count}, choice, question, error);
    g_array_append_val(choice->columns, column);
    return !pm_count_uses(count, column) ||
           pm_fail_usage(error, "%s: '%s' cannot be both the count and the time; change --by or --metric",
                         survey->grid->path, survey->columns[column].name);
}

/* In every row it is less than the whole, as no statistic of the whole is for long. */
static bool may_be_phase(const PmSurvey *survey, int column, int total)
{
    const PmSurveyColumn *own = &survey->columns[column];
    PmQuantity quantity = pm_measure_of(own->meaning).quantity;
    double unit = pm_time_unit(own->meaning), whole_unit = pm_time_unit(survey->columns[total].meaning);
    if (column == total || !pm_survey_is_numeric(survey, column) || !survey->grid->has_header ||
        !(quantity == PM_QUANTITY_TIME ||
          (quantity == PM_QUANTITY_UNKNOWN &&
           (own->kind == PM_KEY_OTHER ||
            (!own->is_whole && own->kind != PM_KEY_REPEAT && pm_has_word(own->name, PHASE_WORDS))))) ||
        pm_has_word(own->name, STATISTIC_WORDS "|mean|avg|user|sys|system|cpu") ||
        (unit != 0 && unit != (whole_unit != 0 ? whole_unit : 1)) ||
        (!own->varies && own->is_whole && !pm_has_word(own->name, PHASE_WORDS)))
        return false;
    for (size_t row = 0; row < survey->rows; row++)
        if (own->numbers[row] > pm_survey_number(survey, total, row) || own->numbers[row] < 0)
            return false;
    return true;
}

GArray *pm_phases_of(const PmSurvey *survey, const PmCountColumns *count, int total)
{
    g_autoptr(GArray) phases = g_array_new(false, false, sizeof(int));
    bool any_named = false;
    for (int i = 0; i < survey->width; i++) {
        if (pm_count_uses(count, i) || !may_be_phase(survey, i, total))
            continue;
        g_array_append_val(phases, i);
        any_named |= pm_has_word(survey->columns[i].name, PHASE_WORDS) ||
                     pm_time_rank(survey->columns[i].name) != PM_NO_TIME;
    }
    /* Columns of unknown names must add up closely, or they could be anything. */
    for (size_t row = 0; row < survey->rows && phases->len; row++) {
        double sum = 0, whole = pm_survey_number(survey, total, row);
        for (size_t i = 0; i < phases->len; i++)
            sum += fmax(pm_survey_number(survey, column_at(phases, i), row), 0);
        if (sum > (1 + SAME) * whole || (!any_named && (sum < 0.7 * whole || phases->len < 2)))
            return NULL;
    }
    return phases->len ? g_steal_pointer(&phases) : NULL;
}
