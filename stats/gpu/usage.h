/* How some GPUs spend their time, from the PmGpu of a trial. Times are in seconds. */
#pragma once

#include "core/trial/gpu_counters.h"
#include "core/trial/gpus.h"

/* A kernel, a copy or a collective. */
typedef struct {
    const char *name; /* interned */
    PmCategory category;
    double time, calls, bytes; /* of the mean GPU; the last two may be NAN */
    double min, max;           /* of the time */
    size_t present;
    double bandwidth; /* in bytes a second, or NAN */
} PmGpuWork;

/* The part of a measure for which the host ran one routine. */
typedef struct {
    const char *name; /* interned */
    PmGpuMeasure measure;
    double time;
} PmGpuBlame;

/* Of the mean GPU. */
typedef struct {
    size_t count;
    bool has_times; /* otherwise compute, communication and memory are plain sums, and the rest is NAN */
    double time[PM_GPU_MEASURES];
    double gaps[PM_GPU_MEASURES]; /* of a cause */
    GArray *work, *blame;         /* the largest first */
} PmGpuUsage;

PmGpuUsage *pm_gpu_usage_new(const PmGpu *gpus, size_t count);
void pm_gpu_usage_free(PmGpuUsage *usage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmGpuUsage, pm_gpu_usage_free)

/* Of a trial's `gpus`; NULL if it has none. */
static inline PmGpuUsage *pm_gpu_usage_of(const GArray *gpus)
{
    return gpus ? pm_gpu_usage_new(&g_array_index(gpus, PmGpu, 0), gpus->len) : NULL;
}

/* Such a trace was filtered, or made by NCCL itself, so the GPU need not be idle where it shows nothing. */
static inline bool pm_gpu_usage_is_of_collectives(const PmGpuUsage *usage)
{
    return usage->time[PM_GPU_COMPUTE] == 0 && usage->time[PM_GPU_COMMUNICATION] > 0;
}

/* The sum of one category's work, under the name of its largest part, which is NULL if there is none. */
PmGpuWork pm_gpu_usage_sum(const PmGpuUsage *usage, PmCategory category);

/* Whatever is no copy and no collective is a kernel. */
static inline PmCategory pm_gpu_category(PmCategory category)
{
    return category == PM_CATEGORY_GPU_COPY || category == PM_CATEGORY_GPU_COLLECTIVE ? category
                                                                                      : PM_CATEGORY_COMPUTE;
}
