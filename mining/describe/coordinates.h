/* Builds a process topology from the coordinates in the threads' metadata, which the trial must have been
 * loaded with. */
#pragma once

#include "mining/describe/topology.h"

/* `name` is that of a key "NAME Coords" with values such as (1,2,3), or keys joined by commas. */
PmTopology *pm_topology_named(const PmTrial *trial, const char *name, GError **error);

/* Of each "NAME Coords", each "NAME Column" with its "NAME Row", and a Cray's node coordinates, the first
 * that places the most threads, with a note. NULL if none tells any threads apart. */
PmTopology *pm_topology_recorded(const PmTrial *trial);
