/* A table as people read it in a page or a paper: without the columns that tell nothing, with units in its
 * headings, and with rounded numbers and short names. */
#pragma once

#include "core/table/table.h"

typedef struct {
    size_t index;
    PmColumnType type;
    char *heading;
    int decimals;
    GStrv short_names; /* of events, by row */
    size_t key_length; /* the start of each cell, which has become the heading */
} PmShownColumn;

/* An array of those. With `all`, no column is left out. */
GArray *pm_shown_columns(const PmTable *table, bool all);

/* Printable text. A very large or small number has an exponent, as in "2.5e-07". */
char *pm_shown_cell(const PmTable *table, size_t row, const PmShownColumn *column);
