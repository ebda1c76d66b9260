/* Writes escaped text and result tables as HTML. */
#pragma once

#include "core/table/table.h"

/* The format is HTML with %s and %zu. Every argument is text, whatever bytes it holds. */
void pm_html(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The first rows, as presented.h has them. Those after the first `shown` are hidden. */
void pm_html_table(GString *html, const PmTable *whole, size_t shown, size_t most_rows);

/* The first rows of a call tree, as a list that folds. Its hot path is open. */
void pm_html_tree(GString *html, const PmTable *whole, size_t most_rows);

/* A rank list, or as many whole ranges as are quickly read. */
char *pm_brief_ranks(const char *list);
