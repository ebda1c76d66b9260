/* Reads a text file line by line, numbering the lines for messages, and splits a line into words and numbers.
 */
#pragma once

#include "loaders/io/stream.h"
#include "loaders/loader.h"

typedef struct {
    const PmSource *source;
    GString *line; /* without its line end, and with PM_NUMBER_PADDING */
    size_t number;
    bool is_whole;      /* a newline ended it */
    size_t pieces_from; /* the offset before which the workers are not asked to help */
} PmLineReader;

static inline PmLineReader pm_line_reader(const PmSource *source)
{
    return (PmLineReader){.source = source, .line = g_string_new(NULL)};
}

void pm_line_reader_clear(PmLineReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmLineReader, pm_line_reader_clear)

/* Passes blank lines. False at the end. */
bool pm_line_reader_next(PmLineReader *reader);

/* Puts the file and line before the error, and is false. */
bool pm_line_reader_blame(const PmLineReader *reader, GError **error);

/* For a probe: about the first `bytes` of a file. */
const char *pm_peek_text(PmStream *stream, size_t bytes);

/* A copy of those, and no more. */
char *pm_copy_start(PmStream *stream, size_t bytes);

/* For the few characters that they pass, these are quicker than strspn. */
static inline const char *pm_skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static inline const char *pm_skip_word(const char *at)
{
    while ((unsigned char)*at > ' ' || (*at && *at != ' ' && *at != '\t' && *at != '\r'))
        at++;
    return at;
}

/* Cuts a line at its blanks, in place, and lists its words. */
void pm_cut_into_words(char *line, GPtrArray *words);

/* True if all of `word`, which may be NULL, is a plausible amount: a number that is not negative. */
bool pm_word_to_amount(const char *word, double *amount);

/* The same for the number of a rank, a thread or the like. */
bool pm_word_to_int(const char *word, int *number);
