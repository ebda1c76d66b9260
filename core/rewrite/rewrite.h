/* Applies --rename, --category and --region to a trial as soon as it is loaded, in that order, and then drops
 * what lies below an excluded MPI call. Every analysis then sees the same events, whatever the input was, and
 * needs to know nothing of these options. */
#pragma once

#include "core/trial/trial.h"

/* What must be loaded for that, besides what the command asks for. */
PmRequest pm_rewrite_widen(PmRequest request);

/* `request` is the command's own. */
bool pm_rewrite_trial(PmTrial *trial, const PmRequest *request, GError **error);
