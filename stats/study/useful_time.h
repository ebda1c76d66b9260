/* The time that the threads of a run spend on the program's work, as POP's efficiencies define it. */
#pragma once

#include "core/view/view.h"

typedef struct {
    double mean, max; /* over the host's threads: neither in MPI, nor waiting for other threads or for work */
    double rank_mean, rank_max; /* over the first thread of each rank: outside MPI */
    bool has_mpi;
} PmUsefulTime;

/* Of the selection's filters only --exclude counts, as it does for a thread's time. */
PmUsefulTime pm_useful_time(const PmView *view);
