/* Finds the rows of a timing table that are no runs, such as totals and failed jobs, and reports them. Labels
 * the other rows with their section. */
#pragma once

#include "core/trial/request.h"
#include "loaders/parse/csv_reader.h"

typedef enum {
    PM_SKIP_UNREADABLE,
    PM_SKIP_FAILED,
    PM_SKIP_ZERO,
    PM_SKIP_NOT_COMPLETED,
    PM_SKIP_SUMMARY,
    PM_SKIP_JOB_STEP,
    PM_SKIP_COMMENTED,
    PM_SKIP_TITLE,
    PM_SKIP_REASONS,
} PmSkipReason;

typedef struct {
    const PmCsvReader *csv;
    int job_id, job_name, job_state, run; /* columns; -1 if absent */
    GArray *statuses;                     /* of int: the columns that tell whether a run succeeded */
    const char *first_failure;            /* such as "exit_code 139"; interned */
    GArray *lines[PM_SKIP_REASONS];
    char *first_unreadable; /* the row as it is written */
} PmSkips;

/* The reader is at its first row. */
PmSkips *pm_skips_new(const PmCsvReader *csv, const PmRequest *request);
void pm_skips_free(PmSkips *skips);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSkips, pm_skips_free)

void pm_skips_add(PmSkips *skips, PmSkipReason reason, size_t line);

/* Adds the current row, and returns true, if it says of itself that it is no finished run. */
bool pm_skips_take_row(PmSkips *skips);

/* Tells the user what was skipped; as an error unless `any_run` is left. */
bool pm_skips_report(const PmSkips *skips, bool any_run, GError **error);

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
