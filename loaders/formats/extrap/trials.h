/* Makes a trial of each point and repetition of an Extra-P experiment. */
#pragma once

#include "loaders/formats/extrap/experiment.h"

bool pm_extrap_make_trials(const PmSource *source, const PmExtrap *experiment, const PmRequest *request,
                           GPtrArray *trials, GError **error);
