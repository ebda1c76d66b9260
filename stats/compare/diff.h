/* Two trials, or two sets of repeats, compared event by event. */
#pragma once

#include "core/table/table.h"
#include "stats/study/differences.h"

typedef struct {
    const GPtrArray *runs; /* of PmRunSummary, with their events: those before, then those after */
    size_t n_before;       /* each side has at least one */
    const PmSelection *selection;
} PmDiff;

/* Fails if the runs cannot be compared. Otherwise remarks on their repeats. */
bool pm_diff_check(const PmDiff *diff, GError **error);

/* The largest change first; for runs without events, the run time. Its plot data are the run time and then
 * the events. */
PmTable *pm_diff_events_table(const PmDiff *diff);

/* The run time alone, from that table. */
PmTable *pm_diff_total_table(const PmTable *events);

PmTable *pm_diff_metadata_table(const PmDiff *diff);

/* Names the first few rows of that table in a note. */
void pm_diff_note_metadata(const PmDiff *diff);
