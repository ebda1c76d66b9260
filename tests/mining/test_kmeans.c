/* The k-means kernels, against hand calculations and plain loops. */
#include <string.h>

#include "mining/cluster/silhouette.h"
#include "mining/kmeans/hartigan.h"
#include "mining/kmeans/kmeans.h"
#include "mining/kmeans/relocation.h"
#include "plots/gnuplot/thinning.h"
#include "tests/support/planted.h"
#include "tests/support/support.h"

static void assert_same_bytes(const void *got, const void *wanted, size_t size)
{
    g_assert_cmpint(memcmp(got, wanted, size), ==, 0);
}

static PmMatrix line_of(double *values, size_t count)
{
    return (PmMatrix){values, pm_row_range_whole(count), 1};
}

/* By hand: 5 is equally far from both centres, and the squares add up to 1 + 25 + 4. */
static void test_tie_goes_to_the_lower_centre(void)
{
    PmMatrix matrix = line_of((double[]){1, 5, 12}, 3);
    g_autoptr(PmPoints) points = pm_points_new(&matrix, NULL);
    g_autoptr(PmPartition) partition = pm_partition_new(points, (const double[]){0, 10}, 2);
    pm_partition_assign(partition, points);
    assert_same_bytes(partition->labels, ((uint32_t[]){0, 0, 1}), 3 * sizeof(uint32_t));
    g_assert_cmpfloat(partition->inertia, ==, 30);
}

/* By hand: no point is nearest to 1000, so that centre gets 30, the farthest from its centre, 17. */
static void test_empty_cluster_is_repaired(void)
{
    PmMatrix matrix = line_of((double[]){0, 2, 10, 11, 30}, 5);
    g_autoptr(PmPoints) points = pm_points_new(&matrix, NULL);
    g_autoptr(PmPartition) partition = pm_partition_new(points, (const double[]){0, 12, 1000}, 3);
    pm_partition_improve(partition, points, 100, 0);
    pm_partition_settle(partition, points);
    assert_same_bytes(partition->centres, ((double[]){1, 10.5, 30}), 3 * sizeof(double));
    g_assert_cmpfloat(partition->inertia, ==, 2.5);
}

/* By hand: 2 is nearer to its centre, 1, than to 3.5, but moving it lowers the inertia from 2 to 1.125. */
static void test_refinement_sees_what_lloyd_cannot(void)
{
    PmMatrix matrix = line_of((double[]){0, 2, 3.5}, 3);
    g_autoptr(PmPoints) points = pm_points_new(&matrix, NULL);
    g_autoptr(PmPartition) partition = pm_partition_new(points, (const double[]){1, 3.5}, 2);
    pm_partition_improve(partition, points, 100, 0);
    g_assert_cmpfloat(partition->inertia, ==, 2);
    pm_partition_refine(partition, points);
    g_assert_cmpfloat(partition->inertia, ==, 1.125);
}

/* Two centres share the pair at 0 and 1, and one has all of 10, 11, 20 and 21: a dead end for Lloyd. */
static void test_centre_moves_to_where_it_is_needed(void)
{
    PmMatrix matrix = line_of((double[]){0, 1, 10, 11, 20, 21}, 6);
    g_autoptr(PmPoints) points = pm_points_new(&matrix, NULL);
    g_autoptr(PmPartition) stuck = pm_partition_new(points, (const double[]){0, 1, 15.5}, 3);
    pm_partition_improve(stuck, points, 100, 0);
    g_assert_cmpfloat(stuck->inertia, ==, 101);
    g_autofree double *centres = pm_relocate_centre(stuck, points);
    g_autoptr(PmPartition) freed = pm_partition_new(points, centres, 3);
    pm_partition_improve(freed, points, 100, 0);
    assert_near(freed->inertia, 1.5, 1e-12);
}

/* By hand: 0 scores (5 - 1) / 5, 1 scores (4 - 1) / 4, and the lone 5 scores 0. */
static void test_silhouette(void)
{
    PmMatrix matrix = line_of((double[]){0, 1, 5}, 3);
    g_autoptr(PmPoints) points = pm_points_new(&matrix, NULL);
    assert_near(pm_silhouette(points, (const uint32_t[]){0, 0, 1}, 2), (0.8 + 0.75) / 3, 1e-15);
}

