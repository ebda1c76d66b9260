/* The options that `cluster` shares with commands that split their result by cluster. */
#pragma once

#include "cmd/inputs/mining_input.h"
#include "mining/cluster/clustering.h"

#define PM_CLUSTERS_OPTION \
    { \
        "clusters", 'k', "N", .help = "the number of clusters (default: chosen)" \
    }

/* Reads -k, --scale and --seed. */
bool pm_invocation_cluster_options(const PmInvocation *invocation, PmClusterOptions *options, GError **error);
