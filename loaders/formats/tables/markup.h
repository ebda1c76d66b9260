/* The plain text of a cell or a title that is written in a markup language. */
#pragma once

#include <glib.h>

/* Of Markdown, reStructuredText and Org, with any HTML or mathematics in it. */
char *pm_markup_text(const char *text);

char *pm_latex_text(const char *text, size_t length);

/* Appends text of HTML that holds no tags, with its entities resolved. */
void pm_append_html_text(GString *to, const char *text, size_t length);

/* For text in which ^ starts a superscript: writes out powers of two and of ten, and drops the mark of a
 * footnote.
 */
char *pm_settle_superscripts(const char *text);

/* The end of the LaTeX group that opens at `at` with {, [ or (, but at most `end`. */
const char *pm_latex_group_end(const char *at, const char *end);

/* The bytes of the vertical line that stands at `at`, or 0. */
size_t pm_bar_length(const char *at);
