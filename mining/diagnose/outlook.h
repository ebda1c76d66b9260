/* The sentences that open a diagnosis: how well the program scales, and how much faster it could be. */
#pragma once

#include "mining/diagnose/context/series_context.h"

/* Call it once all rules have run. Interned. */
const char *pm_outlook(const PmSeriesContexts *contexts);
