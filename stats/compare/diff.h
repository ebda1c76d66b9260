/* Two trials, or two sets of repeats, compared event by event. */
#pragma once

#include "core/table/table.h"
#include "stats/study/differences.h"
#include "stats/study/study.h"

typedef struct {
    PmStudy *study;  /* its runs have their events: those before, then those after */
    size_t n_before; /* each side has at least one */
} PmDiff;

/* Fails if the runs of a side are no repeats, or the sides cannot be compared. It borrows the runs. */
PmDiff *pm_diff_new(GPtrArray *before, GPtrArray *after, PmStudyOptions options, GError **error);
void pm_diff_free(PmDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmDiff, pm_diff_free)

/* The largest change first; for runs without events, the run time. Its plot data are the run time and then
 * the events. */
PmTable *pm_diff_events_table(const PmDiff *diff);

/* The run time alone, from that table. */
PmTable *pm_diff_total_table(const PmTable *events);

PmTable *pm_diff_metadata_table(const PmDiff *diff);

/* Names the first few rows of that table in a note. */
void pm_diff_note_metadata(const PmDiff *diff);
