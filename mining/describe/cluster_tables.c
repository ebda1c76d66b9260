#include "mining/describe/cluster_tables.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "core/view/derived.h"
#include "mining/describe/describe.h"
#include "stats/threads/summary.h"

typedef struct {
    const PmView *view;
    const uint32_t *labels;
} TimeJob;

static void fold_times(const void *data, size_t begin, size_t end, double *sums)
{
    const TimeJob *job = data;
    for (size_t t = begin; t < end; t++)
        sums[job->labels[job->view->trial->share.first + t]] += job->view->thread_times[t];
}

static double *mean_times(const PmView *view, const PmClustering *clustering)
{
    double *times = g_new(double, clustering->k);
    if (!pm_metric_adds_up(view->metric)) {
        g_autofree double *derived = pm_derive_groups(view, clustering->labels, clustering->k, false);
        for (size_t c = 0; c < clustering->k; c++)
            times[c] = derived[c * (view->n_events + 1) + view->n_events];
        return times;
    }
    pm_reduce(view->trial->share, clustering->k, 0, fold_times, &(TimeJob){view, clustering->labels}, times);
    for (size_t c = 0; c < clustering->k; c++)
        times[c] /= (double)clustering->sizes[c];
    return times;
}

static char *list_members(const PmTrial *trial, const PmClustering *clustering, size_t cluster, bool threaded)
{
    g_autofree PmThread *members = g_new(PmThread, clustering->sizes[cluster]);
    size_t count = 0;
    for (size_t t = 0; t < trial->threads->len; t++)
        if (clustering->labels[t] == cluster)
            members[count++] = *pm_trial_thread(trial, t);
    char *list = pm_threads_format(members, count, threaded, PM_MOST_CELL_BYTES);
    if (strstr(list, "..."))
        pm_note("long lists of members end in '...', so that they fit a spreadsheet's cell; --show threads "
                "has all");
    return list;
}

static void note_roles(const PmClusterRoles *roles, size_t clusters)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t role = 0; role < roles->count; role++)
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%zu thread%s)", roles->names[role], roles->sizes[role],
                                                 pm_plural(roles->sizes[role])));
    if (roles->count > 1 && roles->count < clusters)
        pm_note("the %zu clusters lie within %zu roles: %s", clusters, roles->count, pm_listed(parts));
}

static int by_role(const void *a, const void *b, void *role_of)
{
    size_t left = ((size_t *)role_of)[*(const size_t *)a], right = ((size_t *)role_of)[*(const size_t *)b];
    return (left > right) - (left < right);
}

PmTable *pm_cluster_summary_table(const PmView *view, const PmMatrix *values, const PmClustering *clustering)
{
    g_autoptr(PmCentroids) centroids = pm_centroids_new(clustering, values);
    g_autoptr(PmClusterRoles) roles = pm_cluster_roles_new(view, clustering, centroids);
    g_auto(GStrv) descriptions = pm_describe_clusters(view, values, clustering, centroids, roles);
    g_autofree double *times = mean_times(view, clustering);
    g_autofree size_t *order = g_new(size_t, clustering->k);
    for (size_t c = 0; c < clustering->k; c++)
        order[c] = c;
    g_qsort_with_data(order, (int)clustering->k, sizeof *order, by_role, roles->of_cluster);
    note_roles(roles, clustering->k - clustering->has_noise);

    PmTable *table = pm_table_new("summary");
    pm_table_columns(table, PM_NUMBER, "cluster,size,share");
    pm_table_columns(table, PM_TEXT, "members");
    pm_table_columns(table, PM_NUMBER, "representative,time");
    pm_table_set_unit(table, "time", pm_quantity_unit(view->metric, PM_EXCLUSIVE));
    pm_table_columns(table, PM_PROSE, "description");
    bool threaded = pm_trial_is_threaded(view->trial);
    if (threaded)
        pm_table_columns(table, PM_NUMBER, "representative_thread");
    pm_table_add_column(table, (PmColumn){"role", PM_TEXT, .is_spare = roles->count == 1});
    for (size_t i = 0; i < clustering->k; i++) {
        size_t c = order[i];
        double size = (double)clustering->sizes[c];
        const PmThread *representative = pm_trial_thread(view->trial, clustering->representatives[c]);
        bool noise = pm_cluster_is_noise(clustering, c);
        g_autofree char *members = list_members(view->trial, clustering, c, threaded);
        pm_table_put(table, pm_cluster_number(clustering, c), size, size / (double)values->rows.total);
        pm_table_text(table, members);
        pm_table_put(table, noise ? NAN : (double)representative->rank, times[c]);
        pm_table_text(table, descriptions[c]);
        if (threaded)
            pm_table_put(table, noise ? NAN : (double)representative->thread);
        pm_table_text(table, noise || roles->count == 1 ? NULL : roles->names[roles->of_cluster[c]]);
    }
    return table;
}

