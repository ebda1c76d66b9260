#include "loaders/parse/json_cursor.h"

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/base/text.h"

enum {
    FIRST_PEEK = 1 << 12,
    LONGEST_KEY_IN_PLACE = 1 << 8,
    LONGEST_CHARACTER = 16, /* as a pair of \u escapes, and some more */
};

static void pass(PmJsonCursor *cursor, const char *text, size_t length)
{
    cursor->line += pm_count_newlines(text, length);
    pm_stream_skip(cursor->stream, length);
}

/* Passes blanks, and shows at least FIRST_PEEK bytes unless the data ends. */
static inline const char *next_token(PmJsonCursor *cursor)
{
    for (;;) {
        size_t available, blanks = 0;
        const char *text = pm_stream_peek(cursor->stream, FIRST_PEEK, &available);
        for (char c; (c = text[blanks]) == ' ' || c == '\n' || c == '\t' || c == '\r'; blanks++)
            cursor->line += c == '\n';
        pm_stream_skip(cursor->stream, blanks);
        if (!blanks || available - blanks >= FIRST_PEEK)
            return text + blanks;
    }
}

char pm_json_cursor_peek(PmJsonCursor *cursor)
{
    return *next_token(cursor);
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

bool pm_json_cursor_number(PmJsonCursor *cursor, double *number)
{
    const char *text = next_token(cursor), *digits = text + (*text == '-');
    bool is_json = g_ascii_isdigit(*digits) && !(*digits == '0' && g_ascii_isdigit(digits[1]));
    const char *end = is_json ? pm_parse_number(text, number) : NULL;
    if (!end || end[-1] == '.' || end - text >= FIRST_PEEK)
        return false;
    pm_stream_skip(cursor->stream, (size_t)(end - text));
    return true;
}

bool pm_json_cursor_null(PmJsonCursor *cursor)
{
    bool is_null = strncmp(next_token(cursor), "null", strlen("null")) == 0;
    pm_stream_skip(cursor->stream, is_null ? strlen("null") : 0);
    return is_null;
}

/* Of the text that starts at `token`, with both quotes; 0 unless it is all ASCII and has no escapes. */
static size_t plain_text_length(const char *token)
{
    const char *at = token + 1;
    while (*token == '"' && (unsigned char)(*at - ' ') < 0x80 - ' ' && *at != '"' && *at != '\\')
        at++;
    return *token == '"' && *at == '"' ? (size_t)(at + 1 - token) : 0;
}

bool pm_json_cursor_text(PmJsonCursor *cursor, GString *text, const char *complaint, GError **error)
{
    const char *token = next_token(cursor);
    size_t length = plain_text_length(token);
    if (length) {
        memcpy(g_string_set_size(text, length - 2)->str, token + 1, length - 2);
        pm_stream_skip(cursor->stream, length);
        return true;
    }
    g_autoptr(json_t) value = pm_json_cursor_value(cursor, error);
    if (json_is_string(value))
        g_string_assign(text, json_string_value(value));
    return value && (json_is_string(value) || pm_fail(error, "%s", complaint));
}

bool pm_json_cursor_pass(PmJsonCursor *cursor, GError **error)
{
    double number;
    if (pm_json_cursor_number(cursor, &number))
        return true;
    g_autoptr(json_t) value = pm_json_cursor_value(cursor, error);
    return value != NULL;
}

bool pm_json_cursor_end(PmJsonCursor *cursor, GError **error)
{
    size_t left;
    next_token(cursor);
    pm_stream_peek(cursor->stream, 1, &left);
    return !left || refuse("end of file expected", error);
}

static inline bool take(PmJsonCursor *cursor, char wanted)
{
    bool found = *next_token(cursor) == wanted;
    pm_stream_skip(cursor->stream, found);
    return found;
}

static bool take_member(PmJsonCursor *cursor, PmJsonMember member, void *data, GError **error)
{
    const char *token = next_token(cursor);
    size_t length = plain_text_length(token);
    char plain[LONGEST_KEY_IN_PLACE];
    const char *key = plain;
    g_autoptr(json_t) value = NULL;
    if (length && length < sizeof plain) {
        memcpy(plain, token + 1, length - 2);
        plain[length - 2] = '\0';
        pm_stream_skip(cursor->stream, length);
    } else if ((value = pm_json_cursor_value(cursor, error))) {
        key = json_string_value(value);
    } else {
        return false;
    }
    return key && take(cursor, ':') ? member(key, data, error) : refuse("a key and ':' expected", error);
}

bool pm_json_cursor_object(PmJsonCursor *cursor, PmJsonMember member, void *data, GError **error)
{
    if (!take(cursor, '{'))
        return refuse("'{' expected", error);
    if (take(cursor, '}'))
        return true;
    do {
        if (!take_member(cursor, member, data, error))
            return false;
    } while (take(cursor, ','));
    return take(cursor, '}') || refuse("',' or '}' expected", error);
}

bool pm_json_cursor_array(PmJsonCursor *cursor, PmJsonElement element, void *data, GError **error)
{
    if (!take(cursor, '['))
        return refuse("'[' expected", error);
    if (take(cursor, ']'))
        return true;
    do {
        if (!element(data, error))
            return false;
    } while (take(cursor, ','));
    return take(cursor, ']') || refuse("',' or ']' expected", error);
}
