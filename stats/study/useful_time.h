/* The time that the ranks of a run spend outside MPI. */
#pragma once

#include "core/view/view.h"

/* Over thread 0 of each rank. */
typedef struct {
    double mean, max; /* both 0 if no such thread is selected */
    bool has_mpi;
} PmUsefulTime;

/* Of the selection's filters only --exclude counts, as it does for a thread's time. */
PmUsefulTime pm_useful_time(const PmView *view);
