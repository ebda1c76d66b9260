/* A table in delimited text, whatever its separator, decimal mark, title and empty rows. The three CSV
 * loaders read through this. */
#pragma once

#include "loaders/cell_number.h"
#include "loaders/record.h"
#include "loaders/stream.h"

typedef struct {
    const char *path;
    PmStream *stream;
    char separator;
    char decimal_mark; /* 0 if the file does not show which it uses */
    GPtrArray *header; /* the columns' names; NULL if there is no header */
    size_t header_line;
    size_t width;  /* of the header, or else of the first row */
    PmRecord *row; /* the current one */
    size_t line;   /* where it starts */
    size_t next_line, data_offset;
} PmSheet;

/* Tells whether a record is the header of one shape of table. */
typedef bool (*PmHeaderTest)(const PmRecord *record);

/* Finds the table at the start of the stream, and consumes nothing until pm_sheet_next is called.
 * Without a test, the table is found by its rows of numbers. Returns NULL if there is none. */
PmSheet *pm_sheet_find(const char *path, PmStream *stream, PmHeaderTest is_header);
void pm_sheet_free(PmSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSheet, pm_sheet_free)

/* Moves to the next row that is neither empty nor the header again. False at the end, and on an error. */
bool pm_sheet_next(PmSheet *sheet, GError **error);

/* The first column with one of these names ("a|b") in any letter case, or -1. */
int pm_sheet_column(const PmSheet *sheet, const char *names);

/* Fails if the row has cells beyond the header's or, with `exactly`, fewer than the header names. */
bool pm_sheet_check_width(const PmSheet *sheet, bool exactly, GError **error);

/* Fails with the reason why a cell of the current row, of this kind, is not `wanted` ("a time"). */
bool pm_sheet_refuse_cell(const PmSheet *sheet, size_t column, PmCellKind kind, const char *wanted,
                          GError **error);

/* The row's `rank` and `thread`; a column of -1 gives 0. */
bool pm_sheet_read_id(const PmSheet *sheet, int column, int *id, GError **error);

/* A measurement in the row. `seconds_a_unit` is 0 for one that is no time. */
bool pm_sheet_read_value(const PmSheet *sheet, size_t column, double seconds_a_unit, double *value,
                         GError **error);
