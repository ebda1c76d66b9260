#include "loaders/build/totals.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    MOST_ROWS = 1000,
    LEAST_ROWS = 4,
    MOST_CELLS = 1 << 20,
    MOST_SUBTOTALS = 64, /* each costs a few passes over the sample */
};

/* As shares of a total. People round to two or three digits, and programs print six. */
#define OVERSHOOT 0.05
#define ROUNDING 0.01
#define LAST_DIGIT 2e-5

#define WHOLE_WORDS \
    "total|totals|tot|totale|totaltime|ttotal|overall|elapsed|elapsedtime|walltime|wallclock|wtime|gesamt|" \
    "gesamtzeit|insgesamt"
#define FILLERS "t|grand|clock|execution|exec|run|of|the|rank|per|in|s|sec|secs|seconds|ms|us|ns|min|h"

/* How much a name says, in ascending order. */
typedef enum {
    ANY_NAME,
    MAY_BE_SUM,   /* also a common name for a routine */
    MAY_BE_WHOLE, /* also a name for a part of the time */
    IS_WHOLE,
} NameKind;

static NameKind kind_of_name(const char *name)
{
    static const char *const words_of[] = {
        [ANY_NAME] = FILLERS,
        [MAY_BE_SUM] = "sum|summe|somme|suma|all|whole|main|app|application|program|real|step|loop|combined",
        [MAY_BE_WHOLE] = "time|wall|runtime|duration|zeit|laufzeit|dauer|temps|tiempo|tempo",
        [IS_WHOLE] = WHOLE_WORDS,
    };
    /* "time()" is a routine. */
    if (strstr(name, "()") || strstr(name, "::"))
        return ANY_NAME;
    g_auto(GStrv) words = pm_split_words(name);
    NameKind kind = ANY_NAME;
    for (char **word = words; *word; word++) {
        NameKind own = ANY_NAME;
        while (pm_word_index(*word, words_of[own]) < 0)
            if (own++ == IS_WHOLE)
                return ANY_NAME;
        kind = MAX(kind, own);
    }
    return kind;
}

bool pm_names_whole_time(const char *name)
{
    return kind_of_name(name) >= MAY_BE_WHOLE;
}

bool pm_names_profile_root(const char *name)
{
    return pm_word_index(name, PM_UNTIMED_REST "|.TAU application") >= 0;
}

PmTimerSample *pm_timer_sample_new(size_t n_columns)
{
    PmTimerSample *sample = g_new(PmTimerSample, 1);
    *sample = (PmTimerSample){.n_columns = n_columns, .columns = g_new0(PmTimerColumn, n_columns + 1)};
    return sample;
}

void pm_timer_sample_free(PmTimerSample *sample)
{
    g_free(sample->columns);
    g_free(sample->values);
    g_free(sample);
}

double *pm_timer_sample_add_row(PmTimerSample *sample)
{
    size_t rows = sample->n_rows;
    if (rows == MOST_ROWS || (rows >= LEAST_ROWS && rows * sample->n_columns >= MOST_CELLS))
        return NULL;
    if ((rows & (rows - 1)) == 0)
        sample->values = g_renew(double, sample->values, MAX(2 * rows, 1) * sample->n_columns + 1);
    double *row = pm_timer_sample_row(sample, sample->n_rows++);
    for (size_t c = 0; c < sample->n_columns; c++)
        row[c] = NAN;
    return row;
}

typedef struct {
    PmTimerSample *sample;
    const char *origin;
    NameKind *kinds;
    bool *is_part; /* of the total that is being tried */
} Search;

/* In how many rows a column stands in each relation to the parts. */
typedef struct {
    size_t rows, parts;
    size_t equal, covering, largest, with_rest;
    size_t mean, least, most;
} Fit;

static bool is_near(double a, double b, double share)
{
    return fabs(a - b) <= share * fmax(fabs(a), fabs(b));
}

static Fit fit_to_parts(const Search *search, size_t column, double tolerance)
{
    const PmTimerSample *sample = search->sample;
    Fit fit = {0};
    for (size_t r = 0; r < sample->n_rows; r++) {
        const double *row = pm_timer_sample_row(sample, r);
        double value = row[column], sum = 0, least = INFINITY, most = 0;
        size_t parts = 0;
        for (size_t c = 0; c < sample->n_columns; c++) {
            if (!search->is_part[c] || isnan(row[c]))
                continue;
            sum += row[c];
            least = fmin(least, row[c]);
            most = fmax(most, row[c]);
            parts++;
        }
        if (isnan(value) || (value == 0 && sum == 0))
            continue;
        fit.rows++;
        fit.parts = MAX(fit.parts, parts);
        fit.equal += is_near(value, sum, tolerance);
        fit.covering += sum <= value * (1 + OVERSHOOT);
        fit.largest += most <= value;
        fit.with_rest += value - sum > LAST_DIGIT * value;
        fit.mean += is_near(value * (double)parts, sum, tolerance);
        fit.least += value == least;
        fit.most += value == most;
    }
    return fit;
}

