/* Works out how each GPU of a process spends its time, and why it idles. */
#pragma once

#include "loaders/trace/piece.h"

/* Leaves the counters of core/trial/gpu_counters.h on each GPU's first stream. The host's intervals must be
 * sorted. `main_thread` may be NULL, `root` spans the process, and only the time
 * from `from` to `to` counts. Takes O(n log n) time for n intervals, and a look at the host's for each GPU.
 */
void pm_process_measure_gpus(const PmTraceProcess *process, const PmTrack *main_thread, PmInterval root,
                             int64_t from, int64_t to);
