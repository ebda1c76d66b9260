/* The words on a line of aligned text, with their places. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *text;
    size_t start, end;     /* in characters, with tabs expanded */
    bool follows_wide_gap; /* two blanks or a tab */
} PmWord;

/* An array of PmWord. Quotes join words, and what belongs to a word stays with it, as in "12 ms", "2 cores",
 * "1.5 ± 0.2" and "time (s)". The marks that start a comment are passed over, and so is a
 * comment after a number. */
GArray *pm_words_of(const char *line);

GArray *pm_words_new(void);

/* The same with the words between wide gaps joined. */
GArray *pm_phrases_of(const GArray *words);

static inline PmWord *pm_word(const GArray *words, size_t index)
{
    return &g_array_index(words, PmWord, index);
}

/* Appends the text of `more`, and extends the word over its place. */
void pm_word_extend(PmWord *word, const PmWord *more);

size_t pm_words_count_numbers(const GArray *words);
