/* What a row of a timing table means among the others, which shows only once all are read. */
#pragma once

#include "loaders/formats/csv/timing_skips.h"

typedef struct {
    size_t line;
    const char *section;       /* the title above it; may be NULL */
    const char *summary_label; /* interned; NULL unless a cell says "Total" or the like */
    bool serial;               /* that word stands in place of its count */
} PmRunContext;

/* In both of these, `contexts` has one for each trial. */

/* "Total" on one row sums up the others. On several it may be a phase or a kernel, and stays. */
void pm_drop_lone_summaries(GPtrArray *trials, GArray *contexts, PmSkips *skips);

/* Gives keys to what tells runs apart outside the columns, so that they are not averaged unnoticed. */
void pm_name_sections_and_serial_runs(const GPtrArray *trials, const GArray *contexts);

/* hyperfine fills the parameters into `command`, which is then no series. It runs its commands in the same
 * order for each setting of the parameters, so the order tells them apart. */
void pm_name_hyperfine_variants(const GPtrArray *trials, const GPtrArray *column_names);
