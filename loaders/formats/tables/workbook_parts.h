/* The XML files inside an .xlsx workbook, which is a zip file. */
#pragma once

#include "loaders/loader.h"
#include "loaders/parse/xml.h"

/* Those that hold or describe cells, as GBytes by their paths in lower case. Fails before it unpacks any if
 * they are over the limit. */
GHashTable *pm_workbook_unpack(const PmSource *source, GError **error);

/* True also if there is no such part. The handlers get the names of elements with their prefixes. */
bool pm_workbook_parse(GHashTable *parts, const char *path, const char *part, const PmXmlHandlers *handlers,
                       void *data, GError **error);
