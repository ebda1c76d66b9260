#include "tests/support/planted.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "mining/kmeans/seeding.h"

Planted *plant(const size_t *sizes, size_t events, double contrast, double noise, unsigned long seed)
{
    g_autoptr(gsl_rng) random = pm_random_new(seed, 0);
    GArray *groups = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) centres = g_array_new(false, false, sizeof(double));
    for (uint32_t group = 0; sizes[group]; group++) {
        for (size_t i = 0; i < sizes[group]; i++)
            g_array_append_val(groups, group);
        for (size_t e = 0; e < events; e++)
            g_array_append_vals(centres,
                                &(double){gsl_ran_lognormal(random, 0, contrast) * 100 / (double)(e + 1)}, 1);
    }
    size_t threads = groups->len;
    Planted *planted = g_new(Planted, 1);
    *planted = (Planted){pm_matrix_new(pm_row_range_whole(threads), events, NULL),
                         (void *)g_array_free(groups, false)};
    gsl_ran_shuffle(random, planted->groups, threads, sizeof *planted->groups);
    for (size_t t = 0; t < threads; t++)
        for (size_t e = 0; e < events; e++)
            pm_matrix_row(planted->seconds, t)[e] =
                g_array_index(centres, double, planted->groups[t] * events + e) *
                fabs(1 + gsl_ran_gaussian_ziggurat(random, noise));
    return planted;
}

void planted_free(Planted *planted)
{
    pm_matrix_free(planted->seconds);
    g_free(planted->groups);
    g_free(planted);
}

bool recovers(const Planted *planted, const uint32_t *labels)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) clusters = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < planted->seconds->rows.count; t++) {
        g_hash_table_add(groups, GUINT_TO_POINTER(planted->groups[t]));
        g_hash_table_add(clusters, GUINT_TO_POINTER(labels[t]));
        g_hash_table_add(pairs, GUINT_TO_POINTER(planted->groups[t] << 16 | labels[t]));
    }
    return g_hash_table_size(pairs) == g_hash_table_size(groups) &&
           g_hash_table_size(pairs) == g_hash_table_size(clusters);
}
