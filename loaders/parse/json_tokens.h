/* Passes the tokens of a JSON file to callbacks as they stream by, through YAJL. It is for files that are too
 * large for json.h. Texts are bytes, and need not be UTF-8. */
#pragma once

#include <yajl/yajl_parse.h>

#include "loaders/io/parts.h"
#include "loaders/loader.h"

/* The first member of the callbacks' data. */
typedef struct {
    size_t count;      /* the callbacks add to it, so that a token without an end is noticed */
    const char *fault; /* a callback that returns 0 sets this, or else it has read enough */
    bool is_cut;       /* the file ended inside its value */
    char offender;     /* the last character that was read, if the file is no JSON */

    /* For a long array of objects, its records, which workers may share. The callbacks count each one's end.
     */
    const PmPieceReader *parts;
    size_t records;
} PmJsonTokens;

/* Errors name the file and the line. */
bool pm_json_read_tokens(const PmSource *source, const yajl_callbacks *callbacks, PmJsonTokens *tokens,
                         GError **error);

/* For a PmPieceReader. A part starts with the comma before a record, and the callbacks see it as an array
 * whose first value is null. */
const char *pm_json_next_record(const void *whole, const char *bytes, const char *end);
bool pm_json_read_part(const char *bytes, size_t length, const yajl_callbacks *callbacks,
                       PmJsonTokens *tokens);
