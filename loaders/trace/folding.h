/* Folds what happens on a track into sums by node of the call tree, and by slice of time.
 *
 * A format whose events come in any order gives a track intervals (piece.h). One whose events come in the
 * order of time uses the functions here instead, and its memory then does not grow with the trace. */
#pragma once

#include "loaders/trace/piece.h"

/* A track's value at a node. With a slice, it is about a name instead, and repeats a part of the others. */
typedef struct {
    uint32_t node, metric, slice;
    double exclusive, calls;
    double overhang; /* how long its callees ran on after it had ended */
} PmTraceAmount;

#define PM_NO_SLICE UINT32_MAX

/* From `time` on, the node runs, or nothing for PM_NO_NODE. Time must not run backwards on a track. */
void pm_track_run(PmTrack *track, int64_t time, uint32_t node, bool is_call);

/* The node that runs. */
uint32_t pm_track_running(const PmTrack *track);

/* These go one level down and up from it. */
void pm_track_enter(PmTrack *track, int64_t time, uint32_t name);
void pm_track_leave(PmTrack *track, int64_t time);

/* Adds to a node's exclusive value in any metric, if `time` is in the part of the trace that is read. */
void pm_track_count(PmTrack *track, int64_t time, uint32_t metric, uint32_t node, double amount);

/* For a summary without times: adds the nanoseconds and the calls of a routine that calls no other. */
void pm_track_add_total(PmTrack *track, uint32_t name, double nanoseconds, double calls);

/* The same for a routine that overlaps others in unknown ways. It gets an inclusive time, and no exclusive
 * one. */
void pm_track_add_inclusive(PmTrack *track, uint32_t name, double nanoseconds, double calls);

/* Fixes the axis, for a trace that runs from `first` to `last` in the piece's time. A lone piece whose format
 * states these should do so before its first event, which must otherwise all be kept if the request has a
 * window or slices. */
void pm_piece_set_extent(PmTracePiece *piece, int64_t first, int64_t last);

PmTimeAxis pm_time_axis(const PmTimeRequest *request, int64_t first, int64_t last, double ticks_per_second);

/* Once the axis is fixed: folds the rest of a process's tracks. The first thread gets a root that spans all
 * its intervals and those of the other tracks. */
void pm_process_fold(PmTraceProcess *process);

/* Appends the track's PmTraceAmount to `amounts`, unless that is NULL, and releases its fold. */
void pm_track_end_fold(PmTrack *track, GArray *amounts);
