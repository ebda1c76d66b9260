#include "loaders/parse/line_reader.h"

#include <string.h>

#include "core/base/number.h"

void pm_line_reader_clear(PmLineReader *reader)
{
    g_string_free(reader->line, true);
}

static bool read_line(PmLineReader *reader)
{
    PmStream *stream = reader->source->stream;
    const char *text, *end;
    size_t searched, available = 0;
    do {
        searched = available;
        text = pm_stream_peek(stream, searched + 1, &available);
        end = memchr(text + searched, '\n', available - searched);
    } while (!end && available > searched);
    GString *line = reader->line;
    line->len = 0;
    *line->str = '\0';
    reader->is_whole = end != NULL;
    if (!end && (!available || !pm_stream_check(stream, NULL)))
        return false;
    size_t length = end ? (size_t)(end - text) : available;
    /* A crash leaves blocks of zeros, which would hide the rest of the line. */
    if (memchr(text, '\0', length)) {
        g_autofree char *cause =
            g_strdup_printf("line %zu holds NUL bytes; was the file damaged?", reader->number + 1);
        pm_stream_refuse(stream, cause);
        return false;
    }
    pm_stream_skip(stream, length + reader->is_whole);
    reader->number++;
    length -= length && text[length - 1] == '\r';
    /* GString's own functions would take longer than all the rest. */
    if (length + PM_NUMBER_PADDING >= line->allocated_len)
        memset(g_string_set_size(line, length + PM_NUMBER_PADDING)->str + length, 0, PM_NUMBER_PADDING);
    memcpy(line->str, text, length);
    line->str[line->len = length] = '\0';
    return true;
}

bool pm_line_reader_next(PmLineReader *reader)
{
    while (read_line(reader))
        if (*pm_skip_blanks(reader->line->str))
            return true;
    return false;
}

bool pm_line_reader_blame(const PmLineReader *reader, GError **error)
{
    g_prefix_error(error, "%s:%zu: ", reader->source->path, reader->number);
    return false;
}

/* Far above any counter, and so far below PM_LARGEST_VALUE that products and sums stay there too. */
#define LARGEST_AMOUNT 1e30

const char *pm_peek_text(PmStream *stream, size_t bytes)
{
    size_t available;
    return pm_stream_peek(stream, bytes, &available);
}

char *pm_copy_start(PmStream *stream, size_t bytes)
{
    const char *text = pm_peek_text(stream, bytes);
    return g_strndup(text, strnlen(text, bytes));
}

void pm_cut_into_words(char *line, GPtrArray *words)
{
    g_ptr_array_set_size(words, 0);
    for (char *at = line; *(at = (char *)pm_skip_blanks(at)); at++) {
        g_ptr_array_add(words, at);
        if (!*(at = (char *)pm_skip_word(at)))
            return;
        *at = '\0';
    }
}

bool pm_word_to_amount(const char *word, double *amount)
{
    const char *end = word ? pm_parse_number(word, amount) : NULL;
    return end && !*end && *amount >= 0 && *amount <= LARGEST_AMOUNT;
}

bool pm_word_to_int(const char *word, int *number)
{
    guint64 parsed = 0;
    bool ok = word && g_ascii_string_to_unsigned(word, 10, 0, G_MAXINT - 1, &parsed, NULL);
    *number = (int)parsed;
    return ok;
}
