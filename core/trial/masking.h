/* Masks the secrets of a trial's metadata (core/base/secrets.h). */
#pragma once

#include "core/trial/trial.h"

/* Masks the pairs of the trial and of its threads, and returns true if that changed any. Unless the user
 * shows secrets, a note names their keys. */
bool pm_trial_mask_secrets(PmTrial *trial);
