/* Narrows a trial to what runs inside one routine, which becomes the root of its call paths. */
#pragma once

#include "core/trial/trial.h"

/* A thread's time becomes the region's inclusive value. If the trial does not tell what runs inside, this
 * fails, or keeps only that time if the request allows. */
bool pm_trial_narrow(PmTrial *trial, const PmRequest *request, GError **error);
