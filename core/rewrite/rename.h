/* Renames a trial's routines, in its call paths too, and merges the events that then coincide. */
#pragma once

#include "core/trial/trial.h"

/* Keeps the events of these kinds. Inclusive values can be merged only if the call paths were loaded. */
void pm_trial_rename(PmTrial *trial, const PmRewrite *rewrite, unsigned kinds);
