/* Opens a study across counts for the scaling commands, with the baseline that the user chose. */
#pragma once

#include "cmd/inputs/study_input.h"
#include "stats/scaling/scaling.h"

/* For PmCommand.groups. */
extern const PmOptionGroup *const pm_scaling_groups[];

bool pm_option_check_steps(const PmArguments *arguments, GError **error);

/* One count is enough for it. */
PmStudy *pm_invocation_open_counts(PmInvocation *invocation, PmEventUse events, GError **error);

/* Opens the study for speedup or efficiency, as far as the wanted tables need it, and adds the table events.
 */
PmStudy *pm_invocation_start_scaling(PmInvocation *invocation, bool of_efficiency, GError **error);
