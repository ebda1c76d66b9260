#include "mining/outliers.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/peers.h"
#include "mining/centroids.h"

/* The chance that a normal cloud of any size yields an outlier. */
#define FALSE_ALARM 0.01

/* Closer than this part of a thread's magnitude, nobody would care. */
#define LEAST_DISTANCE 0.005

/* How far from the centre the threads of a cluster may lie, given their distances. */
static double fence_of(GArray *distances)
{
    size_t count = distances->len;
    double *values = &g_array_index(distances, double, 0);
    double median = gsl_stats_median(values, 1, count);
    g_autofree double *work = g_new(double, count);
    double spread = gsl_stats_mad(values, 1, count, work);
    /* Distances have a longer upper tail than a normal variable, so the usual fence is widened by half. */
    double deviations = 1.5 * gsl_cdf_ugaussian_Qinv(FALSE_ALARM / (double)count);
    return fmax(median + deviations * spread, 2 * median);
}

static double *find_fences(const PmClustering *clustering, size_t threads)
{
    g_autoptr(GPtrArray) distances = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t c = 0; c < clustering->k; c++)
        g_ptr_array_add(distances, g_array_new(false, false, sizeof(double)));
    for (size_t t = 0; t < threads; t++)
        g_array_append_val((GArray *)distances->pdata[clustering->labels[t]], clustering->distances[t]);
    double *fences = g_new(double, clustering->k);
    for (size_t c = 0; c < clustering->k; c++)
        fences[c] = fence_of(distances->pdata[c]);
    return fences;
}

GArray *pm_find_outliers(const PmClustering *clustering, const PmMatrix *features, double magnitude)
{
    PmShare share = features->rows;
    g_autofree double *fences = find_fences(clustering, share.total);
    g_autoptr(PmCentroids) centroids = pm_centroids_new(clustering, features);
    GArray *held = g_array_new(false, false, sizeof(PmOutlier));
    for (size_t row = 0; row < share.count; row++) {
        PmOutlier outlier = {.thread = share.first + row};
        size_t cluster = clustering->labels[outlier.thread];
        if (clustering->distances[outlier.thread] <= fmax(fences[cluster], LEAST_DISTANCE * magnitude))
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
    g_autofree PmOutlier *all = pm_peers_join(g_array_free(held, false), count, sizeof *all, &count);
    return g_array_append_vals(g_array_new(false, false, sizeof *all), all, (unsigned)count);
}
