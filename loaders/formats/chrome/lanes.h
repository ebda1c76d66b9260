/* A lane holds the events of one `pid` and `tid` of a Chrome trace. What it stands for depends on the writer,
 * and on labels that may come last, so lanes become tracks only once the file is read. */
#pragma once

#include "loaders/trace/piece.h"

#define PM_LANE_END UINT32_MAX

/* A `B` event, or with the name PM_LANE_END an `E`. */
typedef struct {
    int64_t time;
    uint32_t name;
} PmLaneMark;

typedef struct {
    const char *pid, *tid; /* interned */
    bool is_stream;        /* by the category of its events */
    bool of_pytorch;
    int device, rank; /* from its events' `args`, or -1 */
    GArray *intervals, *marks;
    GArray *sizes; /* of PmTraceSample */
} PmLane;

typedef struct {
    GPtrArray *list;
    GHashTable *by_ids;
    GHashTable *labels; /* by "pid" and "pid\ntid" */
    int rank;           /* of the whole file, or PM_UNKNOWN_RANK */
} PmLanes;

PmLanes pm_lanes(void);
void pm_lanes_clear(PmLanes *lanes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmLanes, pm_lanes_clear)

/* Added on first use. */
PmLane *pm_lanes_find(PmLanes *lanes, const char *pid, const char *tid, bool is_stream, int device);

/* Of a process if `tid` is NULL. */
void pm_lanes_label(PmLanes *lanes, const char *pid, const char *tid, const char *label);

/* Adds the lanes of a later part of the file, whose names are numbered in a piece of its own. */
void pm_lanes_append(PmLanes *lanes, PmTracePiece *piece, PmLanes *later, const PmTracePiece *later_piece);

/* Moves their events into the piece's tracks. */
void pm_lanes_make_tracks(PmLanes *lanes, PmTracePiece *piece);
