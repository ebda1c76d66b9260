/* The virtual topology: a place on a grid for each thread. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"
#include "mining/cluster/clustering.h"

#define PM_AXES 3

/* Threads may share a place. */
typedef struct {
    const char *name;          /* interned */
    double (*places)[PM_AXES]; /* by thread: whole numbers, or NAN for a thread that has none */
    double sizes[PM_AXES];     /* of a grid that starts at 0; 0 where unknown */
} PmTopology;

/* No thread has a place yet. */
PmTopology *pm_topology_new(const char *name, size_t threads);
void pm_topology_free(PmTopology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTopology, pm_topology_free)

/* Rank r is at x + X (y + Y z) = r, with all its threads. Threads get places of their own if there is one
 * rank, or if the grid has just as many places as there are threads. */
PmTopology *pm_topology_of_grid(const PmView *view, const size_t sizes[PM_AXES], GError **error);

/* The same on the squarest grid, with a note. */
PmTopology *pm_topology_near_square(const PmView *view);

/* rank,thread,x,y,z,cluster and, unless `event` is SIZE_MAX, that column of `values` as value. */
PmTable *pm_topology_table(const PmTopology *topology, const PmView *view, const PmClustering *clustering,
                           const PmMatrix *values, size_t event);
