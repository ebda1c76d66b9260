/* Finds all the tables in a text, whether it is a document or only aligned columns. */
#pragma once

#include "loaders/tables/tables.h"

/* A PmGridFinder. */
bool pm_find_text_tables(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error);

/* For a probe: how well the tables match that are written in markup or drawn with lines, or else those that
 * are aligned. A text that is mostly prose is never likely. */
PmMatch pm_marked_tables_match(PmStream *stream);
PmMatch pm_aligned_tables_match(PmStream *stream);
