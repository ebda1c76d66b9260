/* The steps that fill a view from its `values`, in the order in which they are taken. Only for core/. */
#pragma once

#include "core/view/event_map.h"
#include "core/view/view.h"

/* The number of sources: the entries at a level that merges, or else the trial's events. */
size_t pm_count_sources(const PmTrial *trial, const PmEventMap *map);

/* For each thread held, its time for PM_EXCLUSIVE, or its calls. */
double *pm_view_sum_threads(const PmView *view, const PmEventMap *map, PmField field);

/* Takes the threads' times, and works out the mean and the run's. */
void pm_view_set_times(PmView *view, double *thread_times);

/* Lists the events in no order. */
void pm_view_summarise_events(PmView *view, const PmEventMap *map);

/* Sorts the events by their cost, and gives each its share and its column. */
void pm_view_rank_events(PmView *view);

/* All of the above, for a metric that was measured. */
void pm_view_measure(PmView *view, const PmEventMap *map);

/* Frees a view that has no derivation. */
void pm_view_free_measured(PmView *view);
