/* Hands over the lines of a program's output, which may be huge, redrawn with carriage returns, or coloured.
 */
#pragma once

#include "loaders/io/stream.h"

/* Returns false to stop. */
typedef bool (*PmLineVisitor)(const char *line, size_t number, void *data);

/* Of a very long line, only the start and the end are handed over. A binary file and a script have no lines.
 * `only_start` consumes nothing. */
void pm_output_lines(PmStream *stream, bool only_start, PmLineVisitor visit, void *data);
