/* Picks the large events of several runs, and lists their values run by run. The runs must have their events.
 */
#pragma once

#include "stats/study/runs.h"

/* The interned names of the events that are large in some of these arrays of PmRunSummary, by their largest
 * share of a run. Unless the selection limits them, each array gives its `default_top` largest, or for 0
 * those over 1%. */
GPtrArray *pm_large_events(const GPtrArray *const *run_lists, size_t count, const PmSelection *selection,
                           size_t default_top);

/* names x runs means of the selected value, or of the `exclusive` one. Where an event is absent that is 0,
 * but NAN if values do not add up or the run has only a time. */
double *pm_event_values(const GPtrArray *runs, const GPtrArray *names, bool exclusive);
