/* The rows of a timing table that are no runs: which they are, and the report on them. */
#pragma once

#include "loaders/parse/csv_reader.h"

typedef enum {
    PM_SKIP_UNREADABLE,
    PM_SKIP_FAILED,
    PM_SKIP_NOT_COMPLETED,
    PM_SKIP_SUMMARY,
    PM_SKIP_JOB_STEP,
    PM_SKIP_COMMENTED,
    PM_SKIP_TITLE,
    PM_SKIP_REASONS,
} PmSkipReason;

typedef struct {
    const PmCsvReader *csv;
    int job_id, job_name, job_state, status, run; /* columns; -1 if absent */
    GArray *lines[PM_SKIP_REASONS];
    char *first_unreadable; /* the row as it is written */
} PmSkips;

/* The table is at its first row. `request_names_first` says that its first column is the count or the
 * time, and so no job's id. */
PmSkips *pm_skips_new(const PmCsvReader *csv, bool request_names_first);
void pm_skips_free(PmSkips *skips);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSkips, pm_skips_free)

void pm_skips_add(PmSkips *skips, PmSkipReason reason, size_t line);

/* Adds the current row, and returns true, if it says of itself that it is no finished run. */
bool pm_skips_take_row(PmSkips *skips);

/* Tells the user what was skipped; as an error unless `any_run` is left. */
bool pm_skips_report(const PmSkips *skips, bool any_run, GError **error);
