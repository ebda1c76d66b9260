/* The POP efficiencies, which split the lost time into uneven work, communication and added work. */
#pragma once

#include "stats/scaling/scaling.h"

/* The runs must have their events. Fails if the model does not apply to them. */
PmTable *pm_pop_table(const PmStudy *study, GError **error);
