/* The lines of a text file, numbered for messages. */
#pragma once

#include "loaders/loader.h"

typedef struct {
    const PmSource *source;
    GString *line; /* without its line end, or a byte-order mark */
    size_t number;
    bool is_whole; /* a newline ended it */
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
