#include "loaders/formats/csv/matrix_columns.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

/* Units that are no time, wherever they close a name. */
#define OTHER_UNITS \
    "kb|mb|gb|tb|kib|mib|gib|tib|kbytes|mbytes|gbytes|megabytes|gigabytes|mbps|gbps|mflop|gflop|mflops|" \
    "gflops|" \
    "tflops|hz|khz|mhz|ghz|joules|kj|kwh|watts|pct|percent"

/* These are units only in brackets, as a routine may be called read_bytes. */
#define BRACKETED_UNITS \
    "b|byte|bytes|j|w|flop|flops|ops|cycles|ticks|jiffies|samples|count|counts|calls|instructions|ps|fs|%|#"

/* What brackets hold in the names of routines and of statistics. */
#define NO_UNITS \
    "max|min|avg|mean|median|sum|total|self|excl|incl|exclusive|inclusive|wall|cpu|gpu|host|device|mpi|omp|" \
    "void|int|long|float|double|bool|char|inlined"

/* What is counted or numbered, and so comes in whole numbers. */
#define COUNTED \
    "cells|zones|elements|elems|particles|atoms|points|nodes|vertices|edges|faces|rows|cols|columns|nnz|" \
    "dofs|" \
    "unknowns|blocks|patches|boxes|tiles|items|tasks|neighbors|neighbours|iterations|iters|steps|calls|" \
    "visits|" \
    "messages|msgs|bytes|flops|ops|cycles|instructions|misses|faults|samples|threads|cores|ranks|procs|" \
    "count|" \
    "size|id|pid|tid|node|core|socket|numa|zellen"
#define MEASURED "memory|mem|rss|maxrss|hwm|vmhwm|ipc|cpi|bandwidth|throughput|efficiency|speedup|temperature"
#define FILLERS \
    "n|num|no|nr|nb|number|of|total|local|owned|ghost|sent|received|recv|max|peak|used|usage|anzahl"

/* Whole numbers of this many times the other columns' sum are no seconds: under a name that ends in something
 * counted, and under any name. The latter must be as large themselves, since a time may be typed as 11. */
#define LARGE_FOR_A_COUNT 10
#define LARGE_FOR_ANY 1000

/* cudaOccupancyMaxActiveBlocksPerMultiprocessor is a routine. */
#define MOST_WORDS_IN_RATE 4

/* What a column's name and first cells show. */
typedef struct {
    const char *bracket; /* interned: what the brackets that close the name hold; NULL without them */
    double sum;
    bool has_numbers, has_fractions, has_durations, has_text;
} Evidence;

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    PmMatrixColumns *columns;
    size_t count;
    Evidence *evidence;
} Survey;

static void clear_column(void *column)
{
    g_free(((PmMatrixColumn *)column)->name);
}

void pm_matrix_columns_free(PmMatrixColumns *columns)
{
    g_array_unref(columns->list);
    g_clear_pointer(&columns->sample, pm_timer_sample_free);
    g_free(columns);
}

/* The header has taken only the units of time from a row of units, which is still the current row. */
static char *name_with_unit(const PmCsvReader *csv, int position)
{
    const char *name = csv->header->pdata[position];
    g_autofree char *unit = g_strdup(csv->layout.has_units ? pm_csv_cell(csv, position) : "");
    g_strstrip(g_strdelimit(unit, "()[]-", ' '));
    return *name && *unit && pm_seconds_in_bracketed_unit(unit) == 0 ? g_strdup_printf("%s (%s)", name, unit)
                                                                     : g_strdup(name);
}

static PmMatrixColumns *list_columns(const PmCsvReader *csv)
{
    PmMatrixColumns *columns = g_new0(PmMatrixColumns, 1);
    columns->list = g_array_new(false, false, sizeof(PmMatrixColumn));
    g_array_set_clear_func(columns->list, clear_column);
    int rank = pm_csv_column(csv, "rank"), thread = pm_csv_column(csv, "thread");
    for (int i = 0; i < (int)csv->header->len; i++)
        if (i != rank && i != thread && !(i < rank && pm_matrix_is_margin(csv->header->pdata[i])))
            g_array_append_vals(columns->list,
                                &(PmMatrixColumn){.position = i, .name = name_with_unit(csv, i)}, 1);
    columns->sample = pm_timer_sample_new(columns->list->len);
    return columns;
}

