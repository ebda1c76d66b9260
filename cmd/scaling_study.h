/* What speedup and efficiency share: their options, and the way from inputs to tables. */
#pragma once

#include "cmd/call.h"

extern const PmOption pm_scaling_options[];

bool pm_run_scaling(PmCall *call, bool of_efficiency, GError **error);
