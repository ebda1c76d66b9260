/* The counters in which a trace's reader leaves what only the times of a GPU's work can tell. docs/gpu.md
 * defines them. Each is in seconds, and adds up over the files of a process. */
#pragma once

/* Before an event's name, this makes the counter of the bytes that it moved. */
#define PM_BYTES_OF "Bytes of "

/* The same for its seconds, where a part of a trace may hold only some of them. */
#define PM_WHOLE_TIME_OF "Whole time (s) of "

/* The event that holds what no traced call covers. */
#define PM_TRACE_ROOT ".application"

typedef enum {
    PM_GPU_SPAN,
    PM_GPU_IDLE,
    PM_GPU_COMPUTE,
    PM_GPU_COMMUNICATION,
    PM_GPU_MEMORY,
    PM_GPU_OVERLAPPED,  /* both compute and communication */
    PM_GPU_MEMORY_ONLY, /* copies while no kernel runs */
    PM_GPU_UNUSED,      /* the process runs before or after the span */
    PM_GPU_AFTER_WAITS, /* the cause synchronisation again, by the calls in which the host had waited */

    /* The causes, which add up to the idle time. Their counters have a value for each gap. */
    PM_GPU_BUSY_HOST,
    PM_GPU_SLOW_LAUNCHES,
    PM_GPU_SYNCHRONISATION,
    PM_GPU_SHORT_GAPS,
    PM_GPU_OTHER_STREAM,
    PM_GPU_UNKNOWN,
    PM_GPU_MEASURES,
} PmGpuMeasure;

#define PM_GPU_FIRST_CAUSE PM_GPU_BUSY_HOST

/* "span", "busy host". */
const char *pm_gpu_measure_name(PmGpuMeasure measure);

/* Interned. With a `routine`, it is the counter of the part for which the host ran that. */
const char *pm_gpu_counter_name(PmGpuMeasure measure, const char *routine);