static void sample_cell(const Survey *survey, size_t index, const PmCsvRecord *row, double *value)
{
    const PmMatrixColumn *column = pm_matrix_column(survey->columns, index);
    Evidence *evidence = &survey->evidence[index];
    const char *cell = pm_csv_record_cell(row, (size_t)column->position);
    char mark = survey->request->decimal_mark;
    if (!mark)
        mark = pm_csv_mark(survey->csv, column->position);
    double number;
    if (!*cell)
        return;
    if (pm_cell_seconds(cell, mark, column->seconds_a_unit != 0 ? column->seconds_a_unit : 1, &number) ==
        PM_CELL_TEXT) {
        evidence->has_text = true;
        return;
    }
    *value = number;
    evidence->sum += number;
    evidence->has_numbers = true;
    evidence->has_fractions |= number != floor(number);
    evidence->has_durations |= pm_cell_number(cell, mark, &number) == PM_CELL_TEXT;
}

/* In the units that are known so far. What is wrong with a row is reported when it is read. */
static void sample_rows(const Survey *survey)
{
    PmTimerSample *sample = survey->columns->sample;
    sample->n_rows = 0;
    for (size_t i = 0; i < survey->count; i++)
        survey->evidence[i].sum = 0;
    int rank = pm_csv_column(survey->csv, "rank"), thread = pm_csv_column(survey->csv, "thread");
    PmCsvRecord *row = pm_csv_record_new();
    for (size_t offset = 0; pm_csv_look_ahead(survey->csv, &offset, row);) {
        if (!g_ascii_isdigit(*pm_csv_record_cell(row, (size_t)rank)) ||
            (thread >= 0 && !g_ascii_isdigit(*pm_csv_record_cell(row, (size_t)thread))))
            continue;
        double *values = pm_timer_sample_add_row(sample);
        if (!values)
            break;
        for (size_t i = 0; i < survey->count; i++)
            sample_cell(survey, i, row, &values[i]);
    }
    pm_csv_record_free(row);
}

/* NULL unless brackets close the name, and something comes before them. */
static const char *closing_bracket(const char *name)
{
    if (!g_str_has_suffix(name, ")") && !g_str_has_suffix(name, "]"))
        return NULL;
    const char *opening = strrchr(name, g_str_has_suffix(name, ")") ? '(' : '[');
    return opening > name ? opening : NULL;
}

static const char *text_in_bracket(const char *name)
{
    const char *opening = closing_bracket(name);
    g_autofree char *text = opening ? g_strstrip(g_strndup(opening + 1, strlen(opening) - 2)) : NULL;
    return text && *text ? pm_intern(text) : NULL;
}

static double loose_unit(const char *name)
{
    g_autofree char *copy = g_strdup(name);
    return pm_cut_unit(copy, true);
}

static bool is_other_unit(const char *unit)
{
    g_autofree char *above = g_strstrip(g_strndup(unit, strcspn(unit, "/")));
    return pm_word_index(above, OTHER_UNITS "|" BRACKETED_UNITS) >= 0 ||
           (strchr(unit, '/') && (pm_word_index(above, COUNTED "|1") >= 0 || pm_seconds_in_unit(above) != 0));
}

static bool may_be_unit(const char *name, const char *bracket)
{
    for (const char *at = bracket; *at; at++)
        if (!g_ascii_isalpha(*at) && *at != '/' && (unsigned char)*at < 0x80)
            return false;
    return closing_bracket(name)[-1] == ' ' && pm_word_index(bracket, NO_UNITS) < 0;
}

/* A word in brackets is a unit if all other columns have a known unit there, or the same word. */
static const char *find_unknown_unit(const Survey *survey)
{
    const char *unknown = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        const char *bracket = survey->evidence[i].bracket;
        if (!*column->name || column->is_property || loose_unit(column->name) != 0)
            continue;
        if (!bracket || !may_be_unit(column->name, bracket) || (unknown && bracket != unknown))
            return NULL;
        unknown = bracket;
    }
    return unknown;
}

/* "cells" and "ncells" */
static bool is_counted(const char *word)
{
    return pm_word_index(word, COUNTED) >= 0 || (*word == 'n' && pm_word_index(word + 1, COUNTED) >= 0) ||
           (g_str_has_prefix(word, "num") && pm_word_index(word + 3, COUNTED) >= 0);
}

typedef enum {
    MAY_BE_TIME,
    ENDS_IN_COUNT, /* halo_cells, but also update_cells */
    IS_COUNT,
    IS_NO_TIME,
} NameKind;

