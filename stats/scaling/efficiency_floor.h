/* The largest measured count whose efficiency is still at or above a floor. */
#pragma once

#include "stats/scaling/scaling.h"

/* A row for each series: that count and the next one measured. Also says the result in notes. Its plot data
 * are efficiency's table total. */
PmTable *pm_efficiency_floor_table(const PmStudy *study, double floor);
