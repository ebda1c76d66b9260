/* The summary of a folded piece: its sums without its events. It is a GVariant, so that the processes of an
 * MPI job can pass it to each other, and summaries become a trial in the same way wherever they were made. */
#pragma once

#include "loaders/build/trial_builder.h"
#include "loaders/trace/piece.h"

/* Folds the piece, and ends the folds of its tracks. `rank` is for a lone process that has none, and may be
 * PM_UNKNOWN_RANK. The caller then looks at the piece's `fault`. */
GVariant *pm_piece_summarise(PmTracePiece *piece, const char *path, int rank);

/* Takes this process's summaries over, and returns those of all. */
GPtrArray *pm_summaries_join(GPtrArray *summaries);

/* Fills and finishes the builder's trial. The cells of slices go to its timeline, which is dropped if some
 * piece lacks times. */
bool pm_summaries_build(const GPtrArray *summaries, PmTrialBuilder *builder, GError **error);
