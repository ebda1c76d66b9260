/* Follows one thread of a Paraver trace. Its regions form a stack. Its states tell of the same time again, so
 * one becomes an event only where it is not Running and no call of a library explains it. */
#pragma once

#include "loaders/formats/paraver/labels.h"

typedef struct {
    PmTracePiece *piece;
    const PmPrvLabels *labels;
    int64_t task, number; /* from 0, the task over all applications */
    int device;           /* PM_HOST_TRACK unless it is a stream */
    const char *host, *label;
    int64_t first_seen, last_seen, counter_set;

    PmTrack *track; /* NULL until it has a state or a region */
    GArray *stack;
    uint32_t root;
    int64_t now, state, state_end;
    bool has_states, is_new_state;
    uint32_t busiest; /* the node with the longest stretch since the counters were read */
    int64_t longest;
} PmPrvThread;

void pm_prv_thread_free(PmPrvThread *thread);

/* Times must not run backwards, or the piece gets a fault. */
void pm_prv_thread_state(PmPrvThread *thread, int64_t begin, int64_t end, int64_t state);
void pm_prv_thread_region(PmPrvThread *thread, int64_t time, PmPrvType *type, int64_t value);
void pm_prv_thread_count(PmPrvThread *thread, int64_t time, PmPrvType *type, double increase);

/* Ends what is still open with the thread's last state or event. */
void pm_prv_thread_finish(PmPrvThread *thread);
