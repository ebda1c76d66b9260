/* What an event's time means. One ordered table of patterns decides it, once, when the event is added. */
#pragma once

#include <stdbool.h>

/* The event that holds what the timers leave of a thread's time. */
#define PM_UNTIMED_REST ".application"

typedef enum {
    PM_CATEGORY_COMPUTE,
    PM_CATEGORY_MPI,
    PM_CATEGORY_IO,
    PM_CATEGORY_SYNCHRONISATION,
    PM_CATEGORY_RUNTIME, /* of the profiler or of threads */
    PM_CATEGORY_DEVICE,
    PM_CATEGORY_GPU_COPY,
    PM_CATEGORY_GPU_COLLECTIVE,
} PmCategory;

/* What a thread does meanwhile, for the analyses that tell work from waiting. */
typedef enum {
    PM_ACTIVITY_WORK,
    PM_ACTIVITY_MPI, /* or the like on a GPU */
    PM_ACTIVITY_THREAD_WAIT,
    PM_ACTIVITY_DEVICE_WAIT, /* the device works meanwhile, so this is no loss */
    PM_ACTIVITY_STARTUP,     /* MPI_Init, whose length no work in the program decides */
    PM_ACTIVITY_SHUTDOWN,
} PmActivity;

/* What a routine of MPI does. */
typedef enum {
    PM_CALL_OTHER,
    PM_CALL_SEND,
    PM_CALL_RECEIVE, /* or the wait for a message */
    PM_CALL_POLL,
    PM_CALL_ALLREDUCE, /* this and the rest are collective */
    PM_CALL_BROADCAST,
    PM_CALL_BARRIER,
    PM_CALL_COLLECTIVE,
} PmCall;

typedef struct {
    PmCategory category : 8;
    PmActivity activity : 8;
    PmCall call : 8;
    bool in_mpi;       /* the time is spent in the MPI library: its category, and MPI-IO */
    bool is_root;      /* of every thread: it holds untimed code, and the time in which workers idle */
    const char *given; /* the name that the user gave the category, or NULL; interned */
} PmMeaning;

/* Of a routine, or of the last one in a call path. `groups` are joined by '|'. Allocates nothing. */
PmMeaning pm_meaning_of(const char *name, const char *groups);

/* Of an event that the user puts into the category `name`, which need not be a built-in one. */
PmMeaning pm_meaning_given(PmMeaning before, const char *name);

/* Of an event that is made of two others: what they agree on. */
PmMeaning pm_meaning_join(PmMeaning one, PmMeaning other);

/* Of any event in a built-in category. */
PmMeaning pm_meaning_plain(PmCategory category);

/* Lasting, and the same address for the same category. */
const char *pm_category_name(PmMeaning meaning);

/* In any letter case, and any usual spelling of a built-in name. */
bool pm_category_is_named(PmMeaning meaning, const char *name);

static inline bool pm_call_is_collective(PmCall call)
{
    return call >= PM_CALL_ALLREDUCE;
}

static inline bool pm_activity_is_wait(PmActivity activity)
{
    return activity != PM_ACTIVITY_WORK && activity != PM_ACTIVITY_STARTUP;
}
