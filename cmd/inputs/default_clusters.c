#include "cmd/inputs/default_clusters.h"

enum {
    MOST_CLUSTERS = 10000,
    RESTARTS = 10,
};

bool pm_call_cluster_options(const PmCall *call, PmClusterOptions *options, GError **error)
{
    *options = (PmClusterOptions){.restarts = RESTARTS, .seed = call->seed};
    return pm_option_whole(call->arguments, "clusters", 1, MOST_CLUSTERS, &options->k, error) &&
           pm_option_scale(call->arguments, &options->scale, error);
}
