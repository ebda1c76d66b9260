#include "loaders/parse/json_tokens.h"

#include "core/base/limits.h"

enum {
    CHUNK = 1 << 16
};

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(yajl_handle, yajl_free, NULL)

static size_t count_lines(const char *bytes, size_t length)
{
    size_t lines = 0;
    for (const char *at = bytes; (at = memchr(at, '\n', length - (size_t)(at - bytes))); at++)
        lines++;
    return lines;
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
    g_auto(yajl_handle) parser = yajl_alloc(callbacks, NULL, tokens);
    yajl_config(parser, yajl_dont_validate_strings, true);
    /* YAJL scans an open token again with each chunk, so the chunks grow with it. */
    for (size_t line = 1, open = 0, length;;) {
        const char *bytes = pm_stream_peek(source->stream, MAX(CHUNK, open / 2), &length);
        if (!length)
            break;
        size_t before = tokens->count;
        yajl_status status = yajl_parse(parser, (const unsigned char *)bytes, length);
        size_t used = status == yajl_status_ok ? length : MIN(yajl_get_bytes_consumed(parser), length);
        line += count_lines(bytes, used);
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
    }
    tokens->is_cut = yajl_complete_parse(parser) != yajl_status_ok;
    return true;
}
