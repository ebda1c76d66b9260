/* Makes a study of some runs: leaves out those that failed, counts the rest, parts them into series, and
 * chooses their measure, their baselines and their kind of scaling. */
#pragma once

#include "stats/study/study.h"

/* Keeps a reference to the runs, and sets their `count`, `value` and `work`. */
PmStudy *pm_study_new(GPtrArray *runs, PmStudyOptions options, GError **error);
void pm_study_free(PmStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStudy, pm_study_free)

/* Gives every series the same baseline. */
void pm_study_share_baseline(PmStudy *study, const PmPoint *baseline);

/* The same with the runs of another input, which `name` stands for in messages. */
bool pm_study_take_baseline(PmStudy *study, GPtrArray *runs, const char *name, GError **error);

/* Fails if no point has a baseline other than itself. */
bool pm_study_check_counts(const PmStudy *study, GError **error);

/* Gives each series its own point at `count`, and those that share a baseline the best of theirs. */
bool pm_study_baseline_at(PmStudy *study, double count, GError **error);

/* Fails, and offers each reading, if a size that grows with the count has left no curve. */
bool pm_study_check_sizes(const PmStudy *study, GError **error);
