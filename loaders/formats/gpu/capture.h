/* What the names of a GPU profiler's files and events say. */
#pragma once

#include "loaders/trace/trace.h"

/* What the files of one recording have in common: "report1" for run/report1.sqlite and for
 * run/report1_cuda_api_sum.csv. Interned. */
const char *pm_capture_name(const char *path);

/* A PmLoader's `place` that goes by that name. */
bool pm_capture_place(const char *path, PmStream *stream, PmFilePlace *place);

/* The piece's number for a call of CUDA's API, without a version such as _v3020. */
uint32_t pm_name_of_call(PmTracePiece *piece, const char *text);

/* The same for a range that the program has marked, without the numbers that PyTorch gives to each call. */
uint32_t pm_name_of_range(PmTracePiece *piece, const char *text);

/* The track of a host thread, by the system's ids. */
PmTrack *pm_track_of_thread(PmTracePiece *piece, PmTraceProcess *process, int64_t pid, int64_t tid);

/* NULL if that thread has none yet. */
PmTrack *pm_track_find_thread(const PmTracePiece *piece, int64_t process, int64_t pid, int64_t tid);

/* The track of a stream, which gets a label. */
PmTrack *pm_track_of_stream(PmTracePiece *piece, PmTraceProcess *process, int64_t device, int64_t stream);

/* Records one hardware counter of a kernel's launch: as a metric if it adds up, and else as a PmCounter. */
void pm_track_measure(PmTrack *track, int64_t time, uint32_t kernel, const char *counter, double value);