static void put_membership(PmTable *table, const PmView *view, const PmClustering *clustering, size_t thread)
{
    pm_table_put_thread(table, view->trial, thread);
    pm_table_put(table, pm_cluster_number(clustering, clustering->labels[thread]),
                 clustering->distances[thread]);
}

PmTable *pm_cluster_threads_table(const PmView *view, const PmClustering *clustering)
{
    PmTable *table = pm_table_new("threads");
    pm_table_columns(table, PM_NUMBER, "rank,thread,cluster,distance");
    for (size_t t = 0; t < view->trial->threads->len; t++)
        put_membership(table, view, clustering, t);
    return table;
}

static PmTable *new_centroids_table(const PmView *view, const PmClustering *clustering)
{
    PmTable *table = pm_table_new("centroids");
    pm_table_columns(table, PM_NUMBER, "cluster");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "mean,min,max,stddev");
    pm_table_set_unit(table, "mean,min,max,stddev", pm_quantity_unit(view->metric, view->selection->value));
    table->pivot = (PmPivot){.keys = "cluster", .across = "event", .value = "mean"};
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    table->of_ratios = !pm_metric_adds_up(view->metric);
    table->plot_data = pm_table_new("sizes");
    pm_table_columns(table->plot_data, PM_NUMBER, "size");
    /* In the order of the clusters' numbers, so with noise first. */
    for (size_t c = 0, k = clustering->k; c < k; c++)
        pm_table_put(table->plot_data, (double)clustering->sizes[(c + k - clustering->has_noise) % k]);
    return table;
}

typedef struct {
    const PmClustering *clustering;
    const PmCentroids *centroids;
    const double *deviations;
} Statistics;

static void put_centroids(PmTable *table, Statistics of, const PmView *view, size_t first_column,
                          bool with_metric)
{
    size_t k = of.clustering->k;
    g_autofree double *derived =
        pm_metric_adds_up(view->metric) ? NULL : pm_derive_groups(view, of.clustering->labels, k, false);
    for (size_t c = 0; c < k; c++) {
        for (size_t e = 0; e < view->n_events; e++) {
            size_t cell = c * of.centroids->columns + first_column + e;
            pm_table_put(table, pm_cluster_number(of.clustering, c));
            pm_table_text(table, view->events[e].name);
            double mean = derived ? derived[c * (view->n_events + 1) + e] : of.centroids->mean[cell];
            pm_table_put(table, mean, of.centroids->min[cell], of.centroids->max[cell], of.deviations[cell]);
            if (with_metric)
                pm_table_text(table, view->metric->name);
        }
    }
}

PmTable *pm_cluster_centroids_table(const PmView *view, const PmMatrix *values,
                                    const PmClustering *clustering)
{
    g_autoptr(PmCentroids) centroids = pm_centroids_new(clustering, values);
    g_autofree double *deviations = pm_centroid_deviations(centroids, clustering, values);
    Statistics statistics = {clustering, centroids, deviations};
    PmTable *first = new_centroids_table(view, clustering);
    put_centroids(first, statistics, view, 0, false);
    if (!view->next)
        return first;

    PmTable *all = new_centroids_table(view, clustering);
    pm_table_columns(all, PM_TEXT, "metric");
    all->pivot.keys = "metric,cluster";
    pm_table_free(all->plot_data);
    all->plot_data = first;
    for (size_t column = 0; view; column += view->n_events, view = view->next)
        put_centroids(all, statistics, view, column, true);
    return all;
}

PmTable *pm_cluster_scores_table(const PmClustering *clustering)
{
    PmTable *table = pm_table_new("scores");
    pm_table_columns(table, PM_NUMBER, "k,inertia,silhouette,chosen");
    bool by_eps = !isnan(g_array_index(clustering->scores, PmClusterScore, 0).eps);
    if (by_eps)
        pm_table_columns(table, PM_NUMBER, "eps,noise");
    for (size_t i = 0; i < clustering->scores->len; i++) {
        PmClusterScore score = g_array_index(clustering->scores, PmClusterScore, i);
        pm_table_put(table, (double)score.k, score.inertia, score.silhouette, score.chosen);
        if (by_eps)
            pm_table_put(table, score.eps, (double)score.noise);
    }
    return table;
}

