/* Finds the names of the columns of aligned text in the lines above its rows. */
#pragma once

#include "loaders/formats/tables/page.h"
#include "loaders/formats/tables/words.h"

typedef struct {
    GPtrArray *rows;  /* from the top, each an array of a text for each column; none if there is no header */
    size_t from, to;  /* its lines */
    char *remark;     /* text to the right of the last name; may be NULL */
    bool is_evident;  /* it names a count and a measure */
    bool is_laid_out; /* a rule, numbers or gaps show that it is no sentence */
} PmAlignedHeader;

/* `columns` are PmWord: the cells of the first row, each with the place of its whole column. */
PmAlignedHeader pm_find_aligned_header(const PmPage *page, size_t first_row, size_t end_of_rows,
                                       const GArray *columns);

void pm_aligned_header_clear(PmAlignedHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmAlignedHeader, pm_aligned_header_clear)

/* True for a line that only stands between a header and rows: a rule, or the types of a data frame. */
bool pm_is_filler(const char *line);
