#include "mining/cluster/micro_clusters.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "mining/kmeans/coreset.h"
#include "mining/kmeans/partition.h"
#include "mining/kmeans/seeding.h"

enum {
    MICRO_CLUSTERS = 512,
    CORESET_CLUSTERS = 128, /* gives each micro-cluster about eight rows of the coreset */
    ROUGH_STEPS = 3,
    RANDOM_STREAM = 1 << 22,
};

/* The coreset's weights are left out, so that rare threads get micro-clusters of their own. */
static PmPartition *cut_finely(const PmPoints *all, unsigned long seed)
{
    g_autoptr(PmCoreset) coreset = pm_coreset_new(all, CORESET_CLUSTERS, seed);
    PmPoints sample = {.matrix = coreset->points->matrix, .norms = coreset->points->norms};
    size_t count = pm_count_distinct_rows(sample.matrix, MICRO_CLUSTERS);
    g_autoptr(gsl_rng) random = pm_random_new(seed, RANDOM_STREAM);
    g_autofree double *seeds = pm_seed_centres(&sample, count, random);
    g_autoptr(PmPartition) rough = pm_partition_new(&sample, seeds, count);
    pm_partition_improve(rough, &sample, ROUGH_STEPS, 0);
    PmPartition *fine = pm_partition_new(all, rough->centres, count);
    pm_partition_assign(fine, all);
    pm_partition_settle(fine, all);
    return fine;
}

/* Returns the centres of those that are not empty. */
static double *condense(PmMicroClusters *micro, const PmPoints *all, unsigned long seed)
{
    PmRowRange share = all->matrix->rows;
    g_autoptr(PmPartition) fine = cut_finely(all, seed);
    micro->of_thread = pm_row_range_join(share, g_steal_pointer(&fine->labels), sizeof(uint32_t));
    micro->offsets = pm_row_range_join(share, g_steal_pointer(&fine->distances), sizeof(double));
    double *centres = g_new(double, fine->k * fine->dimensions);
    uint32_t number_from_1[MICRO_CLUSTERS] = {0};
    for (size_t t = 0; t < micro->threads; t++) {
        uint32_t label = micro->of_thread[t];
        if (!number_from_1[label]) {
            memcpy(centres + micro->count * fine->dimensions, pm_partition_centre(fine, label),
                   fine->dimensions * sizeof *centres);
            number_from_1[label] = (uint32_t)++micro->count;
        }
        micro->of_thread[t] = number_from_1[label] - 1;
        micro->offsets[t] = sqrt(micro->offsets[t]);
    }
    pm_note("%zu threads are too many to compare in pairs, so k-means first gathers them into %zu "
            "micro-cluster%s; up to %d threads, as --ranks can choose them, are clustered exactly",
            micro->threads, micro->count, pm_plural(micro->count), PM_MOST_THREADS_PAIRED);
    return centres;
}

static double *take_each_thread(PmMicroClusters *micro, const PmPoints *all)
{
    micro->count = micro->threads;
    micro->offsets = g_new0(double, micro->count);
    micro->of_thread = g_new(uint32_t, micro->count);
    for (uint32_t t = 0; t < micro->count; t++)
        micro->of_thread[t] = t;
    g_autoptr(PmMatrix) whole = pm_matrix_gather(all->matrix, all->matrix->columns);
    return g_steal_pointer(&whole->values);
}

/* By differences and not by a matrix product, whose rounding would reorder near threads. */
static double *measure_pairs(const double *centres, size_t count, size_t dimensions)
{
    enum {
        CACHED_ROWS = 32
    };
    double *pairs = g_new(double, count *(count - 1) / 2 + 1);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (count > 256)
    for (size_t first = 0; first < count; first += CACHED_ROWS) {
        size_t end = MIN(first + CACHED_ROWS, count);
        for (size_t b = 0; b < end; b++)
            for (size_t a = MAX(first, b + 1); a < end; a++)
                pairs[pm_pair_index(a, b)] =
                    sqrt(pm_squared_distance(centres + a * dimensions, centres + b * dimensions, dimensions));
    }
    return pairs;
}

PmMicroClusters *pm_micro_clusters_new(const PmPoints *all, unsigned long seed)
{
    pm_progress_stage("measuring distances");
    PmMicroClusters *micro = g_new0(PmMicroClusters, 1);
    micro->threads = all->matrix->rows.total;
    micro->exact = micro->threads <= PM_MOST_THREADS_PAIRED;
    g_autofree double *centres = micro->exact ? take_each_thread(micro, all) : condense(micro, all, seed);
    micro->pairs = measure_pairs(centres, micro->count, all->matrix->columns);
    micro->weights = g_new0(double, micro->count);
    micro->scatter = g_new0(double, micro->count);
    micro->radii = g_new0(double, micro->count);
    for (size_t t = 0; t < micro->threads; t++) {
        size_t own = micro->of_thread[t];
        micro->weights[own]++;
        micro->scatter[own] += micro->offsets[t] * micro->offsets[t];
        micro->radii[own] = fmax(micro->radii[own], micro->offsets[t]);
    }
    for (size_t i = 0; i < micro->count; i++)
        micro->scatter[i] /= micro->weights[i];
    return micro;
}

void pm_micro_clusters_free(PmMicroClusters *micro)
{
    g_free(micro->weights);
    g_free(micro->scatter);
    g_free(micro->radii);
    g_free(micro->pairs);
    g_free(micro->of_thread);
    g_free(micro->offsets);
    g_free(micro);
}
