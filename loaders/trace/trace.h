/* Makes a trial of a trace in any format. Its files are read side by side, and shared among the processes of
 * an MPI job. */
#pragma once

#include "loaders/loader.h"
#include "loaders/trace/folding.h"

/* Adds one file to a piece. Its errors name the file. It may run on any worker. */
typedef bool (*PmTraceReader)(PmTracePiece *piece, const PmSource *file, GError **error);

/* The `load` of such a format. The files of one PmRankFile.rank go into one piece. */
bool pm_trace_load(PmTraceReader read, const PmSource *source, const PmRequest *request, GPtrArray *trials,
                   GError **error);
