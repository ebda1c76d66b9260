/* The options --grid, --coords and --grid-event, which ask for the table topology. */
#pragma once

#include "cmd/cli/invocation.h"
#include "mining/describe/topology.h"

typedef struct {
    bool wanted;
    size_t sizes[PM_AXES]; /* all 0 without --grid */
} PmGridOptions;

/* Without --show, any of these options makes topology the table that is shown. */
bool pm_read_grid_options(PmInvocation *invocation, PmGridOptions *grid, GError **error);

bool pm_invocation_add_topology(PmInvocation *invocation, const PmGridOptions *grid, const PmView *view,
                                const PmMatrix *values, const PmClustering *clustering, GError **error);
