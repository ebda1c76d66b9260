/* The tables that describe trials as they are: those of info, profile and matrix. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/table/table.h"
#include "core/view/view.h"

PmTable *pm_trials_table_new(bool with_addresses);

/* `view` is NULL for a trial with no threads, or with no metric to call its time. */
void pm_trials_table_add(PmTable *table, const PmTrial *trial, const PmView *view,
                         const PmSelection *selection);

PmTable *pm_metadata_table_new(void);
void pm_metadata_table_add(PmTable *table, const PmTrial *trial);

PmTable *pm_profile_table_new(PmField value, bool names_metrics);
void pm_profile_table_add(PmTable *table, const PmView *view);

PmTable *pm_matrix_table(const PmView *view, const PmMatrix *matrix);

/* Appends the cells `rank` and `thread`. */
void pm_table_put_thread(PmTable *table, const PmTrial *trial, size_t thread);

/* Appends those and a row of the matrix for each thread, wherever it is held. */
void pm_table_put_matrix(PmTable *table, const PmTrial *trial, const PmMatrix *matrix);
