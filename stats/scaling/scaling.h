/* Speedup and efficiency, of whole runs and of their events. */
#pragma once

#include "core/table/table.h"
#include "stats/study/study.h"

/* A table that has the columns series and cores so far. */
PmTable *pm_scaling_table_new(const PmStudy *study, const char *name);

/* The last columns of a scaling table, and their cells: value, unit, scaling and core_hours. */
void pm_scaling_value_columns(PmTable *table, const PmStudy *study);
void pm_scaling_put_value(PmTable *table, const PmSeries *series, double value, const char *unit,
                          double core_hours);

/* For the plot of a table that has no column `ideal`: gives its plot data that column. */
void pm_scaling_add_ideal(PmTable *table);

PmTable *pm_speedup_table(const PmStudy *study);

/* The measure itself, with the 95% interval of its mean and what ideal scaling would give. */
PmTable *pm_time_table(const PmStudy *study);

/* `floor` is NAN, or adds the columns floor and largest_above_floor (1 or 0). */
PmTable *pm_efficiency_table(const PmStudy *study, double floor);

/* The last point of a series whose efficiency is at least `floor`, or SIZE_MAX. */
size_t pm_last_above_floor(const PmSeries *series, double floor);

/* What is printed as the floor itself must not fail by rounding. */
static inline bool pm_holds_floor(const PmSeries *series, size_t point, double floor)
{
    return pm_series_efficiency(series, pm_series_point(series, point)) >= (1 - 1e-10) * floor;
}

/* For the rest, the runs must have their events. */

/* One list of names for all series, so that they can be compared; see pm_large_events. */
GPtrArray *pm_scaling_large_events(const PmStudy *study);

PmTable *pm_scaling_events_table(const PmStudy *study, bool of_efficiency);

/* Each large event's mean exclusive value and its part of the mean thread's; `other` makes the parts 1. */
PmTable *pm_scaling_breakdown_table(const PmStudy *study);
