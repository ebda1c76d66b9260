/* The options of the commands that compare runs, and the reading of their inputs as one study. */
#pragma once

#include "cmd/cli/invocation.h"
#include "stats/study/study_build.h"

extern const PmOptionGroup pm_study_options;  /* --weak, --strong and --repeats, and: */
extern const PmOptionGroup pm_series_options; /* --series, --by, --role, --pool and the direction */

#define PM_STUDY_OPTION_NAMES "weak|strong|repeats|series|by|role|pool|higher-is-better|lower-is-better"

/* The options borrow from the invocation. */
bool pm_invocation_study_options(PmInvocation *invocation, PmComparison comparison, PmStudyOptions *options,
                                 GError **error);

/* Returns the runs of the command's inputs or, unless that is NULL, of `path`. */
GPtrArray *pm_invocation_read_runs(PmInvocation *invocation, const char *path, PmEventUse events,
                                   bool needs_counts, GError **error);

/* Reads the inputs, and says in a note how they were understood. */
PmStudy *pm_invocation_open_study(PmInvocation *invocation, PmComparison comparison, PmEventUse events,
                                  GError **error);

/* Fails, naming `what` was asked for, if the metric is a formula whose values do not add up. */
bool pm_study_adds_up(const PmStudy *study, const char *what, GError **error);
