#include "loaders/parse/json.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"

typedef struct {
    PmStream *stream;
    size_t text_bytes; /* of the open text, with its quote; 0 outside one */
    bool is_escaped;
} Feed;

/* Ends early at a text that is too long, as Jansson has no such limit. */
static size_t read_more(void *buffer, size_t size, void *data)
{
    Feed *feed = data;
    size_t available, count = 0;
    const char *bytes = pm_stream_peek(feed->stream, 1, &available);
    for (; count < MIN(size, available) && feed->text_bytes <= PM_LONGEST_LINE; count++) {
        if (bytes[count] == '"' && !feed->is_escaped)
            feed->text_bytes = !feed->text_bytes;
        else if (feed->text_bytes)
            feed->text_bytes++;
        feed->is_escaped = bytes[count] == '\\' && !feed->is_escaped;
    }
    memcpy(buffer, bytes, count);
    pm_stream_skip(feed->stream, count);
    return count;
}

json_t *pm_json_document_read(const PmSource *source, size_t flags, GError **error)
{
    Feed feed = {.stream = source->stream};
    json_error_t fault;
    json_t *root = json_load_callback(read_more, &feed, flags | JSON_DECODE_INT_AS_REAL, &fault);
    if (!root && feed.text_bytes > PM_LONGEST_LINE)
        pm_fail(error, "%s:%d: a text is longer than %d MB, which is the limit; is the file damaged?",
                source->path, fault.line, PM_LONGEST_LINE >> 20);
    else if (!root)
        pm_fail(error, "%s:%d: is not valid JSON: %s; is the file cut off, or edited?", source->path,
                fault.line, fault.text);
    return root;
}

const char *pm_json_peek_object(PmStream *stream, size_t wanted)
{
    size_t available;
    const char *text = pm_stream_peek(stream, wanted, &available);
    text += strspn(text, " \t\r\n");
    return *text == '{' ? text : NULL;
}

enum {
    FIRST_PEEK = 1 << 12,
    LONGEST_CHARACTER = 16, /* as a pair of \u escapes, and some more */
};

static void pass(PmJsonCursor *cursor, const char *text, size_t length)
{
    cursor->line += pm_count_newlines(text, length);
    pm_stream_skip(cursor->stream, length);
}

char pm_json_cursor_peek(PmJsonCursor *cursor)
{
    for (;;) {
        size_t available;
        const char *text = pm_stream_peek(cursor->stream, 1, &available);
        size_t blanks = strspn(text, " \t\r\n");
        if (!blanks)
            return *text;
        pass(cursor, text, blanks);
    }
}

static bool refuse(const char *cause, GError **error)
{
    return pm_fail(error, "is not valid JSON: %s; is the file cut off, or is there a quote in a name?",
                   cause);
}

json_t *pm_json_cursor_value(PmJsonCursor *cursor, GError **error)
{
    pm_json_cursor_peek(cursor);
    for (size_t wanted = FIRST_PEEK, available;; wanted = MIN(2 * available, PM_LONGEST_LINE)) {
        const char *text = pm_stream_peek(cursor->stream, wanted, &available);
        json_error_t state;
        json_t *value = json_loadb(
            text, available, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &state);
        size_t used = MIN((size_t)state.position, available);
        bool needs_more = !value && available >= wanted && used + LONGEST_CHARACTER >= available;
        if (needs_more && available < PM_LONGEST_LINE)
            continue;
        pass(cursor, text, used);
        if (needs_more)
            pm_fail(error, "a value is longer than %d MB, which is the limit; is the file damaged?",
                    PM_LONGEST_LINE >> 20);
        else if (!value)
            refuse(state.text, error);
        return value;
    }
}

static bool ends_member(const char *after_quote)
{
    const char *mark = after_quote + strspn(after_quote, " \t\r\n");
    return *mark == '}' || (*mark == ',' && mark[1 + strspn(mark + 1, " \t\r\n")] == '"');
}

json_t *pm_json_cursor_verbatim(PmJsonCursor *cursor, GError **error)
{
    bool is_text = pm_json_cursor_peek(cursor) == '"';
    for (size_t wanted = FIRST_PEEK, available; is_text && wanted <= PM_LONGEST_LINE;
         wanted = 2 * available) {
        const char *text = pm_stream_peek(cursor->stream, wanted, &available), *end = strchr(text + 1, '"');
        while (end && !ends_member(end + 1))
            end = strchr(end + 1, '"');
        if (end) {
            json_t *value = json_stringn_nocheck(text + 1, (size_t)(end - text - 1));
            pass(cursor, text, (size_t)(end - text + 1));
            return value;
        }
        if (available < wanted)
            break;
    }
    return pm_json_cursor_value(cursor, error);
}

static bool take(PmJsonCursor *cursor, char wanted)
{
    bool found = pm_json_cursor_peek(cursor) == wanted;
    pm_stream_skip(cursor->stream, found);
    return found;
}

bool pm_json_cursor_object(PmJsonCursor *cursor, PmJsonMember member, void *data, GError **error)
{
    if (!take(cursor, '{'))
        return refuse("'{' expected", error);
    if (take(cursor, '}'))
        return true;
    do {
        json_t *key = pm_json_cursor_value(cursor, error);
        bool ok =
            key && (json_is_string(key) && take(cursor, ':') ? member(json_string_value(key), data, error)
                                                             : refuse("a key and ':' expected", error));
        json_decref(key);
        if (!ok)
            return false;
    } while (take(cursor, ','));
    return take(cursor, '}') || refuse("',' or '}' expected", error);
}
