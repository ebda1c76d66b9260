#include "mining/cluster/cluster.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "mining/cluster/cluster_methods.h"
#include "mining/cluster/outliers.h"

typedef struct {
    size_t size, lowest_member;
    uint32_t label;
} Standing;

static int largest_first(const void *a, const void *b)
{
    const Standing *left = a, *right = b;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return (left->lowest_member > right->lowest_member) - (left->lowest_member < right->lowest_member);
}

static void number_clusters(PmClustering *clustering, size_t threads)
{
    size_t k = clustering->k;
    g_autofree Standing *standings = g_new0(Standing, k);
    for (uint32_t c = 0; c < k; c++)
        standings[c].label = c;
    for (size_t t = threads; t-- > 0;) {
        standings[clustering->labels[t]].size++;
        standings[clustering->labels[t]].lowest_member = t;
    }
    qsort(standings, k - clustering->has_noise, sizeof *standings, largest_first);
    g_autofree uint32_t *number_of = g_new(uint32_t, k);
    clustering->sizes = g_new(size_t, k);
    clustering->representatives = g_new(size_t, k);
    for (uint32_t c = 0; c < k; c++) {
        number_of[standings[c].label] = c;
        clustering->sizes[c] = standings[c].size;
        clustering->representatives[c] = standings[c].lowest_member;
    }
    for (size_t t = 0; t < threads; t++) {
        clustering->labels[t] = number_of[clustering->labels[t]];
        if (clustering->nearest)
            clustering->nearest[t] = number_of[clustering->nearest[t]];
        size_t *representative = &clustering->representatives[clustering->labels[t]];
        /* Two threads of a pair are equally near; rounding must not choose between them. */
        if (clustering->distances[t] < clustering->distances[*representative] * (1 - 1e-9))
            *representative = t;
    }
}

static void adopt_partition(PmClustering *clustering, PmPartition *partition, PmRowRange share)
{
    clustering->k = partition->k;
    clustering->labels = pm_row_range_join(share, g_steal_pointer(&partition->labels), sizeof(uint32_t));
    clustering->distances = pm_row_range_join(share, g_steal_pointer(&partition->distances), sizeof(double));
    for (size_t t = 0; t < share.total; t++)
        clustering->distances[t] = sqrt(clustering->distances[t]);
    number_clusters(clustering, share.total);
}

/* Replaces the features by their scores, and notes the first two components' shares of the variance. */
static bool reduce(PmFeatures *features, PmComponents wanted, PmClustering *clustering, double *kept,
                   GError **error)
{
    pm_progress_stage("finding principal components");
    g_autoptr(PmPca) pca = pm_pca_new(features->matrix, wanted, error);
    if (!pca)
        return false;
    *kept = 0;
    for (size_t i = 0; i < pca->count; i++) {
        *kept += pca->variances[i] / pca->total_variance;
        if (i < G_N_ELEMENTS(clustering->plane_shares))
            clustering->plane_shares[i] = pca->variances[i] / pca->total_variance;
    }
    if (pca->count)
        pm_pca_project(pca, features->matrix);
    return true;
}

PmClustering *pm_cluster(const PmMatrix *values, const PmClusterOptions *options, GError **error)
{
    pm_progress_stage("scaling");
    g_autoptr(PmFeatures) features =
        pm_features_of_metrics(values, options->metric_ends, options->scale, error);
    if (!features)
        return NULL;
    g_autoptr(PmClustering) clustering = g_new0(PmClustering, 1);
    clustering->chosen = !options->k;
    bool varies = features->n_varying > 0;
    bool reduced = varies && (options->reduction.count || options->reduction.fraction > 0);
    double kept;
    if (reduced) {
        if (!reduce(features, options->reduction, clustering, &kept, error))
            return NULL;
        pm_note("clustering on %zu principal component%s, with %.1f%% of the variance",
                features->matrix->columns, pm_plural(features->matrix->columns), 100 * kept);
    }
    g_autoptr(PmPartition) partition =
        pm_divide_threads(clustering, features, reduced ? NULL : values, options, error);
    if (!partition)
        return NULL;
    adopt_partition(clustering, partition, features->matrix->rows);
    if (options->with_plane && varies) {
        if (!reduced && !reduce(features, (PmComponents){.count = 2}, clustering, &kept, error))
            return NULL;
        clustering->plane = pm_matrix_gather(features->matrix, MIN(features->matrix->columns, 2));
        reduced = true;
    }
    if (options->with_outliers) {
        double magnitude = features->magnitude;
        /* Blaming an event takes the events' own dimensions, which a projection has overwritten. */
        if (reduced) {
            pm_features_free(g_steal_pointer(&features));
            features = pm_features_of_metrics(values, options->metric_ends, options->scale, error);
        }
        if (!features)
            return NULL;
        clustering->outliers = pm_find_outliers(clustering, features->matrix, magnitude);
    }
    return g_steal_pointer(&clustering);
}

void pm_clustering_free(PmClustering *clustering)
{
    g_free(clustering->sizes);
    g_free(clustering->labels);
    g_free(clustering->distances);
    g_free(clustering->representatives);
    g_clear_pointer(&clustering->scores, g_array_unref);
    g_clear_pointer(&clustering->outliers, g_array_unref);
    g_clear_pointer(&clustering->plane, pm_matrix_free);
    g_clear_pointer(&clustering->hierarchy, pm_hierarchy_free);
    g_free(clustering->nearest);
    g_free(clustering);
}
