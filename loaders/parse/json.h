/* Reads a whole file of JSON as one value, through Jansson. */
#pragma once

#include <jansson.h>

#include "loaders/io/stream.h"
#include "loaders/loader.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* `flags` are Jansson's. Every number comes as a real, so that none is too large. */
json_t *pm_json_document_read(const PmSource *source, size_t flags, GError **error);

/* A member's text; NULL if there is no such member or it is no text. */
static inline const char *pm_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Peeks at `wanted` bytes, and returns them from the opening brace on; NULL if they start no object. */
const char *pm_json_peek_object(PmStream *stream, size_t wanted);
