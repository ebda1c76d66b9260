/* Speedup and efficiency, of whole runs and of their events. */
#pragma once

#include "core/table/table.h"
#include "stats/study/series.h"

typedef struct {
    const GPtrArray *all_series; /* of PmSeries */
    const PmSelection *selection;
    bool weak;
    bool of_efficiency; /* the tables are those of efficiency, not of speedup */
    const char *count_label, *series_label;
} PmScaling;

/* It stands for all runs in what they measure. */
static inline const PmRunSummary *pm_scaling_first_run(const PmScaling *scaling)
{
    return ((PmSeries *)scaling->all_series->pdata[0])->baseline->runs->pdata[0];
}

/* A table that has the columns series and cores so far. */
PmTable *pm_scaling_table_new(const PmScaling *scaling, const char *name);

PmTable *pm_scaling_total_table(const PmScaling *scaling);

/* For the rest, the runs must have their events. */

/* One list of names for all series, so that they can be compared; see pm_large_events. */
GPtrArray *pm_scaling_large_events(const PmScaling *scaling);

PmTable *pm_scaling_events_table(const PmScaling *scaling);

/* Each large event's mean exclusive value and its part of the mean thread's; `other` makes the parts 1. */
PmTable *pm_scaling_breakdown_table(const PmScaling *scaling);
