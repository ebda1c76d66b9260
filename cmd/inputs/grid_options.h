/* --grid, --coords and --grid-event, which ask for the table topology. */
#pragma once

#include "cmd/cli/call.h"
#include "mining/describe/topology.h"

typedef struct {
    bool wanted;
    size_t sizes[PM_AXES]; /* all 0 without --grid */
} PmGridOptions;

/* Without --show, any of these options makes topology the table that is shown. */
bool pm_read_grid_options(PmCall *call, PmGridOptions *grid, GError **error);

bool pm_call_add_topology(PmCall *call, const PmGridOptions *grid, const PmView *view, const PmMatrix *values,
                          const PmClustering *clustering, GError **error);
