/* The recorded heat study, against the truths that data/README.md lists. */
#include "tests/support/support.h"

static void test_speedup_is_the_measured_one(void)
{
    const double speedups[] = {1, 1.84, 3.27, 5.08, 7.01, 10.32, 11.99};
    g_autoptr(Run) result = run_ok("perfmine speedup data/scaling --stat mean");
    g_assert_cmpuint(row_count(result), ==, G_N_ELEMENTS(speedups));
    for (size_t i = 0; i < G_N_ELEMENTS(speedups); i++) {
        g_assert_cmpfloat(number(result, i, "cores"), ==, 1 << i);
        assert_near(number(result, i, "speedup") - speedups[i], 0, 0.005);
    }
}

static void test_refinement_is_waited_for_in_the_barrier(void)
{
    g_autoptr(Run) result = run_ok("perfmine correlate data/scaling/p64");
    g_assert_cmpstr(cell(result, 0, "event_a"), ==, "MPI_Barrier()");
    g_assert_cmpstr(cell(result, 0, "event_b"), ==, "refine_mesh");
    assert_near(number(result, 0, "r"), -0.998, 0.0005);
}

static void test_four_groups_are_found(void)
{
    const char *groups[] = {"[1-8,15-16,23-24,31-32,39-40,47-48,55-63]",
                            "[9-14,17,21-22,25,29-30,33,37-38,41-46,49-54]", "[18-20,26-28,34-36]", "[0]"};
    for (int seed = 1; seed <= 3; seed++) {
        g_autoptr(Run) result = run_ok("perfmine cluster data/scaling/p64 --seed %d", seed);
        g_assert_cmpuint(row_count(result), ==, G_N_ELEMENTS(groups));
        for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
            g_assert_cmpstr(cell(result, i, "members"), ==, groups[i]);
        /* The patch shares 90% of 1.8 s among 9 ranks. */
        assert_contains(cell(result, 2, "description"), "0.18 s more in refine_mesh");
        assert_contains(cell(result, 3, "description"), "more in read_input (only here)");
    }
}

static void test_silhouette_is_scikit_learns(void)
{
    g_autoptr(Run) result = run_ok("perfmine cluster data/scaling/p64 --scale none --show scores");
    size_t chosen = row_where(result, "chosen", "1");
    g_assert_cmpstr(cell(result, chosen, "k"), ==, "4");
    assert_near(number(result, chosen, "silhouette"), 0.695, 0.0005);
}

TEST_SUITE(heat_study)
{
    g_test_add_func("/heat/speedup", test_speedup_is_the_measured_one);
    g_test_add_func("/heat/correlation", test_refinement_is_waited_for_in_the_barrier);
    g_test_add_func("/heat/groups", test_four_groups_are_found);
    g_test_add_func("/heat/silhouette", test_silhouette_is_scikit_learns);
    return g_test_run();
}
