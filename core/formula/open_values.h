/* Decides which of a trial's metrics a loader must read: those that are requested, and the operands of
 * formulas. */
#pragma once

#include "core/trial/trial.h"

/* Gives values to each metric that is requested or that a formula needs, and returns the index of the main
 * one, whose files describe the trial. If the trial lacks the metric, the first gets values with no fields:
 * the trial can still be listed, or left out by its metadata. */
size_t pm_trial_open_values(PmTrial *trial, const PmRequest *request);