PmTable *pm_cluster_outliers_table(const PmView *view, const PmClustering *clustering)
{
    PmTable *table = pm_table_new("outliers");
    pm_table_columns(table, PM_NUMBER, "rank,thread,cluster,distance");
    pm_table_columns(table, PM_TEXT, "host");
    pm_table_columns(table, PM_EVENT, "event");
    if (view->next)
        pm_table_columns(table, PM_TEXT, "metric");
    for (size_t i = 0; i < clustering->outliers->len; i++) {
        PmOutlier outlier = g_array_index(clustering->outliers, PmOutlier, i);
        put_membership(table, view, clustering, outlier.thread);
        pm_table_text(table, pm_trial_thread(view->trial, outlier.thread)->host);
        const PmView *blamed = view;
        for (; blamed->next && outlier.event >= blamed->n_events; blamed = blamed->next)
            outlier.event -= blamed->n_events;
        pm_table_text(table, blamed->events[outlier.event].name);
        if (view->next)
            pm_table_text(table, blamed->metric->name);
    }
    return table;
}

typedef struct {
    size_t size, lowest_thread;
    double cluster; /* NAN above the cut */
} Branch;

PmTable *pm_cluster_dendrogram_table(const PmView *view, const PmClustering *clustering)
{
    const PmHierarchy *tree = clustering->hierarchy;
    PmTable *table = pm_table_new("dendrogram");
    pm_table_columns(table, PM_NUMBER, "node,left,right,height,size,cluster,left_rank,right_rank");
    table->plot_data = pm_table_new("leaves");
    pm_table_columns(table->plot_data, PM_NUMBER, "rank,thread,size,cluster");
    g_autofree Branch *branches = g_new0(Branch, 2 * tree->leaves);
    for (size_t t = tree->threads; t-- > 0;) {
        Branch *leaf = &branches[tree->leaf_of[t]];
        *leaf = (Branch){leaf->size + 1, t, pm_cluster_number(clustering, clustering->labels[t])};
    }
    for (size_t i = 0; i < tree->leaves; i++) {
        pm_table_put_thread(table->plot_data, view->trial, branches[i].lowest_thread);
        pm_table_put(table->plot_data, (double)branches[i].size, branches[i].cluster);
    }
    for (size_t node = tree->leaves; node + 1 < 2 * tree->leaves; node++) {
        PmMerge merge = tree->merges[node - tree->leaves];
        Branch left = branches[merge.left], right = branches[merge.right];
        branches[node] = (Branch){left.size + right.size, MIN(left.lowest_thread, right.lowest_thread),
                                  left.cluster == right.cluster ? left.cluster : NAN};
        pm_table_put(table, (double)node, (double)merge.left, (double)merge.right, merge.height,
                     (double)branches[node].size, branches[node].cluster,
                     pm_trial_thread(view->trial, left.lowest_thread)->rank,
                     pm_trial_thread(view->trial, right.lowest_thread)->rank);
    }
    return table;
}

PmTable *pm_cluster_plane_table(const PmView *view, const PmClustering *clustering)
{
    PmTable *table = pm_table_new("plane");
    pm_table_columns(table, PM_NUMBER, "rank,thread,cluster,pc1,pc2,outlier");
    const PmMatrix *plane = clustering->plane;
    const GArray *outliers = clustering->outliers;
    for (size_t t = 0, next = 0; t < view->trial->threads->len; t++) {
        bool outlier =
            outliers && next < outliers->len && g_array_index(outliers, PmOutlier, next).thread == t;
        next += outlier;
        pm_table_put_thread(table, view->trial, t);
        pm_table_put(table, pm_cluster_number(clustering, clustering->labels[t]),
                     plane ? pm_matrix_row(plane, t)[0] : 0,
                     plane && plane->columns > 1 ? pm_matrix_row(plane, t)[1] : 0, outlier);
    }
    table->plot_data = pm_table_new("variance");
    pm_table_columns(table->plot_data, PM_NUMBER, "ratio");
    pm_table_put(table->plot_data, clustering->plane_shares[0], clustering->plane_shares[1]);
    return table;
}
