/* The tables and the verdict of diff. */
#pragma once

#include "core/table/table.h"
#include "stats/compare/diff.h"

/* For one pair its events or, if it has none, its total. For several pairs their totals, each followed by its
 * events if the user has chosen some. */
PmTable *pm_diff_events_table(const PmDiff *diff);

PmTable *pm_diff_total_table(const PmDiff *diff);
PmTable *pm_diff_summary_table(const PmDiff *diff);
PmTable *pm_diff_metadata_table(const PmDiff *diff);

/* Names the first few rows of that table in a note. */
void pm_diff_note_metadata(const PmDiff *diff);

/* Gives the verdict, and any reason to doubt a pass, as notes and warnings. */
void pm_diff_remark(const PmDiff *diff);
