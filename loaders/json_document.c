#include "loaders/json_document.h"

#include <string.h>

static size_t feed(void *buffer, size_t size, void *stream)
{
    size_t available;
    const char *bytes = pm_stream_peek(stream, 1, &available);
    size = MIN(size, available);
    memcpy(buffer, bytes, size);
    pm_stream_skip(stream, size);
    return size;
}

json_t *pm_json_document_read(const PmSource *source, size_t flags, GError **error)
{
    size_t available;
    pm_stream_skip(source->stream, pm_bom_length(pm_stream_peek(source->stream, 3, &available)));
    json_error_t fault;
    json_t *root = json_load_callback(feed, source->stream, flags | JSON_DECODE_INT_AS_REAL, &fault);
    if (!root)
        pm_fail(error, "%s:%d: is not valid JSON: %s; is the file cut off, or edited?", source->path,
                fault.line, fault.text);
    return root;
}

const char *pm_json_peek_object(PmStream *stream, size_t wanted)
{
    size_t available;
    const char *text = pm_stream_peek(stream, wanted, &available);
    text += pm_bom_length(text);
    text += strspn(text, " \t\r\n");
    return *text == '{' ? text : NULL;
}
