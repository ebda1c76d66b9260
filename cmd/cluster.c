#include "cmd/mining_input.h"
#include "mining/cluster_tables.h"

enum {
    MOST_CLUSTERS = 10000,
    MOST_RESTARTS = 1000,
    DEFAULT_RESTARTS = 10,
};

static bool read_options(const PmCall *call, PmClusterOptions *options, GError **error)
{
    *options = (PmClusterOptions){
        .restarts = DEFAULT_RESTARTS,
        .seed = call->seed,
        .with_scores = pm_call_wants(call, "scores"),
        .with_outliers = pm_call_wants(call, "outliers"),
        .with_plane = pm_call_wants_plot(call, "summary") || pm_call_wants_plot(call, "threads") ||
                      pm_call_wants_plot(call, "outliers"),
    };
    return pm_option_whole(call->arguments, "clusters", 1, MOST_CLUSTERS, &options->k, error) &&
           pm_option_whole(call->arguments, "restarts", 1, MOST_RESTARTS, &options->restarts, error) &&
           pm_option_components(call->arguments, "pca", &options->reduction, error) &&
           pm_option_scale(call->arguments, &options->scale, error);
}

static void add_with_plane(PmCall *call, PmTable *table, const PmView *view, const PmClustering *clustering)
{
    if (pm_call_wants_plot(call, table->name))
        table->plot_data = pm_cluster_plane_table(view, clustering);
    pm_call_add(call, table);
}

static bool cluster_run(PmCall *call, GError **error)
{
    PmClusterOptions options;
    if (!read_options(call, &options, error))
        return false;
    g_autoptr(PmSubject) subject = pm_call_open_subject(call, 0, error);
    g_autoptr(PmMatrix) values = subject ? pm_take_mining_matrix(subject->view, error) : NULL;
    if (!values)
        return false;
    const PmView *view = subject->view;
    g_autoptr(PmClustering) clustering = pm_cluster(values, &options, error);
    if (!clustering) {
        g_prefix_error(error, "%s: ", view->trial->origin);
        return false;
    }
    if (pm_call_wants(call, "summary"))
        add_with_plane(call, pm_cluster_summary_table(view, values, clustering), view, clustering);
    if (pm_call_wants(call, "threads"))
        add_with_plane(call, pm_cluster_threads_table(view, clustering), view, clustering);
    if (pm_call_wants(call, "centroids"))
        pm_call_add(call, pm_cluster_centroids_table(view, values, clustering));
    if (options.with_scores)
        pm_call_add(call, pm_cluster_scores_table(clustering));
    if (options.with_outliers)
        add_with_plane(call, pm_cluster_outliers_table(view, clustering), view, clustering);
    return true;
}

const PmCommand pm_command_cluster = {
    .name = "cluster",
    .summary = "group the threads of one trial by what they do",
    .description =
        "Groups threads by k-means on their events, and says what sets each group apart. Without -k, "
        "every group that stands clearly apart gets a cluster, be it one thread; a single cloud stays one.",
    .examples = "  perfmine cluster data/scaling/p64 --plot clusters.svg\n"
                "  perfmine cluster data/scaling/p64 -k 3 --pca 0.95 --show threads\n",
    .options =
        (const PmOption[]){
            {"clusters", 'k', "N", .help = "the number of clusters (default: chosen)"},
            PM_SCALE_OPTION,
            {"pca", .value = "N|FRACTION",
             .help = "cluster on N principal components, or on enough for that part of the variance"},
            {"restarts", .value = "N", .help = "keep the best of N runs of k-means (default: 10)"},
            {0},
        },
    .tables =
        (const PmTableKind[]){
            {"summary", "each cluster's size, members and description", pm_plot_clusters},
            {"threads", "each thread's cluster and distance from its centre", pm_plot_clusters},
            {"centroids", "each cluster's mean and spread of each event", pm_plot_centroids},
            {"scores", "inertia and silhouette for k from 1 to 10", pm_plot_scores_by_k},
            {"outliers", "threads far from their centre, with host and event", pm_plot_clusters},
            {0},
        },
    .run = cluster_run,
};