static PmPartition *cluster_on(int workers, const PmMatrix *matrix, size_t k)
{
    pm_set_workers(workers);
    g_autoptr(PmPoints) points = pm_points_new(matrix, NULL);
    g_autoptr(PmCoreset) coreset = pm_coreset_new(points, k, 1);
    return pm_kmeans(points, coreset, k, 4, 1);
}

static void test_result_is_a_fixed_point(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){300, 300, 300, 0}, 7, 0.1, 0.1, 1);
    g_autoptr(PmPartition) partition = cluster_on(2, planted->seconds, 5);
    double inertia = 0;
    for (size_t t = 0; t < 900; t++) {
        double distances[5] = {0};
        for (size_t i = 0; i < (size_t)5 * 7; i++) {
            double offset = pm_matrix_row(planted->seconds, t)[i % 7] - partition->centres[i];
            distances[i / 7] += offset * offset;
        }
        for (size_t c = 0; c < 5; c++)
            g_assert_cmpfloat(distances[partition->labels[t]], <=, distances[c]);
        inertia += distances[partition->labels[t]];
    }
    assert_near(partition->inertia, inertia, 1e-12);
}

static void test_same_bits_on_any_number_of_workers(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){4000, 3000, 2000, 0}, 9, 0.1, 0.1, 2);
    g_autoptr(PmPartition) one = cluster_on(1, planted->seconds, 4);
    g_autoptr(PmPartition) five = cluster_on(5, planted->seconds, 4);
    assert_same_bytes(one->distances, five->distances, 9000 * sizeof(double));
    g_assert_cmpfloat(one->inertia, ==, five->inertia);
}

static void test_coreset_stands_for_all_and_holds_the_rare(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){50000, 3, 1, 0}, 8, 0.5, 0.03, 3);
    g_autoptr(PmPoints) points = pm_points_new(planted->seconds, NULL);
    g_autoptr(PmCoreset) coreset = pm_coreset_new(points, 3, 1);
    double weights[3] = {0};
    g_assert_cmpuint(coreset->points->matrix->rows.count, <, 3000);
    for (size_t i = 0; i < coreset->points->matrix->rows.count; i++)
        weights[planted->groups[coreset->rows[i]]] += coreset->weights[i];
    assert_near(weights[0], 50000, 0.1);
    g_assert_cmpfloat(weights[1], ==, 3);
    g_assert_cmpfloat(weights[2], ==, 1);
}

static void test_thinned_plots_keep_a_lone_thread(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){30000, 20000, 1, 0}, 6, 0.5, 0.03, 4);
    g_autoptr(PmTable) table = pm_table_new("matrix");
    pm_table_columns(table, PM_NUMBER, "a,b,c,d,e,f");
    pm_table_numbers(table, planted->seconds->values, (size_t)50001 * 6);

    g_autoptr(GArray) points = pm_thin_scatter(table, 0, 1, SIZE_MAX);
    bool unusual[100];
    g_autofree size_t *columns = pm_thin_rows(table, 0, 6, 100, unusual);
    size_t in_scatter = 0, in_heat_map = 0;
    for (size_t i = 0; i < points->len; i++)
        in_scatter += planted->groups[g_array_index(points, size_t, i)] == 2;
    for (size_t i = 0; i < 100; i++)
        in_heat_map += unusual[i] && planted->groups[columns[i]] == 2;
    g_assert_cmpuint(points->len, <=, 6000);
    g_assert_cmpuint(in_scatter, ==, 1);
    g_assert_cmpuint(in_heat_map, ==, 1);
}

TEST_SUITE(kmeans)
{
    g_test_add_func("/kmeans/tie", test_tie_goes_to_the_lower_centre);
    g_test_add_func("/kmeans/repair", test_empty_cluster_is_repaired);
    g_test_add_func("/kmeans/refinement", test_refinement_sees_what_lloyd_cannot);
    g_test_add_func("/kmeans/relocation", test_centre_moves_to_where_it_is_needed);
    g_test_add_func("/kmeans/silhouette", test_silhouette);
    g_test_add_func("/kmeans/fixed-point", test_result_is_a_fixed_point);
    g_test_add_func("/kmeans/workers", test_same_bits_on_any_number_of_workers);
    g_test_add_func("/kmeans/coreset", test_coreset_stands_for_all_and_holds_the_rare);
    g_test_add_func("/thinning/lone-thread", test_thinned_plots_keep_a_lone_thread);
    return g_test_run();
}
