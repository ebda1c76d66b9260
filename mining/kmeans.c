#include "mining/kmeans.h"

#include "core/progress.h"
#include "mining/hartigan.h"
#include "mining/seeding.h"

enum {
    MOST_STEPS = 300,
    MOST_ROWS_TO_REFINE = 512,
};

/* On a sample, and on very many points, the last steps move only a few points along a border. */
#define SAMPLE_TOLERANCE 1e-4
#define FINAL_TOLERANCE 1e-6

PmPartition *pm_kmeans(const PmPoints *all, const PmCoreset *coreset, size_t k, size_t restarts,
                       unsigned long seed)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func((GDestroyNotify)pm_partition_free);
    g_ptr_array_set_size(tried, (int)restarts);
    pm_progress_expect(restarts + 1);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (restarts > 1)
    for (size_t restart = 0; restart < restarts; restart++) {
        g_autoptr(gsl_rng) random = pm_random_new(seed, restart);
        g_autofree double *seeds = pm_seed_centres(coreset->points, k, random);
        PmPartition *partition = pm_partition_new(coreset->points, seeds, k);
        pm_partition_improve(partition, coreset->points, MOST_STEPS,
                             coreset->complete ? 0 : SAMPLE_TOLERANCE);
        if (all->matrix->rows.total <= MOST_ROWS_TO_REFINE)
            pm_partition_refine(partition, coreset->points);
        tried->pdata[restart] = partition;
        pm_progress_advance(1);
    }
    const PmPartition *best = tried->pdata[0];
    for (size_t restart = 1; restart < restarts; restart++)
        if (((PmPartition *)tried->pdata[restart])->inertia < best->inertia * (1 - 1e-10))
            best = tried->pdata[restart];
    return pm_kmeans_finish(all, coreset, best);
}

PmPartition *pm_kmeans_finish(const PmPoints *all, const PmCoreset *coreset, const PmPartition *start)
{
    PmPartition *result = pm_partition_new(all, start->centres, start->k);
    pm_partition_improve(result, all, MOST_STEPS, coreset->complete ? 0 : FINAL_TOLERANCE);
    pm_partition_settle(result, all);
    return result;
}
