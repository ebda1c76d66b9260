/* Under MPI, divides a trial's threads among the processes, and merges what they have read into one trial. */
#pragma once

#include "core/trial/trial.h"

/* The texts of all processes, in process order. */
GPtrArray *pm_gather_texts(const GPtrArray *texts);

/* Replaces this process's GVariants of one type by those of all. */
void pm_gather_variants(GPtrArray *variants, const char *type);

/* Each process has filled in the threads of trial->share, and gets the others. */
void pm_gather_threads(PmTrial *trial);

/* This process's part of the trial's ordered threads, such that all have as many to read. The threads' extras
 * are not passed between processes, so each reads the whole trial if the request has them. */
PmRowRange pm_gather_assign_rows(const PmTrial *trial, const PmRequest *request);

/* After each process has read the threads of trial->share: gives all the same list of events, and
 * what the others learnt about their threads. The rows stay where they are; pm_trial_finish adds up the sums.
 */
void pm_gather_trial(PmTrial *trial);
