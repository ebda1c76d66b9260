/* Walks the outer objects of a JSON file as a stream, so that only one inner value is held at a time. */
#pragma once

#include <jansson.h>

#include "loaders/io/stream.h"

typedef struct {
    PmStream *stream;
    size_t line; /* starts at 1; errors do not name it */
} PmJsonCursor;

/* Passes blanks, and returns the next character without taking it; 0 at the end. */
char pm_json_cursor_peek(PmJsonCursor *cursor);

/* The next value, for the caller to release. */
json_t *pm_json_cursor_value(PmJsonCursor *cursor, GError **error);

/* Must take the member's value from the cursor. */
typedef bool (*PmJsonMember)(const char *key, void *data, GError **error);

/* Takes an object, member by member. */
bool pm_json_cursor_object(PmJsonCursor *cursor, PmJsonMember member, void *data, GError **error);
