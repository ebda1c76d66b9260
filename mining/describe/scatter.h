/* The table of scatter: each thread's cluster, and its place on a few axes. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"

#define PM_MOST_AXES 4

typedef struct {
    const char *event, *metric, *quantity; /* interned; no event stands for the whole thread */
    double *values;                        /* for all threads, on every process; the caller frees them */
} PmAxis;

/* The selected value of one of the view's events. The trial keeps its rows. */
bool pm_axis_of_event(const PmView *view, size_t event, PmAxis *axis, GError **error);

/* What the view calls a thread's time. */
PmAxis pm_axis_of_threads(const PmView *view);

/* Finds at most PM_MOST_AXES events that vary between threads, and returns their number. Exclusive amounts go
 * by their standard deviation, and other values by their cost. */
size_t pm_widest_events(const PmView *view, size_t *events);

/* `labels` gives each thread's cluster, from 0. */
PmTable *pm_points_table(const PmTrial *trial, const PmAxis *axes, size_t count, const uint32_t *labels);
