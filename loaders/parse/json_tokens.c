#include "loaders/parse/json_tokens.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#define BLANKS " \t\r\n"

enum {
    CHUNK = 1 << 16
};

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(yajl_handle, yajl_free, NULL)

const char *pm_json_next_record(G_GNUC_UNUSED const void *whole, const char *bytes, const char *end)
{
    for (const char *at = bytes; (at = memchr(at, '}', (size_t)(end - at)));) {
        const char *comma = ++at;
        comma += strspn(comma, BLANKS);
        if (comma < end && *comma == ',' && comma[1 + strspn(comma + 1, BLANKS)] == '{')
            return at;
    }
    return NULL;
}

static yajl_handle new_parser(const yajl_callbacks *callbacks, PmJsonTokens *tokens)
{
    yajl_handle parser = yajl_alloc(callbacks, NULL, tokens);
    yajl_config(parser, yajl_dont_validate_strings, true);
    return parser;
}

bool pm_json_read_part(const char *bytes, size_t length, const yajl_callbacks *callbacks,
                       PmJsonTokens *tokens)
{
    g_auto(yajl_handle) parser = new_parser(callbacks, tokens);
    return yajl_parse(parser, (const unsigned char *)"[null", strlen("[null")) == yajl_status_ok &&
           yajl_parse(parser, (const unsigned char *)bytes, length) == yajl_status_ok &&
           yajl_parse(parser, (const unsigned char *)"]", 1) == yajl_status_ok &&
           yajl_complete_parse(parser) == yajl_status_ok;
}

static bool refuse(yajl_handle parser, const char *path, size_t line, GError **error)
{
    unsigned char *text = yajl_get_error(parser, false, NULL, 0);
    const char *cause = strstr((char *)text, ": ");
    cause = cause ? cause + 2 : (char *)text;
    pm_fail(error, "%s:%zu: is not valid JSON: %.*s; is the file damaged, or edited?", path, line,
            (int)strcspn(cause, ".\n"), cause);
    yajl_free_error(parser, text);
    return false;
}

bool pm_json_read_tokens(const PmSource *source, const yajl_callbacks *callbacks, PmJsonTokens *tokens,
                         GError **error)
{
    g_auto(yajl_handle) parser = new_parser(callbacks, tokens);
    size_t parts_from = tokens->parts ? PM_BYTES_BEFORE_PIECES : SIZE_MAX;
    /* YAJL scans an open token again with each chunk, so the chunks grow with it. */
    for (size_t line = 1, open = 0, length;;) {
        const char *bytes = pm_stream_peek(source->stream, MAX(CHUNK, open / 2), &length);
        if (!length)
            break;
        size_t before = tokens->count, records = tokens->records;
        /* A closing brace is parsed alone, to see whether it ends a record. */
        const char *cut = pm_stream_offset(source->stream) >= parts_from && open < CHUNK
                              ? pm_json_next_record(NULL, bytes, bytes + length)
                              : NULL;
        length = cut ? MAX((size_t)(cut - bytes) - 1, 1) : length;
        yajl_status status = yajl_parse(parser, (const unsigned char *)bytes, length);
        size_t used = status == yajl_status_ok ? length : MIN(yajl_get_bytes_consumed(parser), length);
        line += pm_count_newlines(bytes, used);
        if (status == yajl_status_error) {
            tokens->offender = bytes[used - (used > 0)];
            return refuse(parser, source->path, line, error);
        }
        if (status != yajl_status_ok)
            return !tokens->fault || pm_fail(error, "%s:%zu: %s", source->path, line, tokens->fault);
        open = tokens->count == before ? open + length : 0;
        if (open > PM_LONGEST_LINE)
            return pm_fail(error,
                           "%s:%zu: a text is longer than %d MB, which is the limit; is the file damaged?",
                           source->path, line, PM_LONGEST_LINE >> 20);
        pm_stream_skip(source->stream, length);
        if (cut == bytes + 1 && tokens->records > records)
            parts_from = pm_read_pieces(source->stream, tokens->parts, tokens, &line);
    }
    tokens->is_cut = yajl_complete_parse(parser) != yajl_status_ok;
    return true;
}
