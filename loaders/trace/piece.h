/* A piece is what one reader finds in a trace: mostly the files of one rank. It has processes, each with
 * tracks, which are its threads and GPU streams. A format only fills pieces, and trace.h makes the trial.
 *
 * Times are in nanoseconds, unless a lone piece sets `ticks_per_second`. Pieces are read side by side, so a
 * reader warns through its piece. What is wrong with the values given here sets the piece's `fault`, at which
 * the reader should stop and return true. */
#pragma once

#include "core/trial/gpu_counters.h"
#include "core/trial/trial.h"
#include "loaders/build/call_tree.h"

/* The groups of what runs on a GPU. */
#define PM_GROUP_KERNEL "GPU kernel"
#define PM_GROUP_COPY "GPU copy"
#define PM_GROUP_COLLECTIVE "GPU collective"

/* The warning about a file that gives only what it has. */
#define PM_TRACE_IS_CUT "is cut off, so its last events are missing; did the job hit its time limit?"

/* Before a rank, this makes the counter of the messages to it. */
#define PM_SENT_TO "Message size sent to node "

enum {
    PM_HOST_TRACK = -1, /* in place of a device's number */
    PM_UNKNOWN_RANK = -1,
    PM_TRACE_TIME = 0, /* the first metric */
};

typedef struct PmTracePiece PmTracePiece;

typedef struct {
    int64_t start, end;
    uint32_t name;
    uint32_t link; /* the same for work on a GPU and the call that launched it; 0 if that is not known */
} PmInterval;

typedef struct {
    const char *text, *group; /* interned */
    char verdict;             /* of pm_piece_name_marks */
} PmTraceName;

typedef struct {
    uint32_t parent, name;
} PmTraceNode;

/* One value of a counter. */
typedef struct {
    int64_t time;
    const char *name; /* interned */
    double value;
} PmTraceSample;

typedef struct {
    const char *name; /* interned */
    PmMetricKind kind;
} PmTraceMetric;

typedef struct {
    int64_t key; /* orders the processes whose ranks are unknown; mostly the process id */
    int rank;
    const char *host; /* interned; may be NULL */
    GPtrArray *tracks;
    GArray *cuts; /* of int64_t: where its slices start, and the last one ends */
    GHashTable *by_key;
    bool is_cut; /* at its iterations, which can be found only once all its events are there */
} PmTraceProcess;

typedef struct {
    int64_t
        key; /* orders the threads of a process, or the streams of a device; the main thread's is lowest */
    int device;
    bool is_damaged;   /* and is passed over under --skip-damaged */
    const char *label; /* interned; may be NULL */
    PmTracePiece *piece;
    PmTraceProcess *process;
    GArray *intervals; /* of PmInterval, in any order. On a host they nest by their times. */
    GArray *counters;  /* of PmCounter */
    GArray *samples;   /* of PmTraceSample: values that wait for the axis */
    unsigned n_merged; /* how many counters were left when equal ones were last joined */
    struct PmTrackFold *fold;
} PmTrack;

/* In the piece's own time. */
typedef struct {
    int64_t first, last; /* of the trace */
    int64_t from, to;    /* of the part that is read */
} PmTimeAxis;

struct PmTracePiece {
    const PmRequest *request;
    bool is_alone; /* the trial has no other piece */
    double ticks_per_second;
    int64_t epoch;       /* added to its times, where they are compared with those of other pieces */
    int64_t first, last; /* of the times so far */
    bool lacks_times;    /* some values are totals of the whole run */
    bool lacks_calls;
    bool is_sampled; /* see pm_call_tree_set_sampled */
    const char *fault;
    const char *clock; /* interned; pieces with the same one must overlap in time to be of one run */
    void *gathered;    /* what a reader keeps from file to file, until `conclude` takes it after the last */
    void (*conclude)(PmTracePiece *piece);
    PmMetadata *metadata;
    GPtrArray *remarks;
    GArray *names, *nodes, *metrics;
    GPtrArray *processes;
    GHashTable *by_text, *by_parent, *by_key;
    GArray *depths;   /* by node */
    PmTimeAxis *axis; /* NULL until it is known */
};

PmTracePiece *pm_piece_new(const PmRequest *request, bool is_alone);
void pm_piece_free(PmTracePiece *piece);

/* The kernels of NCCL and RCCL are collectives. Interned. */
const char *pm_group_of_kernel(const char *name);

/* The number of an event's name. A name keeps its first group, and a kernel gets pm_group_of_kernel. */
uint32_t pm_piece_name(PmTracePiece *piece, const char *text, const char *group);

/* The node of a name that is called from `parent`, or of a root for PM_NO_NODE. */
uint32_t pm_piece_node(PmTracePiece *piece, uint32_t parent, uint32_t name);

/* The number of a further metric. One that is a time is in the same unit as the others. */
uint32_t pm_piece_metric(PmTracePiece *piece, const char *name, PmMetricKind kind);

/* For each metric so far, whether the command needs it. A reader need not work out the others. */
bool *pm_piece_wanted_metrics(const PmTracePiece *piece);

void pm_piece_note(PmTracePiece *piece, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pm_piece_warn(PmTracePiece *piece, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both are added on first use. */
PmTraceProcess *pm_piece_process(PmTracePiece *piece, int64_t key);
PmTrack *pm_piece_track(PmTracePiece *piece, PmTraceProcess *process, int device, int64_t key);

/* Widens the piece's extent. False, with a fault, for a time that no clock gives. */
bool pm_piece_reach(PmTracePiece *piece, int64_t time);

/* The nearest time in the part that is read. Until the axis is fixed, that is any. */
int64_t pm_piece_clip(const PmTracePiece *piece, int64_t time);

/* True if what starts then belongs to the part that is read. Until the axis is fixed, all does. */
bool pm_piece_reads(const PmTracePiece *piece, int64_t time);

void pm_track_add_interval(PmTrack *track, PmInterval interval);

/* The same for many. Takes the array over, so that it is not held twice. */
void pm_track_take_intervals(PmTrack *track, GArray *intervals);

/* Adds one value to the counter with this interned name, if `time` is in the part of the trace that is read.
 */
void pm_track_observe(PmTrack *track, int64_t time, const char *name, double value);

/* The counters of a message that the track sends to a rank. */
void pm_track_send(PmTrack *track, int64_t time, int receiver, double bytes);

static inline const PmTraceName *pm_piece_name_at(const PmTracePiece *piece, uint32_t name)
{
    return &g_array_index(piece->names, PmTraceName, name);
}

static inline const PmTraceNode *pm_piece_node_at(const PmTracePiece *piece, uint32_t node)
{
    return &g_array_index(piece->nodes, PmTraceNode, node);
}

/* False for a time that no clock gives. Sums and differences of the others cannot overflow. */
static inline bool pm_trace_time_is_plausible(int64_t time)
{
    return time >= -INT64_C(1000000000000000000) && time <= INT64_C(4000000000000000000);
}
