/* A GPU is all the streams of one rank and device. These are steps of pm_trial_finish, and `threads` are its
 * PmThread in ascending order. */
#pragma once

#include "core/parallel/parallel.h"
#include "core/trial/values.h"

/* A trace has this key if its host threads take turns, and so are no cores. The value is what a study counts:
 * "GPUs" or "ranks". */
#define PM_COUNTED_BY "counted_by"

typedef struct {
    const char *name; /* interned */
    PmCategory category;
    double time, calls; /* the second may be NAN */
} PmGpuEvent;

/* What a GPU did, which a trial can keep beside the threads of the host. */
typedef struct {
    int rank, device;
    GArray *events;   /* of PmGpuEvent: its kernels, copies and collectives, by name */
    GArray *counters; /* of PmCounter */
} PmGpu;

/* Some profilers book a GPU's time, in a metric of its own, to the threads that launched the work. Unless the
 * streams have some of it, those threads become the streams of one GPU for each rank. */
void pm_mark_launchers(GArray *threads, const PmValues *gpu_time);

/* Of the kept streams, for a run of `ranks`. A rank that has no kept thread is taken for a mean one. */
size_t pm_count_gpus(const GArray *threads, size_t ranks);

/* An array of PmGpu, while `time` is still attached to the threads. This process must hold all rows. */
GArray *pm_list_gpus(const GArray *threads, const PmValues *time);

/* `threads` are all streams. Returns a thread for each GPU, numbered from 0 in its rank, and sets each
 * stream's index among those. A GPU takes the extras of its streams over. */
GArray *pm_join_streams(const GArray *threads, uint32_t *gpu_of);

/* Gives events the meaning that they have on a GPU. */
void pm_settle_gpu_events(const PmEvents *events);

/* Makes a row for each GPU, on every process, of the streams' rows, of which this process holds `held`. */
void pm_join_stream_rows(PmValues *values, const PmEvents *events, const uint32_t *gpu_of, size_t gpus,
                         PmRowRange held, bool is_time);
