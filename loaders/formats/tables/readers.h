/* The readers of the kinds of table that a page may hold. Each is a PmPageReader, in a file of its own. */
#pragma once

#include "loaders/formats/tables/page.h"

/* HTML's tables and headings. */
size_t pm_read_html(PmPage *page, size_t at);

/* LaTeX's tabular and its kin, rows without one around them, and the headings of sections. */
size_t pm_read_latex(PmPage *page, size_t at);

/* Cells between vertical lines: Markdown, Org, the grid tables of reStructuredText, and boxes. */
size_t pm_read_drawn(PmPage *page, size_t at);

/* The list-table and csv-table of reStructuredText, and delimited text in a block of code. */
size_t pm_read_embedded(PmPage *page, size_t at);
