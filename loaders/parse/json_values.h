/* Reads JSON as scripts and harnesses write it: one value, or one after another as in JSON Lines, and with
 * Python's NaN and Infinity, which become null. */
#pragma once

#include "loaders/parse/json.h"

typedef struct {
    json_t *value;
    size_t line; /* where it starts */
} PmJsonValue;

/* Returns an array of PmJsonValue that owns them. Every number comes as a real.
 *
 * With `may_be_cut`, a file that ends inside an array of its outer object gives the elements that are whole,
 * and a warning. With `skip_damaged`, so does a line of JSON Lines that is not valid. */
GArray *pm_json_values_read(const PmSource *source, bool may_be_cut, bool skip_damaged, GError **error);

/* A scalar as the cell of a table: "" for null, and NULL for an array, an object or no value. Interned. */
const char *pm_json_cell(const json_t *value);
