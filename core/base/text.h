/* String helpers for every layer: interning, natural order, words and display width. Names are bytes, and
 * become UTF-8 only for display. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The one lasting copy of a text, so that equal texts have equal addresses. NULL stays NULL. */
const char *pm_intern(const char *text);

/* Trims the text and makes one space of each run of them, in place. */
char *pm_squeeze_spaces(char *text);

/* Orders runs of digits by their value: p2 comes before p10. */
int pm_compare_natural(const char *a, const char *b);

/* The same, for sorting an array of strings. */
int pm_compare_natural_items(const void *a, const void *b);

/* True if all of `text` is one finite decimal number. */
bool pm_text_to_number(const char *text, double *number);

#define PM_WHOLE_TEXT_SIZE 21

/* "%zu" for what is written once a row, where printf takes ten times as long. */
void pm_format_whole(char *text, size_t number);

size_t pm_count_newlines(const char *bytes, size_t length);

/* The position of `word` in a list such as "a|b|c", in any letter case, or -1. */
int pm_word_index(const char *word, const char *list);

/* The lower-case words of a name: "avgTime_ms" gives avg, time and ms. */
GStrv pm_split_words(const char *name);

/* True if one of those words is in the list "a|b|c". */
bool pm_has_word(const char *name, const char *list);

/* "a, b, c and 4 more". */
char *pm_join_some(const GPtrArray *names, size_t most);

/* "did you mean a or b?" for the names nearest to `typed`, or else "choose from a, b, c". */
char *pm_suggest(const char *typed, const GPtrArray *names);

/* Valid UTF-8 with no control characters. */
char *pm_printable(const char *text);

/* The terminal columns that printable text takes. */
size_t pm_text_width(const char *printable);

/* The length in bytes of the longest start of printable text that fits `width` columns. */
size_t pm_text_fit(const char *printable, size_t width);

/* Printable text cut to `width` columns, with "..." in place of its middle. */
char *pm_elide(const char *printable, size_t width);

static inline const char *pm_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
