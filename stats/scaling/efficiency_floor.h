/* The largest measured count whose efficiency is still at or above a floor. */
#pragma once

#include "stats/scaling/scaling.h"

/* Efficiency's table total, with the further columns floor and largest_above_floor (1 or 0). */
PmTable *pm_efficiency_floor_total_table(const PmScaling *scaling, double floor);

/* A row for each series: that count and the next one measured. Also says the result in notes. Its plot data
 * are the table above. */
PmTable *pm_efficiency_floor_table(const PmScaling *scaling, double floor);
