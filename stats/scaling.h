/* Speedup and efficiency, of whole runs and of their events. */
#pragma once

#include "core/table.h"
#include "stats/series.h"

typedef struct {
    const GPtrArray *all_series; /* of PmSeries */
    const PmSelection *selection;
    bool weak;
    bool of_efficiency; /* the tables are those of efficiency, not of speedup */
    const char *count_label, *series_label;
} PmScaling;

PmTable *pm_scaling_total_table(const PmScaling *scaling);

/* The runs must have their events. */
PmTable *pm_scaling_events_table(const PmScaling *scaling);
