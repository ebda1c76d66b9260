#include "loaders/parse/json.h"

#include <string.h>

#include "core/base/limits.h"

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
