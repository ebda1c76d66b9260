#include "loaders/parse/line_reader.h"

#include <string.h>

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
    GString *line = g_string_truncate(reader->line, 0);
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
    g_string_append_len(line, text, (gssize)length);
    pm_stream_skip(stream, length + reader->is_whole);
    if (!reader->number++)
        g_string_erase(line, 0, (gssize)pm_bom_length(line->str));
    if (line->len && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    return true;
}

bool pm_line_reader_next(PmLineReader *reader)
{
    while (read_line(reader))
        if (strspn(reader->line->str, " \t\r") < reader->line->len)
            return true;
    return false;
}

bool pm_line_reader_blame(const PmLineReader *reader, GError **error)
{
    g_prefix_error(error, "%s:%zu: ", reader->source->path, reader->number);
    return false;
}
