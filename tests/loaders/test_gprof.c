/* The expected numbers are read off the reports; the calls also follow from data/toy/toy.c. */
#include "tests/support/report_checks.h"

static void test_recording(void)
{
    g_autoptr(Run) full = run_ok("perfmine profile data/toy/gprof.txt");
    expect_column("event", "smooth|descend|even|odd|poll_network|MPI_Wait|main",
                  "perfmine profile data/toy/gprof.txt");
    expect_numbers(full, "exclusive", 0.13, 0.12, 0.09, 0.09, 0.09, 0.05, 0);
    expect_numbers(full, "inclusive", 0.13, 0.25, 0.09, 0.09, 0.09, 0.14, 0.57);
    expect_numbers(full, "calls", 1, 3, 2, 2, 1, 1, 0);
    expect_same_output("perfmine profile - < data/toy/gprof.txt",
                       "perfmine profile - < data/toy/gprof-brief.txt");
    expect_same_output("perfmine profile - < data/toy/gprof.txt",
                       "sed -n '/Call graph/,$p' data/toy/gprof-brief.txt | perfmine profile -");
}

/* Synthetic. */
static void test_flat_alone(void)
{
    write_file("flat", read_sample("gprof/sample-flat"));
    expect_column("event", "a::f(int, char [3])|g", "perfmine profile flat");
    expect_column("calls", "|", "perfmine profile flat");
    expect_column("inclusive", "|", "perfmine profile flat");
    expect_remark("adds up to 75.0%", "head -6 flat | perfmine info -");
    assert_refused(1, "second report", "(cat flat; echo; cat flat) | perfmine info -");
}

static void test_cut_graph(void)
{
    assert_refused(1, "cut off", "head -30 data/toy/gprof-brief.txt | perfmine info -");
}

TEST_SUITE(gprof)
{
    g_test_add_func("/gprof/recording", test_recording);
    g_test_add_func("/gprof/flat-alone", test_flat_alone);
    g_test_add_func("/gprof/cut-graph", test_cut_graph);
    return g_test_run();
}
