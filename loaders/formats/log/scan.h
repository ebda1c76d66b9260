/* Reads a log once, in constant memory, and finds the runs of every described program in it. */
#pragma once

#include "loaders/formats/log/run.h"
#include "loaders/io/stream.h"

typedef struct {
    GPtrArray *runs;
    const PmLogDescription *recognised; /* the first whose program was met, even without a run; or NULL */
    bool is_damaged;                    /* the file could not be read to its end */
} PmLog;

/* Reads to the end. The caller checks the stream. */
PmLog *pm_log_scan(PmStream *stream, const GPtrArray *descriptions);
PmLog *pm_log_scan_text(const char *text, const GPtrArray *descriptions);
void pm_log_free(PmLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmLog, pm_log_free)

/* True if a line of these bytes is one by which a description recognises its program. */
bool pm_log_is_recognised(const char *bytes, size_t length, const GPtrArray *descriptions);
