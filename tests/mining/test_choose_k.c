/* Choosing k, and outliers, on synthetic threads whose groups are known. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "mining/cluster/cluster.h"
#include "mining/cluster/clustering.h"
#include "mining/cluster/levels.h"
#include "mining/kmeans/seeding.h"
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

/* Every thread draws its samples from the same four routines, of which two are rare. */
static void test_sampling_noise_is_no_group(void)
{
    const double chances[] = {0.7, 0.28, 0.015, 0.005}, periods[] = {1, 0.01, 1.0 / 99};
    for (unsigned round = 0; round < 18; round++) {
        g_autoptr(gsl_rng) random = pm_random_new(round, 0);
        size_t threads = (size_t)16 << 2 * (round % 3);
        g_autoptr(PmMatrix) seconds = pm_matrix_new(pm_row_range_whole(threads), 4, NULL);
        for (size_t t = 0; t < threads; t++) {
            unsigned counts[4];
            gsl_ran_multinomial(random, 4, round % 2 ? 100 : 400, chances, counts);
            for (size_t e = 0; e < 4; e++)
                pm_matrix_row(seconds, t)[e] = counts[e] * periods[round / 6];
        }
        g_autoptr(PmClustering) clustering = cluster_without_k(seconds);
        g_assert_cmpuint(clustering->k, ==, 1);
    }
}

static void test_groups_show_through_samples(void)
{
    g_autoptr(gsl_rng) random = pm_random_new(1, 0);
    g_autoptr(Planted) planted = plant((const size_t[]){48, 16, 0}, 4, 0, 0, 1);
    for (size_t t = 0; t < 64; t++) {
        const double means[] = {planted->groups[t] ? 20 : 90, planted->groups[t] ? 70 : 0, 1, 0.5};
        for (size_t e = 0; e < 4; e++)
            pm_matrix_row(planted->seconds, t)[e] = gsl_ran_poisson(random, means[e]);
    }
    g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
    g_assert_true(recovers(planted, clustering->labels));
}

/* 0.014 s and 0.016 s are printed as 0.01 and 0.02, but 0.2 is something else. */
static void test_rounding_is_no_group(void)
{
    write_file("rounded.csv",
               "rank,solve,pack\n0,3,0.01\n1,3,0.02\n2,3,0.01\n3,3,0.02\n4,3,0.01\n5,3,0.02\n");
    write_file("apart.csv", "rank,solve,pack\n0,3,0.01\n1,3,0.02\n2,3,0.01\n3,3,0.2\n4,3,0.21\n5,3,0.2\n");
    expect_column("members", "[0-5]", "perfmine cluster rounded.csv");
    expect_column("members", "[0-2]|[3-5]", "perfmine cluster apart.csv");
}

/* A routine of 0.3 s takes 0.9 s on some threads, beside two waits of 20 s that scatter by 5 s. */
static void test_a_small_routine_beside_noisy_waiting(void)
{
    for (size_t threads = 32; threads <= 8192; threads *= 4) {
        g_autoptr(gsl_rng) random = pm_random_new(threads, 0);
        g_autoptr(Planted) planted = plant((const size_t[]){threads * 3 / 4, threads / 4, 0}, 4, 0, 0, 1);
        for (size_t t = 0; t < threads; t++) {
            double *row = pm_matrix_row(planted->seconds, t);
            row[0] = 40 * gsl_ran_lognormal(random, 0, 0.02);
            row[1] = (planted->groups[t] ? 0.9 : 0.3) * gsl_ran_lognormal(random, 0, 0.05);
            row[2] = 20 * gsl_ran_lognormal(random, 0, 0.25);
            row[3] = 20 * gsl_ran_lognormal(random, 0, 0.25);
        }
        PmClusterOptions options = {.seed = 1, .is_work = (const bool[]){true, true, false, false}};
        g_autoptr(PmClustering) clustering = pm_cluster(planted->seconds, &options, NULL);
        g_assert_true(recovers(planted, clustering->labels));
    }
}

/* With Student's t of 3 degrees, the farthest of 2,000 values lies some 15 deviations out. One that lies
 * far beyond that is rightly a group, which happens in a few runs of a hundred. */
static void test_a_heavy_tail_is_no_group(void)
{
    size_t whole = 0;
    for (unsigned round = 0; round < 20; round++) {
        g_autoptr(gsl_rng) random = pm_random_new(round, 0);
        g_autoptr(PmMatrix) seconds = pm_matrix_new(pm_row_range_whole(250), 8, NULL);
        for (size_t i = 0; i < 2000; i++)
            seconds->values[i] = 40 / (double)(1 << i % 8) * exp(0.02 * gsl_ran_tdist(random, 3));
        g_autoptr(PmClustering) clustering = cluster_without_k(seconds);
        whole += clustering->k == 1;
    }
    g_assert_cmpuint(whole, >=, 17);
}

/* The same distance in a crowd with normal noise is no accident. */
static void test_a_lone_thread_in_one_routine(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){249, 1, 0}, 8, 0, 0.02, 1);
    for (size_t t = 0; t < 250; t++)
        pm_matrix_row(planted->seconds, t)[0] *= planted->groups[t] ? 1.5 : 1;
    g_autoptr(PmClustering) clustering = cluster_without_k(planted->seconds);
    g_assert_true(recovers(planted, clustering->labels));
}

static void test_levels(void)
{
    const double three[] = {1, 1.01, 1.02, 1.03, 2, 2.01, 2.02, 2.03, 2.04, 3, 3.01, 3.02};
    PmLevels levels = pm_find_levels(three, 12, 0, 10);
    g_assert_cmpuint(levels.count, ==, 3);
    g_assert_cmpuint(levels.starts[1], ==, 4);
    g_assert_cmpuint(levels.starts[2], ==, 9);
    g_assert_cmpuint(pm_find_levels(three, 12, 1, 10).count, ==, 1);
    g_autoptr(gsl_rng) random = pm_random_new(1, 0);
    size_t alarms = 0;
    for (size_t round = 0; round < 1000; round++) {
        double values[64] = {0};
        size_t n = 8U << round % 4;
        for (size_t i = 1; i < n; i++)
            values[i] = values[i - 1] + gsl_ran_exponential(random, 1);
        alarms += pm_find_levels(values, n, 0, 10).count > 1;
    }
    g_assert_cmpuint(alarms, <=, 10);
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
    g_test_add_func("/groups/sampling-noise", test_sampling_noise_is_no_group);
    g_test_add_func("/groups/through-samples", test_groups_show_through_samples);
    g_test_add_func("/groups/rounding", test_rounding_is_no_group);
    g_test_add_func("/groups/small-routine", test_a_small_routine_beside_noisy_waiting);
    g_test_add_func("/groups/heavy-tail", test_a_heavy_tail_is_no_group);
    g_test_add_func("/groups/lone-in-one-routine", test_a_lone_thread_in_one_routine);
    g_test_add_func("/groups/levels", test_levels);
    g_test_add_func("/groups/trifles", test_trifles_make_no_group);
    g_test_add_func("/outliers/event", test_outlier_and_its_event);
    g_test_add_func("/outliers/host", test_outlier_has_its_host);
    return g_test_run();
}
