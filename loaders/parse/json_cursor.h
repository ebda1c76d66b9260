/* Reads JSON a value at a time, so that a large file need not be held. Plain numbers and texts are read in
 * place, and all else by Jansson. */
#pragma once

#include "loaders/parse/json.h"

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

/* Must take one value from the cursor. */
typedef bool (*PmJsonElement)(void *data, GError **error);

/* Takes an array, element by element. */
bool pm_json_cursor_array(PmJsonCursor *cursor, PmJsonElement element, void *data, GError **error);

/* These take the next value only if it is of their kind. A number is up to PM_LARGEST_VALUE. */
bool pm_json_cursor_number(PmJsonCursor *cursor, double *number);
bool pm_json_cursor_null(PmJsonCursor *cursor);

/* Takes any value, and gives its text in `text`, or else fails with `complaint`. */
bool pm_json_cursor_text(PmJsonCursor *cursor, GString *text, const char *complaint, GError **error);

/* Takes any value, and drops it. */
bool pm_json_cursor_pass(PmJsonCursor *cursor, GError **error);

/* Fails unless only blanks are left. */
bool pm_json_cursor_end(PmJsonCursor *cursor, GError **error);
