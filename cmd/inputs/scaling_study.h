/* Reads the inputs of a scaling command, and groups their runs into series. */
#pragma once

#include "cmd/cli/invocation.h"
#include "stats/scaling/scaling.h"

extern const PmOptionGroup pm_series_options; /* only --by and --series */

/* For PmCommand.groups. */
extern const PmOptionGroup *const pm_scaling_groups[];

typedef struct {
    PmScaling scaling;
    bool has_events; /* every run has them */
    GPtrArray *runs, *all_series, *baseline_runs, *baseline_series;
} PmScalingStudy;

/* Reads the inputs as the scaling options say. The runs need only measure the same thing. */
PmScalingStudy *pm_invocation_open_runs(PmInvocation *invocation, PmEventUse events, GError **error);

/* The same, and warns of mixed settings. */
PmScalingStudy *pm_invocation_open_counts(PmInvocation *invocation, PmEventUse events, GError **error);

/* Fails, naming `what` was asked for, if the metric is a formula whose values do not add up. */
bool pm_scaling_study_adds_up(const PmScalingStudy *study, const char *what, GError **error);

void pm_scaling_study_free(PmScalingStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmScalingStudy, pm_scaling_study_free)

/* Opens the study for speedup or efficiency, as far as the wanted tables need it, and adds the table events.
 */
PmScalingStudy *pm_invocation_start_scaling(PmInvocation *invocation, bool of_efficiency, GError **error);
