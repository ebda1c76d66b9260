/* Applies one description to the lines of a log, and collects the runs. */
#pragma once

#include "loaders/formats/log/run.h"

typedef struct PmLogReader PmLogReader;

typedef struct {
    const char *text; /* as patterns see it */
    size_t indentation;
    bool is_whole; /* a line end follows it */
} PmLogLine;

PmLogReader *pm_log_reader_new(PmLogDescription *description);
void pm_log_reader_free(PmLogReader *reader);

void pm_log_reader_add(PmLogReader *reader, PmLogLine line);

/* Otherwise only lines that hold a clue of one of the description's patterns matter. */
bool pm_log_reader_is_in_table(const PmLogReader *reader);

/* After the last line: the runs, which the caller then owns. */
GPtrArray *pm_log_reader_finish(PmLogReader *reader);
