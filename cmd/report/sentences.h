/* The sentences that sum up each table of a report, for PmPartPlan.tell. */
#pragma once

#include "cmd/output/html.h"
#include "cmd/report/report.h"
#include "core/base/phrases.h"

typedef bool PmTeller(PmReportPart *part, const PmReport *report);

/* on_study.c */
PmTeller pm_tell_speedup, pm_tell_efficiency, pm_tell_pop, pm_tell_breakdown, pm_tell_losses, pm_tell_model,
    pm_tell_predictions, pm_tell_history, pm_tell_gate, pm_tell_changed_settings, pm_tell_repeats;

/* on_trial.c */
PmTeller pm_tell_profile, pm_tell_imbalance, pm_tell_causes, pm_tell_roles, pm_tell_clusters,
    pm_tell_centroids, pm_tell_topology, pm_tell_outliers, pm_tell_variance, pm_tell_loadings,
    pm_tell_correlation;

/* on_calls.c */
PmTeller pm_tell_tree, pm_tell_counters, pm_tell_messages, pm_tell_io, pm_tell_memory;

/* on_gpu.c */
PmTeller pm_tell_gpu_ranks, pm_tell_gpu_kernels, pm_tell_gpu_copies, pm_tell_gpu_idle;

/* sentences.c */
PmTeller pm_tell_findings, pm_tell_trials, pm_tell_metadata;

/* A cell or a number as a sentence has it. All are interned. */
const char *pm_say_number(const PmTable *table, size_t row, const char *column);
const char *pm_say_event(const PmTable *table, size_t row, const char *column);

/* By size, whatever the sign; 0 for a table without rows. */
size_t pm_row_of_largest(const PmTable *table, const char *column);

typedef struct {
    size_t row;
    double value;
} PmRankedRow;

/* Sorts them from the largest value down. */
void pm_rank_rows(GArray *rows);

/* on_timeline.c */
bool pm_tell_phases(PmReportPart *part, const PmReport *report);
bool pm_tell_ranks_in_time(PmReportPart *part, const PmReport *report);
