#include <string.h>

#include "cmd/inputs/grid_options.h"
#include "cmd/inputs/mining_input.h"
#include "core/base/text.h"
#include "mining/cluster/cluster.h"
#include "mining/describe/cluster_tables.h"

enum {
    MOST_RESTARTS = 1000
};

static bool makes_tree(PmClusterMethod method)
{
    return method != PM_METHOD_KMEANS && method != PM_METHOD_DBSCAN;
}

static bool read_method(const PmInvocation *invocation, PmClusterOptions *options, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    int method = PM_METHOD_KMEANS;
    if (!pm_option_choice(arguments, "method", PM_METHOD_NAMES, &method, error) ||
        !pm_option_whole(arguments, "min-points", 1, G_MAXINT, &options->min_points, error))
        return false;
    options->method = (PmClusterMethod)method;
    const char *eps = pm_option_text(arguments, "eps");
    if (eps && !(pm_text_to_number(eps, &options->eps) && options->eps > 1e-100 && options->eps < 1e100))
        return pm_fail_usage(error, "--eps takes a distance above 0, not '%s'", eps);
    if (method != PM_METHOD_DBSCAN && (eps || options->min_points))
        return pm_fail_usage(error, "--eps and --min-points are for --method dbscan; add that");
    if (method == PM_METHOD_DBSCAN && pm_option_given(arguments, "clusters"))
        return pm_fail_usage(error,
                             "dbscan finds the number of clusters itself; steer it with --eps, not -k");
    if (method != PM_METHOD_KMEANS && pm_option_given(arguments, "restarts"))
        return pm_fail_usage(error, "--restarts is for --method kmeans; leave it out");
    if (!makes_tree(options->method) && pm_invocation_shows(invocation, "dendrogram"))
        return pm_fail_usage(error, "a dendrogram needs --method average, ward or complete");
    return true;
}

static bool read_options(const PmInvocation *invocation, PmClusterOptions *options, GError **error)
{
    if (!pm_invocation_cluster_options(invocation, options, error))
        return false;
    options->with_scores = pm_invocation_wants(invocation, "scores");
    options->with_outliers = pm_invocation_wants(invocation, "outliers");
    options->with_plane = pm_invocation_wants_plot(invocation, "summary") ||
                          pm_invocation_wants_plot(invocation, "threads") ||
                          pm_invocation_wants_plot(invocation, "outliers");
    return read_method(invocation, options, error) &&
           pm_option_whole(invocation->arguments, "restarts", 1, MOST_RESTARTS, &options->restarts, error) &&
           pm_option_components(invocation->arguments, "pca", &options->reduction, error);
}

static void add_with_plane(PmInvocation *invocation, PmTable *table, const PmView *view,
                           const PmClustering *clustering)
{
    if (pm_invocation_wants_plot(invocation, table->name))
        table->plot_data = pm_cluster_plane_table(view, clustering);
    pm_invocation_add(invocation, table);
}

static void add_summary(PmInvocation *invocation, const PmView *view, const PmMatrix *values,
                        const PmClustering *clustering)
{
    PmTable *table = pm_cluster_summary_table(view, values, clustering);
    if (clustering->hierarchy)
        pm_invocation_add(invocation, table)->plot_data = pm_cluster_dendrogram_table(view, clustering);
    else
        add_with_plane(invocation, table, view, clustering);
}

static bool cluster_run(PmInvocation *invocation, GError **error)
{
    PmClusterOptions options;
    PmGridOptions grid;
    if (!pm_read_grid_options(invocation, &grid, error) || !read_options(invocation, &options, error))
        return false;
    g_autoptr(PmOpenTrial) opened =
        pm_invocation_open_metrics(invocation, grid.wanted && !grid.sizes[0], error);
    g_autoptr(PmMatrix) values = opened ? pm_take_mining_matrix(opened->view, error) : NULL;
    if (!values)
        return false;
    const PmView *view = opened->view;
    g_autoptr(PmClustering) clustering = pm_cluster_view(view, values, options, error);
    if (!clustering) {
        g_prefix_error(error, "%s: ", view->trial->origin);
        return false;
    }
    if (pm_invocation_wants(invocation, "summary"))
        add_summary(invocation, view, values, clustering);
    if (pm_invocation_wants(invocation, "threads"))
        add_with_plane(invocation, pm_cluster_threads_table(view, clustering), view, clustering);
    if (pm_invocation_wants(invocation, "centroids"))
        pm_invocation_add(invocation, pm_cluster_centroids_table(view, values, clustering));
    if (options.with_scores)
        pm_invocation_add(invocation, pm_cluster_scores_table(clustering));
    if (options.with_outliers)
        add_with_plane(invocation, pm_cluster_outliers_table(view, clustering), view, clustering);
    if (clustering->hierarchy && pm_invocation_wants(invocation, "dendrogram"))
        pm_invocation_add(invocation, pm_cluster_dendrogram_table(view, clustering));
    return !grid.wanted || pm_invocation_add_topology(invocation, &grid, view, values, clustering, error);
}

