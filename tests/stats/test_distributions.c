/* histogram and scatter, and the plots of all views of the spread over threads. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* By hand, for 1 to 8 and 21: the quartiles are 3, 5 and 7, so the upper fence is 13. */
static void test_bins_and_boxes(void)
{
    write_trial("nine", "", "a", 9, (double[]){1, 2, 3, 4, 21, 5, 6, 7, 8});
    expect_output("event,threads,min,low,q1,median,q3,high,max,outliers,outlying\na,9,1,1,3,5,7,8,21,1,[4]\n",
                  "perfmine histogram nine --show boxes");
    g_autoptr(Run) bins = run_ok("perfmine histogram nine --bins 4");
    expect_numbers(bins, "low", 1, 6, 11, 16);
    expect_numbers(bins, "threads", 5, 3, 0, 1);
    expect_column("members", "[0-3,5]|[6-8]||[4]", "perfmine histogram nine --bins 4");
    assert_refused(2, "--bins applies", "perfmine histogram nine --bins 4 --show boxes");
}

static void test_constant_absent_and_undefined(void)
{
    write_even_trial("even", "", 4, 2);
    expect_column("threads", "4", "perfmine histogram even");
    expect_column("threads", "36|28", "perfmine histogram data/scaling/p64 --events apply_boundary --bins 2");
    expect_column("threads", "28",
                  "perfmine histogram data/scaling/p64 --events apply_boundary --bins 1 -m time/calls");
}

static void test_scatter_has_the_clusters_and_values_of_other_commands(void)
{
    expect_same_output("perfmine scatter data/scaling/p64 | cut -d, -f1-3",
                       "perfmine cluster data/scaling/p64 --show threads | cut -d, -f1-3");
    expect_same_output(
        "perfmine scatter data/scaling/p64 --top 1 --axis MPI_Barrier --axis refine_mesh | cut -d, -f4-",
        "perfmine matrix data/scaling/p64 --events 'MPI_Barrier|refine_mesh' | cut -d, -f3-");
    expect_same_output(
        "perfmine scatter data/counters --axis refine_mesh --axis-metric time --axis-metric cpu_time/calls | "
        "cut -d, -f5 | tail -n 4",
        "perfmine matrix data/counters --events refine_mesh -m cpu_time/calls | cut -d, -f3 | tail -n 4");
}

static void test_scatter_of_whole_threads(void)
{
    write_file("two.csv", "rank,event,metric,exclusive\n0,a,time,1\n0,b,time,2\n1,a,time,4\n"
                          "0,a,ops,10\n0,b,ops,20\n1,a,ops,8\n");
    expect_column("ops/time", "10|2", "perfmine scatter two.csv --axis-metric ops --axis-metric ops/time");
    assert_refused(2, "two to four", "perfmine scatter two.csv --axis a");
    assert_refused(2, "both a", "perfmine scatter two.csv --axis a --axis a");
    assert_refused(1, "fewer than two events vary", "perfmine scatter two.csv --ranks 0");
}

static void test_plots_draw_without_complaint(void)
{
    static const char *const lines[] = {
        "imbalance data/hybrid",
        "imbalance data/scaling/p01",
        "imbalance data/scaling --show causes",
        "imbalance data/hybrid --show roles",
        "histogram data/scaling/p64",
        "histogram data/scaling/p01",
        "histogram data/scaling/p64 --show boxes -m time/calls",
        "scatter data/scaling/p64",
        "scatter data/scaling/p64 -m time/calls --top 3 --axis apply_boundary --axis refine_mesh",
        "correlate data/scaling/p64 --show within",
        "correlate data/scaling/p64 --within-clusters --pair refine_mesh --pair MPI_Barrier",
        "correlate data/history --show metadata",
        "correlate data/history --show metadata --events compute_flux --key Version",
        "correlate data/history --show metadata --events compute_flux --key 'Command Line'",
    };
    if (skip_without("gnuplot"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        expect_remark("", "perfmine %s -q --plot x.svg && gnuplot x.gp", lines[i]);
        shell("perfmine %s --plot term", lines[i]);
    }
}

TEST_SUITE(distributions)
{
    g_test_add_func("/distributions/bins-and-boxes", test_bins_and_boxes);
    g_test_add_func("/distributions/constant-absent-and-undefined", test_constant_absent_and_undefined);
    g_test_add_func("/distributions/scatter-agrees",
                    test_scatter_has_the_clusters_and_values_of_other_commands);
    g_test_add_func("/distributions/scatter-of-whole-threads", test_scatter_of_whole_threads);
    g_test_add_func("/distributions/plots", test_plots_draw_without_complaint);
    return g_test_run();
}