static bool is_sum(Fit fit)
{
    return fit.parts >= 2 && fit.equal == fit.rows;
}

/* It is an event, and lies in no total so far. */
static bool is_open(const Search *search, size_t column)
{
    const PmTimerColumn *timer = &search->sample->columns[column];
    return timer->name && !timer->is_left_out && !timer->total;
}

static void leave_out(const Search *search, size_t column)
{
    PmTimerColumn *timer = &search->sample->columns[column];
    timer->is_left_out = true;
    pm_note("%s: '%s' sums up others, and is no event", search->origin, timer->name);
}

static void take_as_total(const Search *search, size_t column, Fit fit, const char *name_of_rest)
{
    PmTimerColumn *timers = search->sample->columns, *total = &timers[column];
    if (!fit.with_rest) {
        leave_out(search, column);
        return;
    }
    pm_note("%s: '%s' includes others; what they leave of it is the event '%s'", search->origin, total->name,
            name_of_rest);
    total->name = name_of_rest;
    for (size_t c = 0; c < search->sample->n_columns; c++)
        if (search->is_part[c])
            timers[c].total = total;
}

/* Where each statistic's names end in the list below. */
enum {
    MEAN_WORDS = 3,
    LEAST_WORDS = MEAN_WORDS + 2,
    MOST_WORDS = LEAST_WORDS + 2,
};

static int statistic_in(const char *name)
{
    return pm_word_index(name, "mean|average|avg|min|minimum|max|maximum|median|stddev|stdev|std|std dev");
}

/* A median or a deviation is believed beside a statistic that has been checked. */
static void find_statistics(const Search *search)
{
    const PmTimerSample *sample = search->sample;
    for (size_t c = 0; c < sample->n_columns; c++)
        search->is_part[c] =
            is_open(search, c) && search->kinds[c] == ANY_NAME && statistic_in(sample->columns[c].name) < 0;
    bool found = false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t c = 0; c < sample->n_columns; c++) {
            int word = is_open(search, c) ? statistic_in(sample->columns[c].name) : -1;
            if (word < 0)
                continue;
            Fit fit = fit_to_parts(search, c, ROUNDING);
            size_t rows = word < MEAN_WORDS ? fit.mean : word < LEAST_WORDS ? fit.least : fit.most;
            if (word < MOST_WORDS ? fit.parts >= 2 && rows == fit.rows : found) {
                leave_out(search, c);
                found = true;
            }
        }
    }
}

/* The subject of a name such as "mpi_total" or "Total MPI time", or NULL if it is no such name. */
static char *subject_of_subtotal(const char *name)
{
    if (!pm_has_word(name, "total|tot|subtotal|sum|gesamt"))
        return NULL;
    g_auto(GStrv) words = pm_split_words(name);
    for (char **word = words; *word; word++)
        if (kind_of_name(*word) == ANY_NAME && pm_word_index(*word, FILLERS) < 0)
            return g_strdup(*word);
    return NULL;
}

static double sum_of_column(const PmTimerSample *sample, size_t column)
{
    double sum = 0;
    for (size_t r = 0; r < sample->n_rows; r++)
        sum += fmax(pm_timer_sample_row(sample, r)[column], 0);
    return sum;
}

/* Marks the columns on one side, as far as it takes to reach this one's sum over the rows. */
static void mark_neighbours(const Search *search, size_t column, int step)
{
    const PmTimerSample *sample = search->sample;
    memset(search->is_part, 0, sample->n_columns * sizeof *search->is_part);
    double missing = sum_of_column(sample, column) * (1 - ROUNDING);
    for (size_t c = column + (size_t)step; c < sample->n_columns && missing > 0; c += (size_t)step) {
        search->is_part[c] = is_open(search, c);
        missing -= search->is_part[c] ? sum_of_column(sample, c) : 0;
    }
}

/* Its parts are named after the same subject, or else stand next to it and add up to it. */
static void try_subtotal(const Search *search, size_t column, const char *subject)
{
    const PmTimerSample *sample = search->sample;
    for (size_t c = 0; c < sample->n_columns; c++)
        search->is_part[c] =
            c != column && is_open(search, c) && pm_has_word(sample->columns[c].name, subject);
    Fit fit = fit_to_parts(search, column, ROUNDING);
    bool found = fit.parts >= 2 && fit.covering == fit.rows;
    for (int step = -1; !found && step <= 1; step += 2) {
        mark_neighbours(search, column, step);
        found = is_sum(fit = fit_to_parts(search, column, ROUNDING));
    }
    if (found)
        take_as_total(search, column, fit, sample->columns[column].name);
}

static void find_subtotals(const Search *search)
{
    for (size_t c = 0, tried = 0; c < search->sample->n_columns && tried < MOST_SUBTOTALS; c++) {
        g_autofree char *subject =
            is_open(search, c) ? subject_of_subtotal(search->sample->columns[c].name) : NULL;
        if (subject)
            try_subtotal(search, c, subject);
        tried += subject != NULL;
    }
}

