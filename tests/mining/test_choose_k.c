/* Choosing k, and outliers, on synthetic threads whose groups are known. */
#include <math.h>

#include "mining/cluster/cluster.h"
#include "mining/cluster/clustering.h"
#include "tests/support/expect.h"
#include "tests/support/planted.h"
#include "tests/support/synthetic.h"

static PmClustering *cluster_without_k(const PmMatrix *seconds)
{
    return pm_cluster(seconds, &(PmClusterOptions){.restarts = 10, .seed = 1, .with_outliers = true}, NULL);
}

static void assert_recovered(const size_t *sizes, size_t events, unsigned long seed)
{
    g_autoptr(Planted) planted = plant(sizes, events, 0.5, 0.03, seed);
    g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
    if (!recovers(planted, clustering->labels))
        g_error("seed %lu, first size %zu: the %zu clusters are not the groups", seed, sizes[0],
                clustering->k);
}

static void test_one_to_eight_groups(void)
{
    const size_t even[] = {40, 40, 40, 40, 40, 40, 40, 40, 0}, uneven[] = {2, 1, 9, 60, 3, 25, 1, 300, 0};
    for (size_t groups = 1; groups <= 8; groups++) {
        assert_recovered(even + 8 - groups, 20, groups);
        assert_recovered(uneven + 8 - groups, 20, groups);
    }
}

static void test_lone_threads_in_a_large_run(void)
{
    assert_recovered((const size_t[]){131071, 1, 0}, 12, 1);
    assert_recovered((const size_t[]){20000, 9000, 300, 4, 1, 1, 0}, 12, 2);
}

static void test_many_groups(void)
{
    size_t sizes[21] = {0};
    for (size_t i = 0; i < 20; i++)
        sizes[i] = 15;
    assert_recovered(sizes, 30, 1);
}

static void test_a_cloud_is_not_split(void)
{
    const size_t threads[] = {16, 200, 20000}, events[] = {3, 40};
    for (size_t i = 0; i < G_N_ELEMENTS(threads) * G_N_ELEMENTS(events); i++) {
        g_autoptr(Planted) planted = plant((const size_t[]){threads[i / 2], 0}, events[i % 2], 0.5, 0.1, i);
        g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
        g_assert_cmpuint(clustering->k, ==, 1);
    }
}

/* The lone thread is nearer to the middle of the ramp than the ramp's ends are, so no centre can own it. */
static void test_a_ramp_stays_whole_beside_a_lone_thread(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){400, 1, 0}, 4, 0, 0.002, 1);
    for (size_t t = 0; t < 401; t++) {
        double *row = pm_matrix_row(planted->seconds, t);
        row[0] *= planted->groups[t] ? 2 : 1 + (double)t / 200;
        row[1] *= planted->groups[t] ? 1.5 : 1;
    }
    g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
    g_assert_true(recovers(planted, clustering->labels));
}

/* Working threads beside nearly idle helpers: the same relative noise is far larger for the former. */
static void test_a_loose_group_beside_a_tight_crowd(void)
{
    for (size_t working = 4; working <= 64; working *= 2) {
        g_autoptr(Planted) planted = plant((const size_t[]){7 * working, working, 0}, 12, 0.5, 0.05, working);
        for (size_t i = 0; i < 8 * working * 12; i++)
            planted->seconds->values[i] *= planted->groups[i / 12] ? 1 : 1e-4;
        g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
        g_assert_true(recovers(planted, clustering->labels));
    }
}

static void test_many_lone_threads(void)
{
    size_t sizes[62] = {1000};
    for (size_t i = 1; i <= 60; i++)
        sizes[i] = 1;
    assert_recovered(sizes, 40, 1);
}

static void test_values_in_steps_are_one_cloud(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){1000, 0}, 1, 0, 0.2, 1);
    for (size_t t = 0; t < 1000; t++)
        planted->seconds->values[t] = round(planted->seconds->values[t] / 5);
    g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
    g_assert_cmpuint(clustering->k, ==, 1);
}

static void test_trifles_make_no_group(void)
{
    const double trifling[] = {10, 10, 10, 10.001, 10.001, 10.001}, plain[] = {10, 10, 10, 12, 12, 12};
    write_trial("trifling", "", "work", 6, trifling);
    write_trial("plain", "", "work", 6, plain);
    write_even_trial("equal", "", 6, 10);
    expect_column("members", "[0-5]", "perfmine cluster trifling");
    expect_column("members", "[0-2]|[3-5]", "perfmine cluster plain");
    expect_column("description", "no group stands apart; on average 10 s in work", "perfmine cluster equal");
}

static void test_outlier_and_its_event(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){3000, 2000, 0}, 10, 0.5, 0.03, 1);
    pm_matrix_row(planted->seconds, 1234)[6] *= 3;
    PmClusterOptions options = {.k = 2, .restarts = 10, .seed = 1, .with_outliers = true};
    g_autoptr(PmClustering) clustering = pm_cluster(planted->seconds, &options, NULL);
    g_assert_cmpuint(clustering->outliers->len, ==, 1);
    g_assert_cmpuint(g_array_index(clustering->outliers, PmOutlier, 0).thread, ==, 1234);
    g_assert_cmpuint(g_array_index(clustering->outliers, PmOutlier, 0).event, ==, 6);
}

static void test_outlier_has_its_host(void)
{
    g_autoptr(Run) result = run_ok("perfmine cluster data/scaling/p64 -k 3 --show outliers");
    size_t row = row_where(result, "rank", "0");
    g_assert_cmpstr(cell(result, row, "host"), ==, "node001");
    g_assert_cmpstr(cell(result, row, "event"), ==, "read_input");
}

TEST_SUITE(choose_k)
{
    g_test_add_func("/groups/one-to-eight", test_one_to_eight_groups);
    g_test_add_func("/groups/lone-threads", test_lone_threads_in_a_large_run);
    g_test_add_func("/groups/many", test_many_groups);
    g_test_add_func("/groups/cloud", test_a_cloud_is_not_split);
    g_test_add_func("/groups/ramp", test_a_ramp_stays_whole_beside_a_lone_thread);
    g_test_add_func("/groups/loose", test_a_loose_group_beside_a_tight_crowd);
    g_test_add_func("/groups/many-lone", test_many_lone_threads);
    g_test_add_func("/groups/steps", test_values_in_steps_are_one_cloud);
    g_test_add_func("/groups/trifles", test_trifles_make_no_group);
    g_test_add_func("/outliers/event", test_outlier_and_its_event);
    g_test_add_func("/outliers/host", test_outlier_has_its_host);
    return g_test_run();
}
