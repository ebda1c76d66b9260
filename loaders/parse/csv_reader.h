/* Reads the rows of a table in delimited text, whatever its separator, decimal mark, title and empty rows.
 * The CSV loaders and metadata files use it. */
#pragma once

#include "core/base/number.h"
#include "core/trial/threads.h"
#include "loaders/io/stream.h"
#include "loaders/parse/cell_number.h"
#include "loaders/parse/csv_dialect.h"

/* Of a table whose columns become metadata, and of a trial in a metadata file. */
#define PM_MOST_KEYS 10000

typedef struct {
    const char *path;
    PmStream *stream;
    PmCsvLayout layout;
    GPtrArray *header; /* the columns' names, with any units from the row below; NULL if there is none */
    GPtrArray *header_cells; /* as they are written */
    size_t width;            /* of the header, or else of most rows */
    size_t unnamed_at_end;
    PmCsvRecord *row;  /* the current one */
    size_t line;       /* where it starts */
    const char *title; /* the latest comment, or else the line above the header; interned, or NULL */
    size_t next_line, data_offset;
    bool of_words;     /* a row without numbers is data */
    bool reads_titles; /* the caller sees to a unit in `title` */
    bool saw_negative;
} PmCsvReader;

/* These find the table at the start of the stream as csv_dialect.h says, or return NULL. They consume
 * nothing until pm_csv_next is called. */
PmCsvReader *pm_csv_find(const char *path, PmStream *stream, PmHeaderTest is_header);
PmCsvReader *pm_csv_find_numbers(const char *path, PmStream *stream, PmHeaderTest is_evident);
PmCsvReader *pm_csv_find_words(const char *path, PmStream *stream, PmHeaderTest is_header);

void pm_csv_free(PmCsvReader *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCsvReader, pm_csv_free)

/* Moves to the next row that is not empty, a comment or the header again. False at the end, and on an
 * error. */
bool pm_csv_next(PmCsvReader *csv, GError **error);

/* The same for the first row, which must exist. Takes the decimal mark that the user gave or, for 0, notes
 * one that is only assumed. */
bool pm_csv_first(PmCsvReader *csv, char given_mark, GError **error);

/* Before the first row: splits the next line into `row` and consumes nothing. `offset` starts at 0. False at
 * the end, and after a few megabytes. */
bool pm_csv_look_ahead(const PmCsvReader *csv, size_t *offset, PmCsvRecord *row);

/* Before the first row: the seconds in the unit of those times whose columns name none. That is the one
 * `given` by the user, or else that of a title such as "Times in ms", or 0. */
double pm_csv_take_time_unit(PmCsvReader *csv, double given);

/* Fails if there are more than PM_MOST_KEYS columns. */
bool pm_csv_check_key_count(const PmCsvReader *csv, GError **error);

/* Makes the current row the `title` of those that follow. */
void pm_csv_take_title(PmCsvReader *csv);

/* The first of `header` that is one of `names` ("a|b") in any letter case, even as "# a [-]", or -1. */
int pm_header_column(const GPtrArray *header, const char *names);

static inline int pm_csv_column(const PmCsvReader *csv, const char *names)
{
    return csv->header ? pm_header_column(csv->header, names) : -1;
}

/* A cell of the current row; "" for the column -1. */
static inline const char *pm_csv_cell(const PmCsvReader *csv, int column)
{
    return pm_csv_record_cell(csv->row, (size_t)column);
}

/* The decimal mark for the cells of a column. */
static inline char pm_csv_mark(const PmCsvReader *csv, int column)
{
    return pm_csv_layout_mark(&csv->layout, (size_t)column);
}

/* True for a table that perfmine wrote and that looks like an input. In a study it would count runs again. */
bool pm_csv_is_result(const PmCsvReader *csv);

/* True if there is a column such as "time (max)", beside which "(min)" means no minutes. */
bool pm_csv_has_statistics(const PmCsvReader *csv);

/* True for "Total", "Average", "Avg." and the like. */
bool pm_is_summary_label(const char *cell);

/* True, with a note, if the row has such a label in place of a rank, or leads with one and leaves the
 * `required` column empty. */
bool pm_csv_skips_labelled_row(const PmCsvReader *csv, int rank, int required);

/* The same, for every row. */
static inline bool pm_csv_skips_summary(const PmCsvReader *csv, int rank, int required)
{
    return (*pm_csv_cell(csv, rank) > '9' || !*pm_csv_cell(csv, required)) &&
           pm_csv_skips_labelled_row(csv, rank, required);
}

/* Fails if the row has cells beyond the header's or, with `exactly`, fewer than the header names. */
bool pm_csv_check_width(const PmCsvReader *csv, bool exactly, GError **error);

typedef struct {
    const char *path;
    size_t line, column;
    const char *name; /* of the column, or "" */
} PmCellPlace;

/* Both fail with the reason why a cell of this kind is not `wanted` ("a time"). */
bool pm_refuse_cell(PmCellPlace at, const char *cell, PmCellKind kind, const char *wanted, GError **error);
bool pm_csv_refuse_cell(const PmCsvReader *csv, int column, PmCellKind kind, const char *wanted,
                        GError **error);

/* With `skip_damaged`, turns the error about a damaged row into a warning and returns true. */
bool pm_csv_forgive(bool skip_damaged, GError **error);

/* Whose row it is, by the columns of its `rank` and `thread`; a column of -1 gives 0. */
bool pm_csv_read_thread(const PmCsvReader *csv, int rank, int thread, PmThread *owner, GError **error);

/* A measurement in the row. `seconds_a_unit` is 0 for one that is no time. */
bool pm_csv_read_any_value(PmCsvReader *csv, int column, double seconds_a_unit, double *value,
                           GError **error);

/* The same, and quick for a bare number. */
static inline bool pm_csv_read_value(PmCsvReader *csv, int column, double seconds_a_unit, double *value,
                                     GError **error)
{
    char mark = pm_csv_mark(csv, column);
    double number = 0;
    const char *cell = pm_csv_cell(csv, column);
    const char *end = *cell != '-' && (mark == '.' || mark == PM_MARK_NO_COMMA_SEEN)
                          ? pm_parse_number(cell, &number)
                          : NULL;
    if (!end || *end)
        return pm_csv_read_any_value(csv, column, seconds_a_unit, value, error);
    *value = seconds_a_unit == 0 ? number : number * seconds_a_unit;
    return true;
}

/* Fails because two columns have this name. */
bool pm_csv_refuse_repeated_name(const PmCsvReader *csv, const char *name, GError **error);
