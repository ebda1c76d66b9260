/* cluster with a given k, on synthetic trials small enough to work out by hand. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define THREE_GROUPS "perfmine cluster run -k 3 --scale none"

/* The groups are ranks 1, 2 and 4 around (2, 10), ranks 0 and 3 around (21, 1), and rank 5. */
static void write_samples(void)
{
    const double seconds[][2] = {{20, 1}, {1, 10}, {2, 10}, {22, 1}, {3, 10}, {10, 30}};
    write_trial("run", "", "solve|wait", G_N_ELEMENTS(seconds), (const double *)seconds);
}

static void test_summary(void)
{
    expect_column("members", "[1-2,4]|[0,3]|[5]", THREE_GROUPS);
    g_autoptr(Run) result = run_ok(THREE_GROUPS);
    expect_numbers(result, "cluster", 1, 2, 3);
    expect_numbers(result, "size", 3, 2, 1);
    expect_numbers(result, "share", 1.0 / 2, 1.0 / 3, 1.0 / 6);
    expect_numbers(result, "time", 12, 22, 40);
    g_assert_cmpstr(cell(result, 0, "representative"), ==, "2");
    /* The four other ranks have the mean (4, 15). */
    assert_contains(cell(result, 1, "description"), "17 s more in solve, 14 s less in wait");
}

static void test_threads(void)
{
    g_autoptr(Run) result = run_ok(THREE_GROUPS " --show threads");
    expect_numbers(result, "cluster", 2, 1, 1, 2, 1, 3);
    expect_numbers(result, "distance", 1, 1, 0, 1, 1, 0);
}

static void test_centroids_are_in_seconds_at_any_scale(void)
{
    g_autoptr(Run) result = run_ok("perfmine cluster run -k 3 --scale zscore --show centroids");
    expect_numbers(result, "mean", 10, 2, 1, 21, 30, 10);
    expect_numbers(result, "min", 10, 1, 1, 20, 30, 10);
    expect_numbers(result, "max", 10, 3, 1, 22, 30, 10);
    expect_numbers(result, "stddev", 0, sqrt(2.0 / 3), 0, 1, 0, 0);
    expect_output("cluster,wait,solve\n1,10,2\n2,1,21\n3,30,10\n", THREE_GROUPS " --show centroids --wide");
}

/* The silhouette is scikit-learn's. */
static void test_scores(void)
{
    g_autoptr(Run) result = run_ok(THREE_GROUPS " --show scores");
    size_t chosen = row_where(result, "chosen", "1");
    g_assert_cmpstr(cell(result, chosen, "k"), ==, "3");
    assert_near(number(result, chosen, "inertia"), 4, 1e-9);
    assert_near(number(result, chosen, "silhouette"), 0.7698312571790621, 1e-9);
    size_t single = row_where(result, "k", "1");
    assert_near(number(result, single, "inertia"), 998 + 1202 - (58 * 58 + 62 * 62) / 6.0, 1e-9);
    g_assert_cmpstr(cell(result, single, "silhouette"), ==, "");
}

static void test_outlier_has_its_host_and_event(void)
{
    double seconds[20][2];
    for (size_t rank = 0; rank < G_N_ELEMENTS(seconds); rank++) {
        seconds[rank][0] = 10 + 0.01 * (double)rank;
        seconds[rank][1] = rank == 7 ? 4 : 1;
    }
    write_trial("slow", ATTRIBUTE("Hostname", "n1"), "solve|wait", G_N_ELEMENTS(seconds),
                (const double *)seconds);
    expect_output("rank,thread,cluster,host,event\n7,0,1,n1,wait\n",
                  "perfmine cluster slow -k 1 --show outliers | cut -d, -f1-3,5-");
}

static void test_equal_sizes_go_by_lowest_member_at_any_seed(void)
{
    for (int seed = 0; seed < 4; seed++)
        expect_column("members", "[0,3]|[1-2]", "perfmine cluster run -k 2 --ranks 0-3 --seed %d", seed);
    expect_column("members", "[0]|[1]|[2]|[3]|[4]|[5]", "perfmine cluster run -k 6");
}

static void test_on_principal_components(void)
{
    expect_column("members", "[1-2,4]|[0,3]|[5]", THREE_GROUPS " --pca 2");
    expect_remark("1 principal component,", THREE_GROUPS " --pca 0.5");
}

static void test_members_name_their_threads(void)
{
    expect_column("members", "[0-1] threads [1-2]|[0-1] threads [0]", "perfmine cluster data/hybrid -k 2");
}

static void test_refusals(void)
{
    assert_refused(1, "6 distinct", "perfmine cluster run -k 7");
    assert_refused(1, "3 distinct", "perfmine cluster run -k 4 --events wait");
    assert_refused(2, "whole number", "perfmine cluster run -k 0");
    assert_refused(2, "--pca", "perfmine cluster run -k 2 --pca 0");
    assert_refused(2, "did you mean zscore?", "perfmine cluster run -k 2 --scale z-score");
}

TEST_SUITE(cluster_tables)
{
    write_samples();
    g_test_add_func("/cluster-tables/summary", test_summary);
    g_test_add_func("/cluster-tables/threads", test_threads);
    g_test_add_func("/cluster-tables/centroids-are-in-seconds-at-any-scale",
                    test_centroids_are_in_seconds_at_any_scale);
    g_test_add_func("/cluster-tables/scores", test_scores);
    g_test_add_func("/cluster-tables/outlier-has-its-host-and-event", test_outlier_has_its_host_and_event);
    g_test_add_func("/cluster-tables/equal-sizes-go-by-lowest-member-at-any-seed",
                    test_equal_sizes_go_by_lowest_member_at_any_seed);
    g_test_add_func("/cluster-tables/on-principal-components", test_on_principal_components);
    g_test_add_func("/cluster-tables/members-name-their-threads", test_members_name_their_threads);
    g_test_add_func("/cluster-tables/refusals", test_refusals);
    return g_test_run();
}
