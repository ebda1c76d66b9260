/* --metric with a formula. The profiles are synthetic, and the numbers worked out by hand. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define HEADER "rank,event,metric,exclusive,inclusive,calls,group\n"

/*            rank 0            rank 1
 *         time  flop/1e6    time  flop/1e6
 * main      1      2          3      2
 * solve     2     40          6     24
 * tiny      0      1          0.5   50
 * io        1      0         absent
 */
static void write_samples(void)
{
    write_file("run.csv", HEADER "0,main,TIME,1,4,1,APP\n0,main,PAPI_FP_OPS,2e6,43e6,1,APP\n"
                                 "0,solve,TIME,2,2,4,APP\n0,solve,PAPI_FP_OPS,40e6,41e6,4,APP\n"
                                 "0,tiny,TIME,0,0,10,AID\n0,tiny,PAPI_FP_OPS,1e6,1e6,10,AID\n"
                                 "0,io,TIME,1,1,2,AID\n0,io,PAPI_FP_OPS,0,0,2,AID\n"
                                 "1,main,TIME,3,9.5,1,APP\n1,main,PAPI_FP_OPS,2e6,76e6,1,APP\n"
                                 "1,solve,TIME,6,6.5,12,APP\n1,solve,PAPI_FP_OPS,24e6,74e6,12,APP\n"
                                 "1,tiny,TIME,0.5,0.5,10,AID\n1,tiny,PAPI_FP_OPS,50e6,50e6,10,AID\n");
    write_file("odd.csv", HEADER "0,a,TIME,2,2,1,G\n0,a,FP,8,8,1,G\n0,a,FP / TIME,7,7,1,G\n"
                                 "0,a,perf::L1-misses,3,3,1,G\n0,a,IPC,5,5,1,G\n");
}

static void test_ratio_divides_sums_and_keeps_the_order_of_time(void)
{
    g_autoptr(Run) result = run_ok("perfmine profile run.csv -m mflops");
    expect_column("event", "solve|main|io|tiny", "perfmine profile run.csv -m mflops");
    expect_numbers(result, "exclusive", 64 / 8.0, 4 / 4.0, 0, 51 / 0.5);
    expect_numbers(result, "inclusive", 115 / 8.5, 119 / 13.5, 0, 51 / 0.5);
    expect_numbers(result, "percent", 800 / 13.5, 400 / 13.5, 100 / 13.5, 50 / 13.5);
    expect_numbers(result, "min", 4, 2 / 3.0, 0, 100);
    expect_numbers(result, "max", 20, 2, 0, 100);
    expect_numbers(result, "stddev", 8, 2 / 3.0, 0, 0);
    expect_numbers(result, "calls", 8, 1, 1, 10);
    expect_numbers(result, "present", 2, 2, 1, 2);
    assert_contains(result->err, "mflops is PAPI_FP_OPS/time/1e6");
    expect_column("event", "solve", "perfmine profile run.csv -m mflops --top 1");
    expect_column("event", "solve|main", "perfmine profile run.csv -m MFLOPS/1000 --min-percent 10");
}

static void expect_run_value(double expected, const char *options)
{
    g_autoptr(Run) result = run_ok("perfmine info run.csv %s", options);
    expect_numbers(result, "time", expected);
}

static void test_value_of_a_run(void)
{
    expect_run_value(119 / 13.5, "-m mflops");
    expect_run_value(68 / 13.0, "-m mflops --exclude tiny");
    expect_run_value(115 / 8.5, "-m mflops --region solve");
    expect_run_value(76 / 9.5, "-m mflops --ranks 1");
    expect_run_value(13.5 / 40, "-m time/calls");
    expect_run_value(8.5 / 16, "-m time/calls --region solve");
    expect_run_value(9500, "-m 'time*1000'");
    expect_run_value(23, "-m calls");
    expect_run_value(6.75 + 1, "-m time+1");
    expect_run_value(6.75, "-m 'min(time, 1e60)'");
}

static void test_levels_add_before_dividing(void)
{
    g_autoptr(Run) groups = run_ok("perfmine profile run.csv -m mflops --level group");
    expect_numbers(groups, "exclusive", 68 / 12.0, 51 / 1.5);
    expect_numbers(groups, "min", 26 / 9.0, 1);
    expect_numbers(groups, "inclusive", NAN, NAN);
    /* The phase holds 1 + 5 s, and is entered twice. */
    write_profile("phases/profile.0.0.0", "TIME", "",
                  "\"step\" 2 7 1E6 6E6 0 GROUP=\"TAU_PHASE\" \n\"f\" 7 0 5E6 5E6 0 GROUP=\"TAU_USER\" \n"
                  "\"step => f\" 7 0 5E6 5E6 0 GROUP=\"TAU_CALLPATH\" \n");
    expect_column("exclusive", "3", "perfmine profile phases -m time/calls --level phase");
}

