/* The expected numbers are read off the reports; the calls also follow from data/toy/toy.c. */
#include "tests/support/report_checks.h"

static void test_recording(void)
{
    g_autoptr(Run) full = run_ok("perfmine profile data/toy/gprof.txt");
    expect_column("event", "smooth|descend|even|odd|poll_network|MPI_Wait|main",
                  "perfmine profile data/toy/gprof.txt");
    expect_numbers(full, "exclusive", 0.13, 0.12, 0.09, 0.09, 0.09, 0.05, 0);
    expect_numbers(full, "inclusive", 0.13, 0.25, 0.18, 0.09, 0.09, 0.14, 0.57);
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

/* Recorded from a program whose main calls f and a, while a and b call each other. */
static void test_cycle(void)
{
    write_file("cycle", read_sample("gprof/sample-cycle"));
    expect_column("event", "f|a|b|main", "perfmine profile cycle");
    expect_column("inclusive", "0.5|0.49|0.24|0.99", "perfmine profile cycle");
}

/* Synthetic. One step calls another, at once or by way of relay; all takes 6 s. */
static void test_namesakes(void)
{
    const char *graph = "Call graph\ngranularity: each sample hit covers 2 byte(s)\n"
                        "index % time    self  children    called     name\n"
                        "[1] 100.0 1.00 5.00 1 step [1]\n          2.00 3.00 1/1 relay [2]\n-----\n"
                        "          2.00 3.00 1/1 step [1]\n[2] 83.3 2.00 3.00 1 relay [2]\n-----\n"
                        "          3.00 0.00 1/1 relay [2]\n[3] 50.0 3.00 0.00 1 step [3]\n-----\n"
                        "Index by function name\n";
    write_file("third", graph);
    expect_column("inclusive", "6|5", "perfmine profile third");
    expect_column("inclusive", "6", "sed s/relay/step/ third | perfmine profile -");
}

/* Synthetic. Four half samples are each printed as 0.01 s. */
static void test_shared_samples(void)
{
    write_file(
        "half",
        "Flat profile:\n\nEach sample counts as 0.01 seconds.\n time   seconds   seconds name\n"
        "80.00 0.08 0.08 big\n5.00 0.09 0.01 a\n5.00 0.09 0.01 b\n5.00 0.10 0.01 c\n5.00 0.10 0.01 d\n");
    expect_column("exclusive", "0.08|0.005|0.005|0.005|0.005", "perfmine profile half");
}

TEST_SUITE(gprof)
{
    g_test_add_func("/gprof/recording", test_recording);
    g_test_add_func("/gprof/flat-alone", test_flat_alone);
    g_test_add_func("/gprof/cut-graph", test_cut_graph);
    g_test_add_func("/gprof/cycle", test_cycle);
    g_test_add_func("/gprof/namesakes", test_namesakes);
    g_test_add_func("/gprof/shared-samples", test_shared_samples);
    return g_test_run();
}
