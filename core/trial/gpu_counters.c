#include "core/trial/gpu_counters.h"

#include "core/base/phrases.h"
#include "core/trial/counters.h"

const char *pm_gpu_measure_name(PmGpuMeasure measure)
{
    static const char *const names[] = {
        [PM_GPU_SPAN] = "span",
        [PM_GPU_IDLE] = "idle",
        [PM_GPU_COMPUTE] = "compute",
        [PM_GPU_COMMUNICATION] = "communication",
        [PM_GPU_MEMORY] = "memory",
        [PM_GPU_OVERLAPPED] = "overlapped",
        [PM_GPU_MEMORY_ONLY] = "memory only",
        [PM_GPU_UNUSED] = "unused",
        [PM_GPU_AFTER_WAITS] = "after waits",
        [PM_GPU_BUSY_HOST] = "busy host",
        [PM_GPU_SLOW_LAUNCHES] = "slow launches",
        [PM_GPU_SYNCHRONISATION] = "synchronisation",
        [PM_GPU_SHORT_GAPS] = "short gaps",
        [PM_GPU_OTHER_STREAM] = "other stream",
        [PM_GPU_UNKNOWN] = "unknown",
    };
    return names[measure];
}

const char *pm_gpu_counter_name(PmGpuMeasure measure, const char *routine)
{
    return pm_phrase("GPU %s%s (s)%s%s", measure >= PM_GPU_FIRST_CAUSE ? "idle, " : "",
                     pm_gpu_measure_name(measure), routine ? PM_CONTEXT_MARK : "", routine ? routine : "");
}
