#include "mining/cluster/dbscan.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#define UNREACHED UINT32_MAX

/* At the knee itself, the thinner parts of a crowd break off. */
#define KNEE_MARGIN 1.5

enum {
    FEWEST_DIGITS = 3,
    MOST_DIGITS = 8,
};

static void measure_reach(PmDensity *density, size_t own, size_t min_points)
{
    const PmMicroClusters *micro = density->micro;
    g_autofree double *distances = g_new(double, micro->count);
    for (size_t i = 0; i < micro->count; i++)
        distances[i] = pm_micro_distance(micro, own, i);
    size_t count = MIN(MAX(min_points, 2), micro->count), last = 0;
    g_autofree size_t *nearest = g_new(size_t, count);
    gsl_sort_smallest_index(nearest, count, distances, 1, micro->count);
    for (size_t crowd = 0; (crowd += (size_t)micro->weights[nearest[last]]) < min_points;)
        last++;
    density->core_distances[own] = distances[nearest[last]];
    /* The centres of micro-clusters that touch lie up to two radii apart. */
    double to_next = count > 1 ? distances[nearest[1]] : 0, radius = micro->radii[own];
    density->reaches[own] = fmax(density->core_distances[own], CLAMP(to_next, radius, 2 * radius));
}

PmDensity *pm_density_new(const PmMicroClusters *micro, size_t min_points)
{
    PmDensity *density = g_new(PmDensity, 1);
    *density = (PmDensity){micro, g_new0(double, micro->count), g_new0(double, micro->count), 0};
#pragma omp parallel for num_threads(pm_workers()) if (micro->count > 256)
    for (size_t i = 0; i < micro->count; i++)
        measure_reach(density, i, min_points);
    g_autofree double *spans = g_new(double, micro->threads);
    for (size_t t = 0; t < micro->threads; t++) {
        size_t own = micro->of_thread[t];
        spans[t] = fmin(density->reaches[own], 2 * micro->radii[own]);
    }
    density->least_eps = pm_round_eps(KNEE_MARGIN * gsl_stats_median(spans, 1, micro->threads));
    return density;
}

void pm_density_free(PmDensity *density)
{
    g_free(density->core_distances);
    g_free(density->reaches);
    g_free(density);
}

static double round_up(double eps, int digits)
{
    if (eps <= 0)
        return 0;
    double step = pow(10, floor(log10(eps)) + 1 - digits);
    g_autofree char *text = g_strdup_printf("%.*g", digits, ceil(eps / step - 1e-6) * step);
    return g_ascii_strtod(text, NULL);
}

double pm_round_eps(double eps)
{
    return round_up(eps, FEWEST_DIGITS);
}

/* In as few digits as give the same clusters, or the unit would decide them. */
static double round_harmlessly(const PmDensity *density, double eps)
{
    size_t clusters;
    g_autofree uint32_t *labels = pm_dbscan(density, eps, &clusters);
    for (int digits = FEWEST_DIGITS;; digits++) {
        double rounded = round_up(eps, digits);
        g_autofree uint32_t *others = pm_dbscan(density, rounded, &clusters);
        if (digits == MOST_DIGITS || memcmp(labels, others, density->micro->threads * sizeof *labels) == 0)
            return rounded;
    }
}

double pm_choose_eps(const PmDensity *density, double magnitude)
{
    size_t count = density->micro->count, middle = (count - 1) / 2, knee = middle;
    g_autofree double *sorted = g_new(double, count);
    memcpy(sorted, density->reaches, count * sizeof *sorted);
    gsl_sort(sorted, 1, count);
    /* The point farthest below the chord of the upper half: most threads are no noise. */
    double slope = (sorted[count - 1] - sorted[middle]) / (double)MAX(count - 1 - middle, 1);
    for (size_t i = middle; i < count; i++)
        if (sorted[i] - sorted[knee] < slope * (double)(i - knee) * (1 - 1e-9))
            knee = i;
    double eps = fmax(KNEE_MARGIN * sorted[knee], PM_LEAST_DIFFERENCE * magnitude);
    return round_harmlessly(density, fmax(eps, density->least_eps));
}

static void spread_from(const PmDensity *density, double eps, size_t start, uint32_t *labels)
{
    const PmMicroClusters *micro = density->micro;
    g_autofree size_t *waiting = g_new(size_t, micro->count);
    waiting[0] = start;
    for (size_t count = 1; count;) {
        size_t core = waiting[--count];
        for (size_t i = 0; i < micro->count; i++) {
            if (labels[i] != UNREACHED || pm_micro_distance(micro, core, i) > eps)
                continue;
            labels[i] = labels[start];
            if (density->core_distances[i] <= eps)
                waiting[count++] = i;
        }
    }
}

uint32_t *pm_dbscan(const PmDensity *density, double eps, size_t *clusters)
{
    const PmMicroClusters *micro = density->micro;
    g_autofree uint32_t *of_micro = g_new(uint32_t, micro->count);
    memset(of_micro, 0xff, micro->count * sizeof *of_micro);
    uint32_t found = 0;
    for (size_t i = 0; i < micro->count; i++) {
        /* One whose threads lie scattered beyond eps is no crowd, however many they are. */
        if (of_micro[i] == UNREACHED && density->core_distances[i] <= eps && sqrt(micro->scatter[i]) <= eps) {
            of_micro[i] = found++;
            spread_from(density, eps, i, of_micro);
        }
    }
    uint32_t *labels = g_new(uint32_t, micro->threads);
    for (size_t t = 0; t < micro->threads; t++)
        labels[t] = micro->offsets[t] > eps ? found : MIN(of_micro[micro->of_thread[t]], found);
    *clusters = found;
    return labels;
}
