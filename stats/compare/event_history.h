/* Matches events across a list of runs, and gives each event's value in every run. */
#pragma once

#include "stats/study/study.h"

#define PM_TOTAL "total"

typedef struct {
    const char *name;           /* interned; as the last run that has it spells it */
    double *values;             /* for each run; where it is absent 0, or NAN if values do not add up */
    size_t first_run, last_run; /* that have it */
    double percent;             /* its largest share of a run */
} PmEventHistory;

/* The study's measure as PM_TOTAL, then the events per unit of the runs' work, unless a run comes from a
 * timing table. Names that differ only in source location, or in type and arguments, are one event where no
 * run has both. */
GPtrArray *pm_event_histories_new(const GPtrArray *runs);

/* The unit that the run time and the events share; "" if they do not. */
static inline const char *pm_event_history_unit(const PmStudy *study)
{
    return study->measured_by || study->selection->value == PM_CALLS ? "" : study->measure.unit;
}

/* Axis labels for the run time and for the events. Interned. */
const char *pm_event_history_label(const PmStudy *study, bool of_total);
