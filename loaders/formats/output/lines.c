#include "loaders/formats/output/lines.h"

enum {
    PIECE = 1 << 16,
    LONGEST = 1024,
    TEXT_START = 1024, /* in which text has no NUL; a crash may leave them further on */
};

typedef struct {
    char text[LONGEST + 1];
    size_t length, number;
    bool is_in_escape;
} Line;

static bool hand_over(Line *line, PmLineVisitor visit, void *data)
{
    while (line->length && g_ascii_isspace(line->text[line->length - 1]))
        line->length--;
    line->text[line->length] = '\0';
    bool goes_on = !line->length || visit(line->text, line->number, data);
    line->length = 0;
    line->is_in_escape = false;
    return goes_on;
}

static void append(Line *line, char byte)
{
    if (byte == '\033' || line->is_in_escape) {
        line->is_in_escape = !g_ascii_isalpha(byte);
        return;
    }
    /* A space that does not break. */
    if (byte == '\xa0' && line->length && line->text[line->length - 1] == '\xc2') {
        line->text[line->length - 1] = ' ';
        return;
    }
    if (line->length == LONGEST) {
        line->length = LONGEST / 2;
        memmove(line->text + LONGEST / 4, line->text + LONGEST - LONGEST / 4, LONGEST / 4);
        line->text[LONGEST / 4] = '|';
    }
    line->text[line->length++] = byte;
}

void pm_output_lines(PmStream *stream, bool only_start, PmLineVisitor visit, void *data)
{
    Line line = {.number = 1};
    size_t available;
    const char *bytes = pm_stream_peek(stream, PIECE, &available);
    if (memchr(bytes, '\0', MIN(available, TEXT_START)) || g_str_has_prefix(bytes, "#!"))
        return;
    bool has_newlines = memchr(bytes, '\n', available) || available >= PIECE;
    while (available) {
        size_t length = MIN(available, PIECE);
        for (size_t i = 0; i < length; i++) {
            if (bytes[i] != '\n' && bytes[i] != '\r' && bytes[i])
                append(&line, bytes[i]);
            else if (!hand_over(&line, visit, data))
                return;
            line.number += bytes[i] == '\n' || (bytes[i] == '\r' && !has_newlines);
        }
        if (only_start)
            break;
        pm_stream_skip(stream, length);
        bytes = pm_stream_peek(stream, 1, &available);
    }
    hand_over(&line, visit, data);
}
