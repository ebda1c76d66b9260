/* Builds a trial from an OTF2 trace. All files of this folder but otf2.c are built only where there is
 * libotf2. */
#pragma once

#include "core/trial/trial.h"

/* Fills and finishes a new trial, whose origin is the anchor file. */
bool pm_otf2_fill_trial(PmTrial *trial, const PmRequest *request, GError **error);