static NameKind kind_of_name(const char *name, const char *bracket)
{
    if (strstr(name, "operator") || strstr(name, "::") || g_str_has_suffix(name, "()"))
        return MAY_BE_TIME;
    if (strchr(name, '%') ||
        (bracket && (closing_bracket(name)[-1] == ' ' || strlen(bracket) > 1) && is_other_unit(bracket)))
        return IS_NO_TIME;
    g_auto(GStrv) words = pm_split_words(name);
    size_t count = g_strv_length(words), counted = 0, measured = 0, fillers = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_amount = is_counted(words[i]) || pm_word_index(words[i], OTHER_UNITS) >= 0;
        bool is_rate = i + 1 < count && (g_str_equal(words[i + 1], "per") ||
                                         (strchr(name, '/') && pm_seconds_in_unit(words[i + 1]) != 0));
        if (is_amount && is_rate && count <= MOST_WORDS_IN_RATE)
            return IS_NO_TIME;
        counted += is_counted(words[i]);
        measured += pm_word_index(words[i], MEASURED) >= 0;
        fillers += pm_word_index(words[i], FILLERS) >= 0;
    }
    /* "MiB" falls into two words. */
    const char *last = name + strlen(name);
    while (last > name && g_ascii_isalpha(last[-1]))
        last--;
    if (!count || bracket)
        return MAY_BE_TIME;
    if (pm_word_index(last, OTHER_UNITS) >= 0 || pm_word_index(words[count - 1], OTHER_UNITS) >= 0)
        return IS_NO_TIME;
    if (counted + measured && counted + measured + fillers == count)
        return measured ? IS_NO_TIME : IS_COUNT;
    bool starts_as_count = count > 1 && (pm_word_index(words[0], "n|num|nr|number") >= 0);
    return is_counted(words[count - 1]) || starts_as_count ? ENDS_IN_COUNT : MAY_BE_TIME;
}

static void find_properties_by_name(const Survey *survey, NameKind *kinds)
{
    for (size_t i = 0; i < survey->count; i++) {
        PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        Evidence *evidence = &survey->evidence[i];
        evidence->bracket = text_in_bracket(column->name);
        kinds[i] = evidence->has_durations ? MAY_BE_TIME : kind_of_name(column->name, evidence->bracket);
        /* An event may have such a name too. */
        bool holds_remarks =
            (evidence->has_text || !evidence->has_numbers) &&
            pm_word_index(column->name, "host|hostname|node|remark|remarks|note|notes|comment|comments") >= 0;
        column->is_property =
            holds_remarks || kinds[i] == IS_NO_TIME || (kinds[i] == IS_COUNT && !evidence->has_fractions);
    }
}

/* Measured times are hardly ever whole in every row while others are not. */
static void find_properties_by_values(const Survey *survey, const NameKind *kinds)
{
    double fractional = 0, unsuspected = 0, rows = (double)survey->columns->sample->n_rows;
    for (size_t i = 0; i < survey->count; i++) {
        if (pm_matrix_column(survey->columns, i)->is_property)
            continue;
        fractional += survey->evidence[i].has_fractions ? survey->evidence[i].sum : 0;
        unsuspected += kinds[i] == MAY_BE_TIME ? survey->evidence[i].sum : 0;
    }
    for (size_t i = 0; i < survey->count; i++) {
        PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        const Evidence *evidence = &survey->evidence[i];
        if (evidence->has_fractions || evidence->has_durations || evidence->sum <= 0 || !*column->name ||
            loose_unit(column->name) != 0 || pm_names_whole_time(column->name))
            continue;
        if (kinds[i] == ENDS_IN_COUNT)
            column->is_property |=
                fractional > 0 || (unsuspected > 0 && evidence->sum >= LARGE_FOR_A_COUNT * unsuspected);
        else
            column->is_property |=
                fractional > 0 && rows > 1 && evidence->sum >= LARGE_FOR_ANY * fmax(fractional, rows);
    }
}

static void find_properties(const Survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        if (pm_names_profile_root(pm_matrix_column(survey->columns, i)->name))
            return;
    g_autofree NameKind *kinds = g_new(NameKind, survey->count + 1);
    find_properties_by_name(survey, kinds);
    find_properties_by_values(survey, kinds);
    const char *unknown = survey->request->time_unit > 0 ? NULL : find_unknown_unit(survey);
    for (size_t i = 0; unknown && i < survey->count; i++)
        pm_matrix_column(survey->columns, i)->is_property |= survey->evidence[i].bracket == unknown;
}

static bool is_event(const PmMatrixColumn *column)
{
    return *column->name && !column->is_property;
}

