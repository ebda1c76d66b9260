/* The time that MPI calls spend waiting for other ranks, found by matching the messages and the collective
 * operations of a trace. Times are in the trace's ticks. */
#pragma once

#include "loaders/trace/folding.h"

typedef enum {
    PM_LATE_SENDER,
    PM_WAIT_BARRIER,
    PM_WAIT_NXN,
    PM_WAIT_KINDS,
} PmWaitKind;

/* One visit of a call path in which a receive or a collective operation ended. */
typedef struct {
    uint32_t thread, node;
    uint64_t enter, leave;
    uint64_t wait[PM_WAIT_KINDS];
} PmMpiCall;

/* One end of a message. */
typedef struct {
    uint32_t communicator, tag;
    int sender, receiver;    /* the trial's ranks; -1 for one that is unknown */
    uint64_t posted, serial; /* the time, and for equal times the position among the thread's events */
    union {
        uint64_t enter; /* of a send: when its call began */
        size_t call;    /* of a receive */
    };
    bool cancelled;
} PmMessageEnd;

/* One rank's part in a barrier or an N x N operation. */
typedef struct {
    uint32_t communicator, members, call;
    int rank;
    uint64_t time;
    uint32_t instance; /* for the matching */
    uint8_t operation, kind;
} PmCollectivePart;

typedef struct {
    GArray *calls, *sends, *receives, *collectives;
    bool wanted[PM_WAIT_KINDS];
} PmWaits;

PmWaits *pm_waits_new(void);
void pm_waits_free(PmWaits *waits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmWaits, pm_waits_free)

static inline PmMpiCall *pm_waits_call(const PmWaits *waits, size_t index)
{
    return &g_array_index(waits->calls, PmMpiCall, index);
}

/* Sets the calls' waits, and warns of what has no partner. Takes O(n log n) time for n records. */
void pm_waits_match(PmWaits *waits, PmTracePiece *piece, const char *origin);
