/* Collects the rows of a table that are no runs, to name them all in one remark. */
#pragma once

#include "loaders/tables/grid.h"

/* The first three mean that a run is lost. */
typedef enum {
    PM_SKIP_UNREADABLE,
    PM_SKIP_FAILED,
    PM_SKIP_ZERO,
    PM_SKIP_SUMMARY,
    PM_SKIP_COMMENTED,
    PM_SKIP_TITLE,
    PM_SKIP_REASONS,
} PmSkipReason;

typedef struct {
    GArray *lines[PM_SKIP_REASONS];
    const char *examples[PM_SKIP_REASONS]; /* interned; may be NULL */
} PmSkips;

void pm_skips_add(PmSkips *skips, PmSkipReason reason, size_t line, const char *example);

/* Says what was skipped. Fails if no run is left. */
bool pm_skips_report(const PmSkips *skips, const char *path, bool any_run, GError **error);
void pm_skips_clear(PmSkips *skips);
