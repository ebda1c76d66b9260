/* Lists the trials of a store, from its tables alone. */
#pragma once

#include "store/description.h"

/* True for an SQLite file, with or without an address after it. */
bool pm_names_store(const char *input);

/* A PmLister, whose items are PmStoredTrial, in natural order. An address that matches nothing is an error.
 */
GPtrArray *pm_store_list(const char *input, GError **error);