/* Without any time, the events are the columns that share a unit, or else the only one with numbers. */
static bool take_counts_as_events(const Survey *survey, GError **error)
{
    const char *metric = NULL;
    size_t numeric = 0, with_unit = 0;
    bool units_differ = false;
    for (size_t i = 0; i < survey->count; i++) {
        const Evidence *evidence = &survey->evidence[i];
        const char *name = pm_matrix_column(survey->columns, i)->name;
        if (!*name || !evidence->has_numbers)
            continue;
        numeric++;
        units_differ |= with_unit && evidence->bracket && evidence->bracket != metric;
        with_unit += evidence->bracket != NULL;
        metric = evidence->bracket ? evidence->bracket : with_unit ? metric : pm_intern(name);
    }
    if (!numeric)
        return true;
    if (units_differ || (!with_unit && numeric > 1))
        return pm_fail(error, "%s:%zu: no column holds a time; if one does, give its unit as in 'solve (s)'",
                       survey->csv->path, survey->csv->layout.line);
    for (size_t i = 0; i < survey->count; i++) {
        PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        const Evidence *evidence = &survey->evidence[i];
        column->is_property =
            *column->name && (with_unit ? evidence->bracket != metric : !evidence->has_numbers);
        if (is_event(column) && with_unit) {
            column->name[closing_bracket(column->name) - column->name] = '\0';
            g_strchomp(column->name);
        }
    }
    pm_note("%s: the values are read as '%s', which is no time", survey->csv->path, metric);
    survey->columns->metric = metric;
    return true;
}

static void cut_unit(const PmCsvReader *csv, PmMatrixColumn *column, bool loosely)
{
    if (loose_unit(column->name) == 60 && pm_csv_has_statistics(csv))
        return;
    const char *written = csv->header->pdata[column->position];
    double unit = column->seconds_a_unit = pm_cut_unit(column->name, loosely);
    double unapplied = unit == 0 ? loose_unit(column->name) : 0;
    if (unit != 0 && unit != 1)
        pm_note("%s: '%s' is converted to seconds", csv->path, written);
    if (unapplied != 0 && unapplied != 1)
        pm_note("%s: '%s' is read as seconds; write a unit as in 'solve (ms)'", csv->path, written);
}

/* A header often names the unit once, at the total, and then the numbers add up as they are written. */
static double unit_of_total(const Survey *survey)
{
    double unit = 0, total = 0, parts = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        if (!is_event(column))
            continue;
        if (column->seconds_a_unit == 0) {
            parts += survey->evidence[i].sum;
        } else if (pm_names_whole_time(column->name)) {
            unit = column->seconds_a_unit;
            total = survey->evidence[i].sum;
        }
    }
    return parts > total / 10 && parts < total * 10 ? unit : 0;
}

static void find_units(const Survey *survey)
{
    /* A routine may be called sleep_ms, but hardly all of them. */
    bool all_have_one = true;
    for (size_t i = 0; i < survey->count; i++) {
        const PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        all_have_one &=
            !is_event(column) || loose_unit(column->name) != 0 || pm_names_whole_time(column->name);
    }
    double of_parts = 0;
    bool parts_agree = true;
    for (size_t i = 0; i < survey->count; i++) {
        PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        if (!is_event(column))
            continue;
        bool is_whole = pm_names_whole_time(column->name);
        cut_unit(survey->csv, column, all_have_one || is_whole);
        parts_agree &= is_whole ||
                       (column->seconds_a_unit != 0 && (of_parts == 0 || of_parts == column->seconds_a_unit));
        of_parts = is_whole ? of_parts : column->seconds_a_unit;
    }
    double unit = pm_csv_take_time_unit(survey->csv, survey->request->time_unit);
    if (unit == 0)
        unit = parts_agree && of_parts != 0 ? of_parts : unit_of_total(survey);
    for (size_t i = 0; i < survey->count; i++) {
        PmMatrixColumn *column = pm_matrix_column(survey->columns, i);
        if (is_event(column) && column->seconds_a_unit == 0)
            column->seconds_a_unit = unit != 0 ? unit : 1;
    }
}

PmMatrixColumns *pm_matrix_columns_find(PmCsvReader *csv, const PmRequest *request, GError **error)
{
    g_autoptr(PmMatrixColumns) columns = list_columns(csv);
    g_autofree Evidence *evidence = g_new0(Evidence, columns->list->len + 1);
    Survey survey = {csv, request, columns, columns->list->len, evidence};
    sample_rows(&survey);
    find_properties(&survey);
    bool has_times = false;
    for (size_t i = 0; i < survey.count; i++)
        has_times |= is_event(pm_matrix_column(columns, i));
    if (has_times)
        find_units(&survey);
    else if (!take_counts_as_events(&survey, error))
        return NULL;
    bool converts = false;
    for (size_t i = 0; i < survey.count; i++) {
        const PmMatrixColumn *column = pm_matrix_column(columns, i);
        columns->sample->columns[i].name = is_event(column) ? column->name : NULL;
        converts |= column->seconds_a_unit != 0 && column->seconds_a_unit != 1;
        if (column->is_property)
            pm_note("%s: the column '%s' holds no time, and is kept as metadata of the threads", csv->path,
                    column->name);
    }
    if (converts)
        sample_rows(&survey);
    return pm_find_totals(columns->sample, csv->path, error) ? g_steal_pointer(&columns) : NULL;
}
