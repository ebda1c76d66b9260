/* Detects the dialect of delimited text from its start: the separator, the decimal mark, and where the header
 * is. */
#pragma once

#include <stdint.h>

#include "loaders/parse/csv_record.h"

/* Tells whether these names are the header of one shape of table. */
typedef bool (*PmHeaderTest)(const GPtrArray *names);

typedef struct {
    char separator; /* 0 if there is no table */
    char decimal_mark;
    bool mark_is_assumed;                  /* a reader from another country might take the other */
    uint64_t point_columns, comma_columns; /* those whose own cells prove their mark; see pm_column_bit */
    bool has_header, has_units;
    bool regular;        /* the text is mostly this table */
    size_t offset, line; /* of the header, or else of the text */
    size_t width;        /* of most rows of numbers */
    const char *title;   /* the line above the header, interned; may be NULL */
} PmCsvLayout;

/* A column in a set of columns, in which column 64 shares a bit with column 0. */
static inline uint64_t pm_column_bit(size_t column)
{
    return (uint64_t)1 << column % 64;
}

/* What the cells of a table show of their decimal mark, as sets of columns. */
typedef struct {
    uint64_t prove_point, prove_comma;
    uint64_t have_point, have_comma, have_neither;
    /* As 640 and 2.400, between which the mark hardly parts decimals. */
    uint64_t have_hundreds, have_low_mark;
} PmMarks;

void pm_marks_add(PmMarks *marks, const char *cell, size_t position);

/* Sets the layout's decimal marks from these and from its separator. */
void pm_csv_layout_choose_mark(PmCsvLayout *layout, PmMarks marks);

/* Tells the user of a mark that is only assumed. */
void pm_csv_layout_note_mark(const PmCsvLayout *layout, const char *path);

/* The decimal mark for the cells of a column. */
static inline char pm_csv_layout_mark(const PmCsvLayout *layout, size_t column)
{
    if (layout->point_columns & pm_column_bit(column))
        return '.';
    if (layout->comma_columns & pm_column_bit(column))
        return ',';
    return layout->decimal_mark;
}

/* The table under the first row that passes the test, unless that is a title above one that fits better. */
PmCsvLayout pm_csv_layout_by_header(const char *text, size_t length, PmHeaderTest is_header);

/* The rows of numbers, under any header or none. A header that `is_evident` is preferred, and only under
 * such a one may the table be a small part of the text. */
PmCsvLayout pm_csv_layout_by_numbers(const char *text, size_t length, PmHeaderTest is_evident);

/* The columns' names in a header row. In aligned text a name may hold single blanks, so the names are
 * fitted to the `width` of the rows below. */
GPtrArray *pm_csv_layout_names(const PmCsvRecord *header, char separator, size_t width);

/* The columns that trailing separators make. */
size_t pm_unnamed_at_end(const GPtrArray *names);

/* The cells that hold a number, even one that is not finite. Looks only at the first hundred. */
size_t pm_count_numeric(const PmCsvRecord *record);
