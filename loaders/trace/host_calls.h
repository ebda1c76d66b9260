/* Looks up the calls of a process's host threads, by time or by the work that they launched. The tracks'
 * intervals must be sorted, and stay as they are. */
#pragma once

#include "loaders/trace/piece.h"

typedef struct PmHostCalls PmHostCalls;

typedef struct {
    uint32_t track; /* among those of the process */
    uint32_t index; /* among its intervals, or PM_NO_CALL */
} PmHostCall;

#define PM_NO_CALL UINT32_MAX

PmHostCalls *pm_host_calls_new(const PmTraceProcess *process);
void pm_host_calls_free(PmHostCalls *calls);

/* NULL for no call. */
const PmInterval *pm_host_call_interval(const PmHostCalls *calls, PmHostCall call);

PmHostCall pm_host_call_of_link(const PmHostCalls *calls, uint32_t link);

/* The innermost call at `time`. `until`, which may be NULL, receives the time at which another takes over. */
PmHostCall pm_host_call_at(PmHostCalls *calls, uint32_t track, int64_t time, int64_t *until);

PmHostCall pm_host_caller(PmHostCalls *calls, PmHostCall call);
