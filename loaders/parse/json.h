/* Reads JSON through Jansson: a whole file as one value or, with a cursor, the members of its outer objects
 * one at a time. */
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

typedef struct {
    PmStream *stream;
    size_t line; /* starts at 1; errors do not name it */
} PmJsonCursor;

/* Passes blanks, and returns the next character without taking it; 0 at the end. */
char pm_json_cursor_peek(PmJsonCursor *cursor);

/* The next value, for the caller to release. */
json_t *pm_json_cursor_value(PmJsonCursor *cursor, GError **error);

/* The same for a text that its writer did not escape. It ends at the first quote that the next key or the end
 * of the object follows. */
json_t *pm_json_cursor_verbatim(PmJsonCursor *cursor, GError **error);

/* Must take the member's value from the cursor. */
typedef bool (*PmJsonMember)(const char *key, void *data, GError **error);

/* Takes an object, member by member. */
bool pm_json_cursor_object(PmJsonCursor *cursor, PmJsonMember member, void *data, GError **error);
