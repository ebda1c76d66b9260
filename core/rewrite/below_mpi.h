/* Takes the samples below an excluded MPI call out of a trial, as they are that call's time. */
#pragma once

#include "core/trial/trial.h"

/* True if that may be needed, so that the call paths must be loaded. `excluded` may be NULL. */
bool pm_may_exclude_mpi(const GPtrArray *excluded);

/* The calls themselves stay, for a view to drop. Keeps the events of these kinds. */
void pm_trial_drop_below_mpi(PmTrial *trial, const GPtrArray *excluded, unsigned kinds);
