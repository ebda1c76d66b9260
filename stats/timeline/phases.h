/* Finds the phases of a run: the stretches of time in which it behaves alike. */
#pragma once

#include "stats/timeline/sliced.h"

/* Its plot data is the table of the events. */
PmTable *pm_timeline_phases_table(const PmSliced *sliced);
