/* A team is a rank's first thread and its workers. While the first thread is in MPI or in a serial section,
 * the workers idle, and a profiler books that to a barrier, to their root, or nowhere. This books it to what
 * they wait for, so that the rules see the whole cost of an event in the event itself. */
#pragma once

#include "mining/diagnose/context/time_budget.h"

static inline bool pm_thread_is_first(const PmTrial *trial, size_t thread)
{
    return !thread || pm_trial_thread(trial, thread - 1)->rank != pm_trial_thread(trial, thread)->rank;
}

/* A view with the events of `recorded` in the same order, which borrows from it. It has the budget's
 * activities, and only exclusive values by thread. The budget's events get the same values. */
PmView *pm_team_view_new(PmTimeBudget *budget, const PmView *recorded);
void pm_team_view_free(PmView *view);
