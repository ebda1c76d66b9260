/* Finds the lasting changes in a history of runs, and judges whether it ends in a regression. */
#pragma once

#include "stats/compare/history.h"

/* A sequence for each point of the study, or just for the runs `only`. The runs have their events, and are in
 * order. All is borrowed. */
PmHistory *pm_history_new(const PmStudy *study, const GPtrArray *only, PmHistoryOptions options,
                          GError **error);
