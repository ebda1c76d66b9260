/* Finds the times at which the slices of a process start: at equal distances, or at its iterations. */
#pragma once

#include "loaders/trace/piece.h"

/* A call that may mark an iteration. Its end is INT64_MAX while that is not known. */
typedef struct {
    int64_t start, end;
} PmMark;

/* Whether the request's pattern for iterations matches a name. */
bool pm_piece_name_marks(PmTracePiece *piece, uint32_t name);

/* Appends the starts of `count` equal slices. */
void pm_cuts_add_equal(GArray *cuts, int64_t start, int64_t end, size_t count);

/* Appends the starts of the iterations' parts, and then the end of the last. `marks` are in order, and none
 * lies within another. */
void pm_cuts_add_iterations(GArray *cuts, const GArray *marks, size_t parts);
