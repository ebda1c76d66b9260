/* The time axis of a trial that was read from a trace: what each thread did in each slice of the run. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What a command asks of the time axis. Times are in seconds from the trace's first event. */
typedef struct {
    bool has_window; /* only what lies between `from` and `to` is read */
    double from, to; /* `to` may be INFINITY */
    size_t slices;   /* of equal length; 0 for none */
} PmTimeRequest;

/* Several cells may be about the same thing, and then add up. */
typedef struct {
    uint32_t slice, event; /* the event is a flat one */
    int rank, thread;      /* which the trial may have left out since */
    double value;          /* exclusive, in the trial's main metric */
} PmTimelineCell;

typedef struct {
    double start, end;
} PmSlice;

typedef struct {
    PmSlice whole;  /* the part of the trace that was read */
    GArray *slices; /* of PmSlice */
    GArray *cells;  /* of PmTimelineCell */
} PmTimeline;

PmTimeline *pm_timeline_new(PmSlice whole);
void pm_timeline_free(PmTimeline *timeline);

static inline bool pm_time_request_is_made(const PmTimeRequest *request)
{
    return request->has_window || request->slices;
}
