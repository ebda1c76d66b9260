/* Finds the routines that are so short and so often called that timing them distorts the run. */
#pragma once

#include "core/table/table.h"
#include "core/trial/trial.h"
#include "core/view/selection.h"

/* A routine is over the limits on a thread with more than `calls` calls of under `microseconds` each. */
typedef struct {
    double calls, microseconds;
} PmOverheadLimits;

/* Those at which TAU throttles by default. */
#define PM_OVERHEAD_LIMITS ((PmOverheadLimits){100000, 10})

/* What the trial must hold for each thread, of its default metric or, if it has none, of its first. */
#define PM_OVERHEAD_FIELDS (PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS))

/* The selected routines, other than MPI's, that are throttled or over the limits on some thread; the most
 * called first. The selection's level must be flat. */
PmTable *pm_overhead_table(const PmTrial *trial, PmSelection *selection, PmOverheadLimits limits,
                           GError **error);

/* The text of a TAU selective-instrumentation file that excludes the routines of that table. One that the
 * file cannot name without hitting another of the trial is left out, with a warning. */
char *pm_select_file_text(const PmTable *overhead, const PmTrial *trial);