static void test_undefined_is_empty(void)
{
    expect_output("rank,thread,solve,main,io,tiny\n0,0,20,2,0,\n1,0,4,0.6666666667,,100\n",
                  "perfmine matrix run.csv -m mflops");
    expect_column("tiny", "|0.01", "perfmine matrix run.csv -m 1/mflops");
    expect_column("tiny", "|1", "perfmine matrix run.csv -m 'mflops > 1'");
    expect_column("tiny", "-1|100", "perfmine matrix run.csv -m 'time > 0 ? mflops : -1'");
    expect_column("io", "2|1", "perfmine matrix run.csv -m time+1");
    expect_column("stddev", "2|1|0.5|0.25", "perfmine profile run.csv -m time+1");
    expect_column("stddev", "|||", "perfmine profile run.csv -m 'sqrt(-1-time)'");
}

static void test_weighted_sum_is_like_a_metric(void)
{
    static const char *const commands[] = {
        "profile data/hybrid",
        "profile data/callpath --level callpath --value inclusive",
        "profile data/scaling/p08 --level group --ranks 1-5",
        "matrix data/scaling/p08 --value calls",
        "speedup data/scaling --show events --wide",
        "cluster data/scaling/p16 --show centroids",
        "pca data/scaling/p16 --top 5",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *plain = g_strdup_printf("perfmine %s", commands[i]);
        g_autofree char *derived = g_strdup_printf("%s -m '(4*time)/2^2'", plain);
        expect_same_output(derived, plain);
    }
    expect_column("event", "solve|tiny|main|io", "perfmine profile run.csv -m 'time+papi_fp_ops/1e6'");
    expect_column("min", "30|1|3|0", "perfmine profile run.csv -m 'time+papi_fp_ops/1e6'");
}

static void test_names(void)
{
    expect_column("exclusive", "7", "perfmine profile odd.csv -m 'fp / time'");
    expect_column("exclusive", "4", "perfmine profile odd.csv -m 'fp/time'");
    expect_column("exclusive", "5", "perfmine profile odd.csv -m ipc");
    expect_column("exclusive", "21", "perfmine profile odd.csv -m \"'FP / TIME' * \\\"perf::l1-misses\\\"\"");
    assert_refused(2, "write \"perf::L1-misses\" with the quotes",
                   "perfmine info odd.csv -m perf::L1-misses/time");
    assert_refused(1, "did you mean perf::L1-misses?", "perfmine info odd.csv -m perf::L1-mises");
    assert_refused(1, "no metric 'PAPI_FP_OP'; did you mean PAPI_FP_OPS?",
                   "perfmine info run.csv -m PAPI_FP_OP/time");
    assert_refused(1, "did you mean mflops?", "perfmine info run.csv -m mflop");
    assert_refused(1, "TAU_METRICS=TIME:PAPI_TOT_INS:PAPI_TOT_CYC", "perfmine info run.csv -m ipc");
    write_file("times.csv", "cores,a/b (s),c\n1,8,1\n2,4,1\n");
    expect_column("speedup", "1|2", "perfmine speedup times.csv -m 'a/b (s)'");
}

