/* The words of a profiler's text report. */
#pragma once

#include "loaders/io/stream.h"

/* For a probe: about the first `bytes` of a file, past a byte-order mark. */
const char *pm_peek_text(PmStream *stream, size_t bytes);

/* Cuts a line at its blanks, in place, and lists its words. */
void pm_cut_into_words(char *line, GPtrArray *words);

/* True if all of `word`, which may be NULL, is a plausible amount: a number that is not negative. */
bool pm_word_to_amount(const char *word, double *amount);

/* The same for the number of a rank, a thread or the like. */
bool pm_word_to_int(const char *word, int *number);
