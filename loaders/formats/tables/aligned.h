/* Tables whose cells only blanks part. Any sentence splits at blanks too, so a table must show itself: by its
 * header, by a rule, or by being most of the text. */
#pragma once

#include "loaders/formats/tables/block.h"
#include "loaders/formats/tables/page.h"

typedef struct {
    PmPage *page;
    bool is_mostly_rows; /* the text is, so that rows need no header */
    PmBlock *block;      /* of the table that further rows may continue; may be NULL */
    GArray *columns;     /* the places of its columns, as PmWord */
    size_t first_row;    /* its first in the block that is no header */
    bool is_evident;
} PmAlignedReader;

PmAlignedReader pm_aligned_reader(PmPage *page);

/* As a PmPageReader does, but it also returns the line after rows that make no table. */
size_t pm_read_aligned(PmAlignedReader *reader, size_t at);

/* Gives the outline the table that is open. That must precede any other use of the outline. */
void pm_aligned_reader_close(PmAlignedReader *reader);
