/* The gate's rule: the present level of a history against its best lasting level since the baseline. */
#pragma once

#include "stats/compare/history.h"

/* The metadata key by which a run says that its slowdown is accepted. */
#define PM_ACCEPTED "accepted"

/* Sets the baseline of each sequence. Fails if --baseline names no run. */
bool pm_history_find_baselines(const PmHistory *history, GError **error);

/* Sets its `verdict`, once it has its segments. */
void pm_segmentation_judge(PmSegmentation *segmentation, const PmHistoryOptions *options);

/* The value of --accept that would accept its regression. Interned. */
const char *pm_segmentation_acceptance(const PmHistory *history, const PmSegmentation *segmentation);
