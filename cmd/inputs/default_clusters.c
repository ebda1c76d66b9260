#include "cmd/inputs/default_clusters.h"

enum {
    MOST_CLUSTERS = 10000,
    RESTARTS = 10,
};

bool pm_invocation_cluster_options(const PmInvocation *invocation, PmClusterOptions *options, GError **error)
{
    *options = (PmClusterOptions){.restarts = RESTARTS, .seed = invocation->seed};
    return pm_option_whole(invocation->arguments, "clusters", 1, MOST_CLUSTERS, &options->k, error) &&
           pm_option_scale(invocation->arguments, &options->scale, error);
}
