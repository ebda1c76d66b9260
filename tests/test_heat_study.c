/* The recorded heat study, against the truths that data/README.md lists. */
#include "tests/support.h"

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

int main(int argc, char **argv)
{
    test_start(&argc, &argv);
    g_test_add_func("/heat/speedup", test_speedup_is_the_measured_one);
    g_test_add_func("/heat/correlation", test_refinement_is_waited_for_in_the_barrier);
    return test_finish();
}