static void plot_summary(PmScript *script, const PmTable *summary)
{
    if (strcmp(summary->plot_data->name, "dendrogram") == 0)
        pm_plot_dendrogram(script, summary->plot_data);
    else
        pm_plot_clusters(script, summary);
}

/* Of several metrics, the first is drawn. */
static void plot_centroids(PmScript *script, const PmTable *centroids)
{
    bool several = strcmp(centroids->plot_data->name, "centroids") == 0;
    pm_plot_centroids(script, several ? centroids->plot_data : centroids);
}

static void plot_scores(PmScript *script, const PmTable *scores)
{
    bool by_eps = strcmp(pm_table_column(scores, pm_table_width(scores) - 1)->name, "noise") == 0;
    (by_eps ? pm_plot_scores_by_eps : pm_plot_scores_by_k)(script, scores);
}

const PmCommand pm_command_cluster = {
    .name = "cluster",
    .summary = "group the threads of one trial by what they do",
    .description =
        "Groups threads by their events, and says what sets each group apart. Without -k, "
        "every group that stands clearly apart gets a cluster, be it one thread; a single cloud stays one.",
    .examples = "  perfmine cluster data/scaling/p64 --plot clusters.svg\n"
                "  perfmine cluster data/scaling/p64 -k 3 --pca 0.95 --show threads\n"
                "  perfmine cluster data/scaling/p64 --method ward --plot dendrogram.svg\n"
                "  perfmine cluster data/scaling/p64 --method dbscan\n"
                "  perfmine cluster data/scaling/p64 --grid 8x8 --plot grid.svg\n"
                "  perfmine cluster data/counters -m time -m cpu_time\n",
    .options =
        (const PmOption[]){
            PM_CLUSTERS_OPTION,
            {"method", .value = "METHOD", .choices = PM_METHOD_NAMES,
             .help = "kmeans (default); average, ward or complete, which build a tree; or dbscan, which "
                     "leaves noise as cluster 0"},
            {"eps", .value = "E",
             .help = "dbscan: neighbours lie within this scaled distance (default: chosen)"},
            {"min-points", .value = "N",
             .help = "dbscan: N neighbours make a crowd (default: 5; fewer below 20 threads)"},
            PM_METRICS_OPTION,
            PM_SCALE_OPTION,
            {"pca", .value = "N|FRACTION",
             .help = "cluster on N principal components, or on enough for that part of the variance"},
            {"restarts", .value = "N", .help = "keep the best of N runs of k-means (default: 10)"},
            {"grid", .value = "XxY[xZ]",
             .help = "topology: the process grid, x varying fastest (default: coordinates in the metadata, "
                     "or else near-square)"},
            {"coords", .value = "NAME|KEY,...",
             .help = "topology: take places from the metadata 'NAME Coords', or from a key for each axis"},
            {"grid-event", .value = "RE", .help = "topology: draw this event's value, not the clusters"},
            {0},
        },
    .groups = pm_groups_but_metric,
    .tables =
        (const PmTableKind[]){
            {"summary", "each cluster's size, members and description", plot_summary},
            {"threads", "each thread's cluster and distance from its centre", pm_plot_clusters},
            {"centroids", "each cluster's mean and spread of each event", plot_centroids},
            {"scores", "inertia and silhouette for k from 1 to 10, or by eps", plot_scores},
            {"outliers", "threads far from their centre, with host and event", pm_plot_clusters},
            {"dendrogram", "the merges of average, ward or complete", pm_plot_dendrogram},
            {"topology", "each thread's place on the process grid", pm_plot_topology},
            {0},
        },
    .run = cluster_run,
};
