/* Converts values and metadata to TAU's conventions, for the writers of TAU text and .ppk. */
#pragma once

#include "loaders/export/export.h"

/* Warns of what neither format can hold. */
void pm_tau_export_warn_of_gaps(const PmExport *export);

/* A cell of a row, with times in microseconds and a stand-in for each field that the input lacks. */
PmCell pm_tau_export_cell(PmExport *export, const PmMetric *metric, const PmRow *row, size_t position);

PmMetadata *pm_tau_export_trial_pairs(const PmTrial *trial);

/* A thread's own pairs, with those that a loader needs to find its host and to tell a GPU stream. */
PmMetadata *pm_tau_export_thread_pairs(PmExport *export, size_t index);
