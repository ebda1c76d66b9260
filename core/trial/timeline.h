/* The time axis of a trial: what each thread did in each slice or iteration of the run. */
#pragma once

#include <stdint.h>

#include "core/base/pattern.h"

#define PM_DEFAULT_SLICES 100

/* What a command asks of the time axis. Times are in seconds from the trace's first event. */
typedef struct {
    bool has_window;       /* only what lies between `from` and `to` is read */
    double from, to;       /* `to` may be INFINITY */
    size_t slices;         /* of equal length: of the run, or of each iteration. 0 for none. */
    PmPattern *iterations; /* each call of such a routine starts one; may be NULL */
} PmTimeRequest;

/* Several cells may be about the same thing, and then add up. */
typedef struct {
    uint32_t slice, event; /* the event is a flat one */
    int rank, thread;      /* which the trial may have left out since */
    uint16_t part;         /* of an iteration */
    bool on_device;
    double value; /* exclusive seconds, or a level */
} PmTimelineCell;

/* An iteration's times are means over the ranks that have it. */
typedef struct {
    double start, end;
    size_t ranks;
} PmSlice;

typedef struct {
    PmSlice whole;     /* the part of the trace that was read */
    GArray *slices;    /* of PmSlice */
    GArray *cells;     /* of PmTimelineCell */
    size_t parts;      /* if the slices are iterations, into how many each is cut; otherwise 0 */
    const char *level; /* interned: what the values are means of, if they are no seconds; otherwise NULL */
    bool of_first_threads; /* no other thread of a rank has cells */
} PmTimeline;

PmTimeline *pm_timeline_new(double start, double end);
void pm_timeline_free(PmTimeline *timeline);

/* Adds one rank's times of a slice. */
void pm_timeline_add_slice(PmTimeline *timeline, size_t slice, double start, double end);

static inline bool pm_time_request_is_made(const PmTimeRequest *request)
{
    return request->has_window || request->slices;
}
