/* Makes one trial of the shares that several processes have read. */
#pragma once

#include "core/trial.h"

/* The texts of all processes, in process order. */
GPtrArray *pm_pool_texts(const GPtrArray *texts);

/* This process's part of the trial's ordered threads, such that all have as many to read. */
PmShare pm_pool_assign_share(const PmTrial *trial);

/* After each process has read the threads of trial->share into `values`: gives all the same list of events,
 * the same sums, and what the others learnt about their threads. The rows stay where they are. */
void pm_pool_trial(PmTrial *trial, PmValues *values);
