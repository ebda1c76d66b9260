/* The time that the threads of a run spend on the program's work, as POP's efficiencies define it. A GPU
 * counts as a rank, and its collectives as MPI. */
#pragma once

#include "core/view/view.h"

typedef struct {
    double mean, max; /* over the host's threads: neither in MPI, nor waiting for other threads or for work */
    double rank_mean, rank_max; /* over the first thread of each rank: outside MPI */
    bool has_mpi;
} PmUsefulTime;

/* Of the selection's filters only --exclude counts, as it does for a thread's time. */
PmUsefulTime pm_useful_time(const PmView *view);

/* Whether the time that thread `t` of this process's share has in the category runtime is a wait for work. A
 * worker spends the time between its tasks in the runtime's root; but if none of its work is timed, that is
 * in the root too. */
bool pm_idles_in_runtime(const PmView *flat, size_t t);