/* Over the rows that have a value. */
static double mean_of_column(const PmTimerSample *sample, size_t column)
{
    size_t rows = 0;
    for (size_t r = 0; r < sample->n_rows; r++)
        rows += isnan(pm_timer_sample_row(sample, r)[column]) ? 0 : 1;
    return sum_of_column(sample, column) / (double)MAX(rows, 1);
}

/* Among the open columns; SIZE_MAX if there is none. Of equal ones, that whose name says most. */
static size_t largest_column(const Search *search)
{
    size_t largest = SIZE_MAX;
    double most = 0;
    for (size_t c = 0; c < search->sample->n_columns; c++) {
        double mean = is_open(search, c) ? mean_of_column(search->sample, c) : 0;
        if (mean > most || (mean == most && mean > 0 && search->kinds[c] > search->kinds[largest])) {
            most = mean;
            largest = c;
        }
    }
    return largest;
}

static bool varies(const PmTimerSample *sample, size_t column, size_t divisor)
{
    double least = INFINITY, most = 0;
    for (size_t r = 0; r < sample->n_rows; r++) {
        const double *row = pm_timer_sample_row(sample, r);
        double value = divisor == SIZE_MAX ? row[column] : row[column] / row[divisor];
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most > least * (1 + OVERSHOOT);
}

/* A sum under any name is no accident if it holds while both it and its shares change from row to row. */
static bool is_evident_sum(const Search *search, size_t column)
{
    const PmTimerSample *sample = search->sample;
    Fit fit = fit_to_parts(search, column, ROUNDING / 10);
    if (!is_sum(fit) || fit.rows < 3 || !varies(sample, column, SIZE_MAX))
        return false;
    for (size_t c = 0; c < sample->n_columns; c++)
        if (search->is_part[c] && varies(sample, c, column))
            return true;
    return false;
}

static bool is_whole(const Search *search, size_t column, Fit fit)
{
    switch (search->kinds[column]) {
    case IS_WHOLE:
        return fit.parts && 2 * fit.covering > fit.rows;
    case MAY_BE_WHOLE:
        return fit.parts && fit.covering == fit.rows;
    case MAY_BE_SUM:
        return is_sum(fit);
    default:
        return is_evident_sum(search, column);
    }
}

/* Beside the largest column, as "sum" may stand beside "elapsed". */
static void find_further_totals(const Search *search, size_t whole)
{
    size_t n_columns = search->sample->n_columns;
    for (size_t c = 0; c < n_columns; c++)
        search->is_part[c] = c != whole && is_open(search, c) && search->kinds[c] == ANY_NAME;
    for (size_t c = 0, tried = 0; c < n_columns && tried < MOST_SUBTOTALS; c++) {
        if (c == whole || !is_open(search, c) || search->kinds[c] == ANY_NAME)
            continue;
        if (is_whole(search, c, fit_to_parts(search, c, ROUNDING)))
            leave_out(search, c);
        tried++;
    }
}

static bool find_whole(const Search *search, GError **error)
{
    size_t whole = largest_column(search);
    if (whole == SIZE_MAX)
        return true;
    if (search->kinds[whole] != ANY_NAME)
        find_further_totals(search, whole);
    for (size_t c = 0; c < search->sample->n_columns; c++)
        search->is_part[c] = c != whole && is_open(search, c);
    Fit fit = fit_to_parts(search, whole, ROUNDING);
    if (is_whole(search, whole, fit))
        take_as_total(search, whole, fit, PM_UNTIMED_REST);
    else if (search->kinds[whole] == IS_WHOLE && fit.parts && fit.largest == fit.rows)
        return pm_fail(error,
                       "%s: the other timers add up to more than '%s'; remove those that lie inside others, "
                       "or rename it if it is no total",
                       search->origin, search->sample->columns[whole].name);
    return true;
}

bool pm_find_totals(PmTimerSample *sample, const char *origin, GError **error)
{
    g_autofree NameKind *kinds = g_new0(NameKind, sample->n_columns + 1);
    g_autofree bool *is_part = g_new0(bool, sample->n_columns + 1);
    for (size_t c = 0; c < sample->n_columns; c++) {
        const char *name = sample->columns[c].name;
        if (name && pm_names_profile_root(name))
            return true;
        kinds[c] = name ? kind_of_name(name) : ANY_NAME;
    }
    Search search = {sample, origin, kinds, is_part};
    find_statistics(&search);
    find_subtotals(&search);
    return find_whole(&search, error);
}

void pm_subtract_parts(const PmTimerSample *sample, double *row)
{
    g_autofree double *of_parts = g_new0(double, sample->n_columns + 1);
    for (size_t c = 0; c < sample->n_columns; c++) {
        if (sample->columns[c].is_left_out)
            row[c] = NAN;
        else if (sample->columns[c].total && !isnan(row[c]))
            of_parts[sample->columns[c].total - sample->columns] += row[c];
    }
    for (size_t c = 0; c < sample->n_columns; c++)
        if (of_parts[c] != 0 && !isnan(row[c]))
            row[c] = row[c] - of_parts[c] > LAST_DIGIT * row[c] ? row[c] - of_parts[c] : 0;
}