static void test_bad_formulas(void)
{
    static const char *const cases[][2] = {
        {"time*", "at its end, the formula is incomplete"},
        {"(time", "at its end, a ')' is missing"},
        {"time/*calls", "at character 6, something"},
        {"mflops*2 calls", "at character 10, an operator is missing"},
        {"1+sqrt(time,2)", "at character 3, this function has the wrong number"},
        {"2*cube(time)", "at character 3, this is none of the functions"},
        {"time*1,5", "write decimals with a point"},
        {"time=3", "at character 5"},
        {"time*1e999", "at character 6, this is no number"},
        {"2*\"time", "at character 3, this quote is not closed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(2, cases[i][1], "perfmine profile run.csv -m '%s'", cases[i][0]);
    assert_refused(2, "--value calls", "perfmine profile run.csv -m mflops --value calls");
    assert_refused(1, "no call counts", "perfmine matrix run.csv | perfmine profile - -m time/calls");
}

static void test_trials_without_an_operand(void)
{
    assert_refused(1, "no metric 'cpu_time'",
                   "perfmine info data/counters data/scaling/p02 -m cpu_time/time");
    expect_column("cores", "4",
                  "perfmine info data/counters data/scaling/p02 -m cpu_time/time --where cores=4");
}

static void test_thread_damaged_in_one_metric_counts_in_none(void)
{
    shell("cp -r data/counters cut && chmod -R u+w cut && : >cut/MULTI__TIME/profile.3.0.0");
    expect_same_output("perfmine profile cut -m cpu_time/time --skip-damaged | cut -d, -f2-",
                       "perfmine profile data/counters -m cpu_time/time --ranks 0-2 | cut -d, -f2-");
}

/* Ranks 0 and 1 take 1 and 2 s a call in a, and ranks 2 and 3 take 100 and 120. */
static void test_clusters_divide_sums(void)
{
    write_file("four.csv", "rank,event,exclusive,calls\n0,a,1,1\n1,a,6,3\n2,a,300,3\n3,a,120,1\n"
                           "0,b,9,1\n1,b,9,1\n2,b,9,1\n3,b,10,1\n0,gap,50,1\n0,small,0.1,1\n");
    g_autoptr(Run) centroids = run_ok("perfmine cluster four.csv -m time/calls -k 2 --show centroids");
    expect_numbers(centroids, "mean", 7 / 4.0, 9, 420 / 4.0, 9.5);
    expect_numbers(centroids, "stddev", 0.5, 0, 10, 0.5);
    assert_contains(centroids->err, "keeping the 3 of 4 events");
    assert_contains(centroids->err, "on some threads: gap;");
    g_autoptr(Run) summary = run_ok("perfmine cluster four.csv -m time/calls -k 2");
    expect_numbers(summary, "time", 75.1 / 8, 439 / 6.0);
    assert_contains(cell(summary, 0, "description"), "103 time/calls less in a");
    assert_refused(1, "has no value for gap",
                   "perfmine correlate four.csv -m time/calls --pair a --pair gap");
}

static void test_scaling_gives_no_wrong_number(void)
{
    write_file("study.csv", "trial,rank,event,exclusive,calls\np1,0,a,8,2\n"
                            "p2,0,a,4,2\np2,1,a,4,2\np2,0,b,2,1\n");
    g_autoptr(Run) cost = run_ok("perfmine speedup study.csv -m time/calls --show events");
    expect_numbers(cost, "time", 4, NAN, NAN, 2, 2, NAN);
    expect_numbers(cost, "speedup", 1, NAN, NAN, 2, NAN, NAN);
    expect_numbers(cost, "loss", NAN, NAN, NAN, NAN, NAN, NAN);
    g_autoptr(Run) rate = run_ok("perfmine speedup study.csv -m calls/time");
    expect_numbers(rate, "time", NAN, NAN);
    expect_numbers(rate, "value", 0.25, 0.5);
    expect_numbers(rate, "speedup", 1, 2);
    g_autoptr(Run) ratio = run_ok("perfmine speedup study.csv -m 'sqrt(time)'");
    expect_numbers(ratio, "speedup", NAN, NAN);
    assert_contains(ratio->err, "has no speedup");

    write_file("mixed.csv", "trial,rank,event,metric,exclusive\np1,0,a,TIME,1\np1,0,a,PAPI_FP_OPS,1\n"
                            "p2,0,a,TIME,1\np2,0,a,PAPI_FP_INS,1\np2,1,a,TIME,1\np2,1,a,PAPI_FP_INS,1\n");
    assert_refused(1, "measures (PAPI_FP_INS/time/1e6)", "perfmine speedup mixed.csv -m mflops");
}

static void test_plots(void)
{
    if (skip_without("gnuplot"))
        return;
    static const char *const commands[] = {"profile run.csv -m mflops", "matrix run.csv -m mflops",
                                           "cluster data/scaling/p16 -m time/calls --show centroids",
                                           "speedup data/scaling -m calls/time"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        shell("perfmine %s --plot x.svg && test -s x.svg && rm x.svg", commands[i]);
        shell("perfmine %s --plot term", commands[i]);
    }
}

static void test_commands_that_need_parts_or_costs(void)
{
    assert_refused(2, "add up", "perfmine breakdown data/scaling -m time/calls");
    assert_refused(2, "add up", "perfmine correlate data/history --show total -m time/calls");
    assert_refused(2, "--lower-is-better", "perfmine efficiency data/scaling --floor 0.5 -m 'sqrt(time)'");
    assert_refused(2, "--lower-is-better", "perfmine model data/scaling -m 'sqrt(time)'");
    assert_refused(2, "--lower-is-better", "perfmine regress data/history -m 'sqrt(time)'");
    /* One rank has no neighbour to wait for, and a ratio of nothing is no 0. */
    g_autoptr(Run) diff = run_ok("perfmine diff data/scaling/p01 data/scaling/p02 -m time/calls");
    g_assert_cmpstr(cell(diff, row_where(diff, "status", "new"), "before"), ==, "");
}

TEST_SUITE(formulas)
{
    write_samples();
    g_test_add_func("/formulas/ratio", test_ratio_divides_sums_and_keeps_the_order_of_time);
    g_test_add_func("/formulas/run", test_value_of_a_run);
    g_test_add_func("/formulas/levels", test_levels_add_before_dividing);
    g_test_add_func("/formulas/undefined", test_undefined_is_empty);
    g_test_add_func("/formulas/linear", test_weighted_sum_is_like_a_metric);
    g_test_add_func("/formulas/names", test_names);
    g_test_add_func("/formulas/bad", test_bad_formulas);
    g_test_add_func("/formulas/where", test_trials_without_an_operand);
    g_test_add_func("/formulas/damaged", test_thread_damaged_in_one_metric_counts_in_none);
    g_test_add_func("/formulas/clusters", test_clusters_divide_sums);
    g_test_add_func("/formulas/scaling", test_scaling_gives_no_wrong_number);
    g_test_add_func("/formulas/plots", test_plots);
    g_test_add_func("/formulas/commands-that-need-parts-or-costs", test_commands_that_need_parts_or_costs);
    return g_test_run();
}
