/* Reads one grid as runs: shapes it, chooses its count and its measure, and makes a trial of each row. */
#pragma once

#include "loaders/tables/measure_unit.h"
#include "loaders/tables/skipped_rows.h"

typedef struct {
    PmGrid *grid;
    const PmRequest *request;
    PmSkips skips;
    PmSurvey *survey;
    PmQuestion question;
    PmCountColumns count;
    const char *count_name; /* NULL if it has no count */
    bool has_several_counts;
    PmMeasureColumn measure;
    GArray *phases; /* of int: the columns that are parts of the measure */
} PmTableRuns;

/* It borrows both, and changes the grid. */
PmTableRuns *pm_table_runs_new(PmGrid *grid, const PmRequest *request);
void pm_table_runs_free(PmTableRuns *runs);

/* Leaves no remarks, since the table may be only one of many. */
bool pm_table_runs_understand(PmTableRuns *runs, GError **error);

/* After that has failed: says how the columns were understood, and offers the commands that would work. */
void pm_table_runs_offer(const PmTableRuns *runs);

/* After it has not. `table` is NULL, or tells this table from the others of its file. */
bool pm_table_runs_add_trials(PmTableRuns *runs, const char *table, GPtrArray *trials, GError **error);
