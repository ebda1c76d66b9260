/* Loads a stored trial into memory. */
#pragma once

#include "core/trial/catalog.h"

/* `listed` is a PmStoredTrial. Reads only the chunks that the request needs, each in a transaction of its
 * own. */
PmTrial *pm_store_load(const PmCatalogEntry *listed, const PmRequest *request, GError **error);
