#include "mining/kmeans/kmeans.h"

#include "core/base/progress.h"
#include "mining/kmeans/hartigan.h"
#include "mining/kmeans/relocation.h"
#include "mining/kmeans/seeding.h"

enum {
    MOST_STEPS = 300,
    MOST_RELOCATIONS = 4,
    MOST_ROWS_TO_REFINE = 512,
};

/* On a sample, and on very many points, the last steps move only a few points along a border. */
#define SAMPLE_TOLERANCE 1e-4
#define FINAL_TOLERANCE 1e-6

static PmPartition *improve_from(const double *centres, const PmCoreset *coreset, size_t k)
{
    PmPartition *partition = pm_partition_new(coreset->points, centres, k);
    pm_partition_improve(partition, coreset->points, MOST_STEPS, coreset->complete ? 0 : SAMPLE_TOLERANCE);
    if (coreset->complete && coreset->points->matrix->rows.count <= MOST_ROWS_TO_REFINE)
        pm_partition_refine(partition, coreset->points);
    return partition;
}

/* Keeps the earlier one in a tie. */
static bool replace_if_better(PmPartition **best, PmPartition *other)
{
    bool better = !*best || other->inertia < (*best)->inertia * (1 - 1e-10);
    PmPartition *worse = better ? *best : other;
    *best = better ? other : *best;
    g_clear_pointer(&worse, pm_partition_free);
    return better;
}

PmPartition *pm_kmeans(const PmPoints *all, const PmCoreset *coreset, size_t k, size_t restarts,
                       unsigned long seed)
{
    g_autoptr(PmPartition) best = NULL;
    pm_progress_expect(restarts + 1);
#pragma omp parallel for ordered schedule(dynamic) num_threads(pm_workers()) if (restarts > 1)
    for (size_t restart = 0; restart < restarts; restart++) {
        g_autoptr(gsl_rng) random = pm_random_new(seed, restart);
        g_autofree double *seeds = pm_seed_centres(coreset->points, k, random);
        PmPartition *partition = improve_from(seeds, coreset, k);
#pragma omp ordered
        replace_if_better(&best, partition);
        pm_progress_advance(1);
    }
    for (size_t round = 0; k >= 3 && round < MOST_RELOCATIONS; round++) {
        g_autofree double *centres = pm_relocate_centre(best, coreset->points);
        if (!replace_if_better(&best, improve_from(centres, coreset, k)))
            break;
    }
    return pm_kmeans_finish(all, coreset, best);
}

PmPartition *pm_kmeans_finish(const PmPoints *all, const PmCoreset *coreset, const PmPartition *start)
{
    PmPartition *result = pm_partition_new(all, start->centres, start->k);
    pm_partition_improve(result, all, MOST_STEPS, coreset->complete ? 0 : FINAL_TOLERANCE);
    pm_partition_settle(result, all);
    return result;
}
