/* Trials with only statistics over their threads (PM_DETAIL_STATISTICS).
 *
 * Such a trial has one row, that of the mean thread, so a view of it gives the right means and formulas. The
 * row is no rank, and a command gets such a trial only if its request has `statistics_suffice`. Its cores,
 * ranks and all_threads are those of the run, or 0 if unknown.
 */
#pragma once

#include "core/trial/trial.h"

/* The group of a timer that overlaps others in a way that the input does not tell. It has an inclusive value,
 * and its exclusive one counts as 0. */
#define PM_OVERLAPPING_GROUP "OVERLAPPING"

/* The leading columns of the CSV that holds such trials. `slowest` is the run time. */
#define PM_STATISTICS_HEADER \
    "trial,event,metric,mean_exclusive,mean_inclusive,mean_calls,mean_child_calls,min_exclusive,max_" \
    "exclusive,max_inclusive,slowest,group"

/* For a loader, before pm_trial_finish. */
void pm_trial_mark_statistics(PmTrial *trial, size_t cores, size_t ranks);

/* Fails for such a trial. `who` needs the threads: "--ranks", "this command". */
bool pm_trial_require_threads(const PmTrial *trial, const char *who, GError **error);

/* Gives the values extremes and a slowest thread, all NAN as yet. */
void pm_values_open_extremes(PmValues *values, size_t n_events);

/* All NAN if `values` is NULL or has none. */
PmExtremes pm_extremes_of(const PmValues *values, uint32_t event);
