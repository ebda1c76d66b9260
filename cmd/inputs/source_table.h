/* The table `source` of profile: events beside their lines. */
#pragma once

#include "core/table/table.h"
#include "loaders/annotations/source_files.h"

/* A row for each row of a table of `events`, which becomes its plot data. */
PmTable *pm_source_table(PmTable *events, PmSourceFiles *sources, size_t most_lines);
