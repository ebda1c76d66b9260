#include "mining/cluster/outliers.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/parallel/processes.h"
#include "mining/cluster/centroids.h"
#include "mining/kmeans/points.h"

/* The chance that one of a cluster's threads passes the usual fence, if distances were normal. */
#define FALSE_ALARM 0.01

/* Closer than this part of a thread's magnitude, nobody would care. */
#define LEAST_DISTANCE 0.005

/* In one event, this many robust standard deviations from the cluster's median make an outlier too. */
#define EVENT_DEVIATIONS 8.0

enum {
    FEWEST_FOR_EVENT_TEST = 12,
    MOST_SAMPLED = 256,
};

/* How far the threads of a cluster may lie: from its centre, and in each event from `middle`. */
typedef struct {
    double distance;
    double *middle, *reach; /* NULL for a small cluster */
} Fence;

static void clear_fence(void *fence)
{
    g_free(((Fence *)fence)->middle);
    g_free(((Fence *)fence)->reach);
}

/* Noise in many events can hide a large difference in one. It must still be as large as a usual distance. */
static void fence_events(Fence *fence, const PmMatrix *features, const GArray *members,
                         const size_t *by_distance, double least)
{
    size_t count = MIN(members->len, MOST_SAMPLED), rows[MOST_SAMPLED], columns = features->columns;
    /* Even steps through the ranks could meet the same core of every node. */
    for (size_t i = 0; i < count; i++)
        rows[i] = g_array_index(members, size_t, by_distance[(2 * i + 1) * members->len / (2 * count)]);
    g_autofree double *sample = pm_matrix_fetch_rows(features, rows, count);
    fence->middle = g_new(double, columns);
    fence->reach = g_new(double, columns);
    for (size_t c = 0; c < columns; c++) {
        double work[MOST_SAMPLED];
        fence->reach[c] = fmax(EVENT_DEVIATIONS * gsl_stats_mad(sample + c, columns, count, work), least);
        fence->middle[c] = gsl_stats_median(sample + c, columns, count);
    }
}

static Fence fence_of(const PmClustering *clustering, const PmMatrix *features, const GArray *members,
                      double least)
{
    size_t count = members->len;
    g_autofree double *distances = g_new(double, 2 * count);
    for (size_t i = 0; i < count; i++)
        distances[i] = clustering->distances[g_array_index(members, size_t, i)];
    g_autofree size_t *by_distance = pm_ascending_order(distances, count);
    double median = gsl_stats_median(distances, 1, count),
           spread = gsl_stats_mad(distances, 1, count, distances + count);
    /* Distances have a longer upper tail than a normal variable, so the usual fence is widened by half. */
    double deviations = 1.5 * gsl_cdf_ugaussian_Qinv(FALSE_ALARM / (double)count);
    Fence fence = {.distance = fmax(fmax(median + deviations * spread, 2 * median), least)};
    if (count >= FEWEST_FOR_EVENT_TEST)
        fence_events(&fence, features, members, by_distance, fmax(median, least));
    return fence;
}

static GArray *find_fences(const PmClustering *clustering, const PmMatrix *features, double least)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t c = 0; c < clustering->k; c++)
        g_ptr_array_add(members, g_array_new(false, false, sizeof(size_t)));
    for (size_t t = 0; t < features->rows.total; t++)
        g_array_append_val((GArray *)members->pdata[clustering->labels[t]], t);
    GArray *fences = g_array_new(false, false, sizeof(Fence));
    g_array_set_clear_func(fences, clear_fence);
    for (size_t c = 0; c < clustering->k; c++) {
        Fence fence = fence_of(clustering, features, members->pdata[c], least);
        g_array_append_val(fences, fence);
    }
    return fences;
}

static bool is_beyond(const Fence *fence, double distance, const double *point, size_t columns)
{
    bool beyond = distance > fence->distance;
    for (size_t c = 0; fence->middle && c < columns; c++)
        beyond |= fabs(point[c] - fence->middle[c]) > fence->reach[c];
    return beyond;
}

GArray *pm_find_outliers(const PmClustering *clustering, const PmMatrix *features, double magnitude)
{
    PmRowRange share = features->rows;
    g_autoptr(GArray) fences = find_fences(clustering, features, LEAST_DISTANCE * magnitude);
    g_autoptr(PmCentroids) centroids = pm_centroids_new(clustering, features);
    GArray *held = g_array_new(false, false, sizeof(PmOutlier));
    for (size_t row = 0; row < share.count; row++) {
        PmOutlier outlier = {.thread = share.first + row};
        size_t cluster = clustering->labels[outlier.thread];
        if (pm_cluster_is_noise(clustering, cluster))
            cluster = clustering->nearest[outlier.thread];
        else if (!is_beyond(&g_array_index(fences, Fence, cluster), clustering->distances[outlier.thread],
                            pm_matrix_row(features, row), features->columns))
            continue;
        const double *point = pm_matrix_row(features, row),
                     *centre = centroids->mean + cluster * features->columns;
        for (size_t c = 1; c < features->columns; c++)
            if (fabs(point[c] - centre[c]) > fabs(point[outlier.event] - centre[outlier.event]))
                outlier.event = c;
        g_array_append_val(held, outlier);
    }
    if (!share.spread)
        return held;
    size_t count = held->len;
    g_autofree PmOutlier *all = pm_processes_join(g_array_free(held, false), count, sizeof *all, &count);
    return g_array_append_vals(g_array_new(false, false, sizeof *all), all, (unsigned)count);
}
