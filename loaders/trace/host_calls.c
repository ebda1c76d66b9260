#include "loaders/trace/host_calls.h"

#include <stdlib.h>

typedef struct {
    uint32_t link;
    PmHostCall call;
} Launch;

struct PmHostCalls {
    const GPtrArray *tracks;
    GArray *launches;   /* by link */
    GPtrArray *callers; /* by track: the index of each interval's caller, or NULL until that is needed */
};

static const GArray *intervals_of(const PmHostCalls *calls, uint32_t track)
{
    return ((const PmTrack *)calls->tracks->pdata[track])->intervals;
}

static int by_link(const void *a, const void *b)
{
    const Launch *left = a, *right = b;
    return (left->link > right->link) - (left->link < right->link);
}

PmHostCalls *pm_host_calls_new(const PmTraceProcess *process)
{
    PmHostCalls *calls = g_new(PmHostCalls, 1);
    *calls = (PmHostCalls){process->tracks, g_array_new(false, false, sizeof(Launch)),
                           g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(calls->callers, (int)process->tracks->len);
    for (uint32_t t = 0; t < process->tracks->len; t++) {
        const PmTrack *track = process->tracks->pdata[t];
        for (uint32_t i = 0; track->device == PM_HOST_TRACK && i < track->intervals->len; i++) {
            Launch launch = {g_array_index(track->intervals, PmInterval, i).link, {t, i}};
            if (launch.link)
                g_array_append_val(calls->launches, launch);
        }
    }
    g_array_sort(calls->launches, by_link);
    return calls;
}

void pm_host_calls_free(PmHostCalls *calls)
{
    g_array_unref(calls->launches);
    g_ptr_array_unref(calls->callers);
    g_free(calls);
}

const PmInterval *pm_host_call_interval(const PmHostCalls *calls, PmHostCall call)
{
    return call.index == PM_NO_CALL ? NULL
                                    : &g_array_index(intervals_of(calls, call.track), PmInterval, call.index);
}

PmHostCall pm_host_call_of_link(const PmHostCalls *calls, uint32_t link)
{
    const GArray *launches = calls->launches;
    const Launch *launch = launches->len ? bsearch(&(Launch){.link = link}, launches->data, launches->len,
                                                   sizeof *launch, by_link)
                                         : NULL;
    return launch ? launch->call : (PmHostCall){0, PM_NO_CALL};
}

/* The first of a call and its callers that still runs at `time`. */
static uint32_t still_running(const GArray *intervals, const uint32_t *callers, uint32_t index, int64_t time)
{
    while (index != PM_NO_CALL && g_array_index(intervals, PmInterval, index).end <= time)
        index = callers[index];
    return index;
}

static const uint32_t *callers_of(PmHostCalls *calls, uint32_t track)
{
    if (!calls->callers->pdata[track]) {
        const GArray *intervals = intervals_of(calls, track);
        uint32_t *callers = calls->callers->pdata[track] = g_new0(uint32_t, intervals->len + 1);
        for (uint32_t i = 0; i < intervals->len; i++)
            callers[i] = still_running(intervals, callers, i ? i - 1 : PM_NO_CALL,
                                       g_array_index(intervals, PmInterval, i).start);
    }
    return calls->callers->pdata[track];
}

PmHostCall pm_host_call_at(PmHostCalls *calls, uint32_t track, int64_t time, int64_t *until)
{
    const GArray *intervals = intervals_of(calls, track);
    uint32_t next = 0;
    for (uint32_t end = intervals->len; next < end;) {
        uint32_t middle = next + (end - next) / 2;
        if (g_array_index(intervals, PmInterval, middle).start <= time)
            next = middle + 1;
        else
            end = middle;
    }
    uint32_t index = still_running(intervals, callers_of(calls, track), next ? next - 1 : PM_NO_CALL, time);
    if (until)
        *until = MIN(next < intervals->len ? g_array_index(intervals, PmInterval, next).start : INT64_MAX,
                     index != PM_NO_CALL ? g_array_index(intervals, PmInterval, index).end : INT64_MAX);
    return (PmHostCall){track, index};
}

PmHostCall pm_host_caller(PmHostCalls *calls, PmHostCall call)
{
    return (PmHostCall){call.track, callers_of(calls, call.track)[call.index]};
}
