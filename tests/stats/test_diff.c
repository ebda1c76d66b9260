#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define LONG_HEADER "trial,rank,event,exclusive\n"

static void write_repeats(const char *path, size_t count, const double seconds[][3])
{
    g_autoptr(GString) text = g_string_new(LONG_HEADER);
    for (size_t r = 0; r < count; r++)
        for (int e = 0; e < 3; e++)
            g_string_append_printf(text, "r%zu,0,%c,%g\n", r, 'a' + e, seconds[r][e]);
    write_file(path, text->str);
}

/* p_value is from scipy.stats.ttest_ind(equal_var=False), and low from scipy.stats.t.ppf.
 * Holm by hand: 3 times the least p-value, which the next does not reach when doubled. */
static void test_welch_matches_scipy(void)
{
    write_repeats("old.csv", 4,
                  (const double[][3]){{10, 2, 1}, {10.4, 2.1, 1.2}, {9.7, 1.9, 0.9}, {10.1, 2.05, 1.1}});
    write_repeats("new.csv", 3, (const double[][3]){{11, 2.2, 1.1}, {12.5, 2.15, 0.95}, {11.4, 2.4, 1}});
    expect_column("event", "a|b|c", "perfmine diff old.csv new.csv");
    g_autoptr(Run) diff = run_ok("perfmine diff old.csv new.csv");
    expect_numbers(diff, "before", 10.05, 2.0125, 1.05);
    expect_numbers(diff, "p_value", 0.0599202981597, 0.067134100371, 0.688024580125);
    expect_numbers(diff, "p_adjusted", 3 * 0.0599202981597, 3 * 0.0599202981597, 0.688024580125);
    expect_numbers(diff, "low", -0.142013549504, -0.0298748621623, -0.235982592542);
    g_autoptr(Run) total = run_ok("perfmine diff old.csv new.csv --show total");
    expect_numbers(total, "before", 13.1125);
    expect_numbers(total, "p_value", 0.0200894161633);
    expect_numbers(total, "low", 0.48046653247);

    /* scipy.stats.ttest_ind with equal variances. */
    g_autoptr(Run) single = run_ok("perfmine diff old.csv new.csv --after trial=r0");
    expect_numbers(single, "p_value", 0.060341287361574666, 0.14429361281438763, 0.7519072043205395);
}

/* scipy.stats.ttest_ind(equal_var=False), with trim=0.2 and without. The one slow repeat hides the change
 * from the plain mean. */
static void test_yuen_matches_scipy(void)
{
    write_file("a.csv", "run,time\n1,10\n2,10.2\n3,9.9\n4,10.1\n5,30\n");
    write_file("b.csv", "run,time\n1,12\n2,12.3\n3,11.9\n4,12.1\n5,12.2\n6,11.8\n7,12.4\n");
    g_autoptr(Run) diff = run("perfmine diff a.csv b.csv --threshold 5");
    g_assert_cmpint(diff->status, ==, 3);
    expect_numbers(diff, "before", 10.1);
    expect_numbers(diff, "after", 12.1);
    assert_near(number(diff, 0, "p_value") / 5.296361067444169e-06, 1, 1e-8);
    expect_numbers(diff, "low", 1.6908660160822935);
    g_autoptr(Run) plain = run_ok("perfmine diff a.csv b.csv --threshold 5 --repeats mean");
    expect_numbers(plain, "p_value", 0.6523209554147815);
    expect_column("verdict", "worse", "perfmine diff a.csv b.csv --threshold 20");
    expect_column("verdict", "better", "perfmine diff b.csv a.csv --threshold 0");
}

/* scipy.stats.ttest_ind_from_stats(equal_var=False). */
static void test_spread_of_a_harness(void)
{
    write_file("a.csv", "name,time (ms),stddev,rounds\nfft,200,20,20\n");
    write_file("b.csv", "name,time (ms),stddev,rounds\nfft,220,30,30\n");
    g_autoptr(Run) many = run("perfmine diff a.csv b.csv --threshold 5");
    g_assert_cmpint(many->status, ==, 3);
    expect_numbers(many, "p_value", 0.00680584381414865);
    shell("sed -i 's/,[23]0$/,5/' a.csv b.csv");
    g_autoptr(Run) few = run_ok("perfmine diff a.csv b.csv --threshold 5");
    expect_numbers(few, "p_value", 0.25497655678097914);
    assert_contains(few->err, "within the noise");

    /* A solver's error is no spread. */
    write_file("a.csv", "name,time,error\nfft,1,0.5\n");
    write_file("b.csv", "name,time,error\nfft,1.2,0.5\n");
    shell("perfmine diff a.csv b.csv --threshold 5; test $? = 3");
}

/* By hand: the ratios 0.5, 2 and 8 have the geometric mean 2. */
static void test_series_and_counts(void)
{
    write_file("a.csv", "benchmark,ranks,time\nfft,1,8\nfft,2,4\nlu,1,10\nlu,2,5\n");
    write_file("b.csv", "benchmark,ranks,time\nlu,1,80\nfft,2,8\nfft,1,4\nqr,1,3\n");
    g_autoptr(Run) diff = run_ok("perfmine diff a.csv b.csv");
    expect_numbers(diff, "ratio", 0.5, 2, 8, NAN, NAN);
    expect_numbers(diff, "cores", 1, 2, 1, 2, 1);
    assert_contains(diff->err, "only BEFORE has it: lu at 2");
    expect_column("series", "fft|fft|lu|lu|qr", "perfmine diff a.csv b.csv");
    expect_column("status", "|||gone|new", "perfmine diff a.csv b.csv");
    expect_column("gate", "||fail||", "perfmine diff a.csv b.csv --threshold 100; test $? = 3");
    expect_output("compared,unmatched,worse,better,failing,geometric_mean\n3,2,2,1,0,2\n",
                  "perfmine diff a.csv b.csv --show summary");
    expect_column("ratio", "0.5",
                  "perfmine diff a.csv a.csv --where benchmark=fft --before ranks=1 --after ranks=2");
    if (!skip_without("gnuplot"))
        shell("perfmine diff a.csv b.csv -o pairs/ --plot term && test -s pairs/events.svg");
}

static void test_what_makes_a_pair(void)
{
    static const char *const cases[][3] = {
        {"command,time\npack,1\nhash,1.1\n", "command,time\nhash,1.1\npack,2\n", "1|2"},
        {"command,time\nold/app pack,1\nold/app hash,1.1\n",
         "command,time\nnew/app hash,1.1\nnew/app pack,2\n", "1|2"},
        {"name,time\nhash,1\n", "name,time\nhash,3\npack,2\n", "3|"},
        {"build,time\ngcc,1\nicc,1.1\n", "build,time\ngcc,2\nicc,1.1\n", "2|1"},
        {"name,time\nrun1,1\nrun2,1.2\n", "name,time\nrun1,2.1\nrun2,2.3\n", "2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("a.csv", cases[i][0]);
        write_file("b.csv", cases[i][1]);
        expect_column("ratio", cases[i][2], "perfmine diff a.csv b.csv");
    }
}

static void test_gate(void)
{
    write_file("a.csv", "name,gflops\nfft,100\n");
    write_file("b.csv", "name,gflops\nfft,50\n");
    expect_remark("a slowdown of 100.0%", "perfmine diff a.csv b.csv --threshold 99; test $? = 3");
    shell("perfmine diff a.csv b.csv --threshold 100 && perfmine diff b.csv a.csv --threshold 0");

    write_file("a.csv", "benchmark,time,exit_code\nfft,1,0\nlu,2,0\nqr,3,0\n");
    write_file("b.csv", "benchmark,time,exit_code\nfft,0.1,139\nlu,2,0\nqr,3,0\n");
    expect_column("status", "failed||", "perfmine diff a.csv b.csv --threshold 5; test $? = 3");
    shell("perfmine diff b.csv a.csv --threshold 5");

    /* Of the 4 s, b has 3 and c has 1.2, and a takes 0.2 back. */
    write_trial("g1", "", "a|b|c", 1, (const double[]){5, 3, 2});
    write_trial("g2", "", "a|b|c", 1, (const double[]){4.8, 6, 3.2});
    expect_column("causes", "b +3 s, c +1.2 s", "perfmine diff g1 g2 --show total");
    expect_remark("it comes from b +3 s", "perfmine diff g1 g2 --threshold 5; test $? = 3");
}

static void test_repeats_without_noise(void)
{
    write_repeats("flat1.csv", 2, (const double[][3]){{1, 2, 3}, {1, 2, 3}});
    write_repeats("flat2.csv", 2, (const double[][3]){{1, 2, 4}, {1, 2, 4}});
    expect_column("p_value", "0||", "perfmine diff flat1.csv flat2.csv");
}

static void test_events_come_and_go(void)
{
    write_trial("one", "", "kept|dropped|total", 1, (const double[]){4, 3, 1});
    write_trial("two", "", "kept|added|total", 1, (const double[]){5, 2, 1});
    g_autoptr(Run) diff = run_ok("perfmine diff one two");
    expect_numbers(diff, "change", -3, 2, 1, 0);
    expect_numbers(diff, "ratio", 0, NAN, 1.25, 1);
    expect_column("event", "dropped|added|kept|total (event)", "perfmine diff one two");
    expect_column("status", "gone|new", "perfmine diff one two --top 2");
    expect_column("event", "added", "perfmine diff one two --events added");
    expect_column("event", "dropped|kept", "perfmine diff one two --min-percent 30");
}

static void test_moved_routines_are_matched(void)
{
    write_trial("v1", "", "void f(int) [{a.c} {3}]|g(int) [{a.c} {9}]|g(char) [{a.c} {12}]|MPI_Send()", 1,
                (const double[]){1, 1, 1, 1});
    write_file("v2.csv",
               "rank,void f(int) [{a.c} {5}],g(int) [{a.c} {12}],g(char) [{a.c} {15}],MPI_Send\n0,5,4,3,2\n");
    g_autoptr(Run) diff = run_ok("perfmine diff v1 v2.csv");
    expect_numbers(diff, "ratio", 5, 4, 3, 2);
    assert_contains(diff->err, "matched by routine");
}

/* data/README.md: compute_flux costs 30% more from r6 on, which runs version 1.1 with -r. */
static void test_recorded_history(void)
{
    g_autoptr(Run) diff = run_ok("perfmine diff data/history --before Version=1.0 --after Version=1.1");
    g_assert_cmpstr(cell(diff, 0, "event"), ==, "compute_flux");
    assert_near(number(diff, 0, "ratio"), 1.3, 0.002);
    g_assert_cmpfloat(number(diff, 0, "p_adjusted"), <, 1e-6);
    expect_column("key", "Version|Command Line",
                  "perfmine diff data/history/r1 data/history/r8 --show metadata");
    expect_remark("", "perfmine diff data/history/r1 data/history/r2 --show total");
    expect_remark("differ in Version", "perfmine diff data/history data/scaling --where cores=4");
    if (!skip_without("gnuplot"))
        shell("perfmine diff data/history/r1 data/hybrid --value calls -o all/ --plot term && test -s "
              "all/events.svg");
}

static void test_timing_tables(void)
{
    write_file("t.csv", "compiler,run,time\ngcc,1,10\ngcc,2,12\nicx,3,8\nicx,4,9\n");
    expect_column("change", "-2.5", "perfmine diff t.csv --before compiler=gcc --after compiler=icx");
    expect_output("key,before,after\ncompiler,gcc,icx\n",
                  "perfmine diff t.csv --before compiler=gcc --after compiler=icx --show metadata");
    expect_column("event", "total", "perfmine diff t.csv data/history/r1 --before compiler=gcc");
    assert_refused(1, "--before compiler=gcc", "perfmine diff t.csv data/history/r1");
    expect_column("before", "9.75", "perfmine diff t.csv data/history/r1 --pool compiler");
}

static void test_refusals(void)
{
    assert_refused(2, "needs two inputs", "perfmine diff data/history");
    assert_refused(2, "not 8", "perfmine diff data/history/r*");
    assert_refused(1, "no count in common", "perfmine diff data/scaling data/history --before cores!=4");
    assert_refused(1, "no trial has the key 'Verison'",
                   "perfmine diff data/history data/history --where Verison!=1");
    assert_refused(1, "--after keeps no trial",
                   "perfmine diff data/history --before Version=1 --after Version=2");
    assert_refused(1, "'nothing' matches no",
                   "perfmine diff data/history/r1 data/history/r2 --events nothing");
    write_profile("flops/profile.0.0.0", "PAPI_FP_INS", "", "\"work\" 1 0 5 5 0 GROUP=\"TAU_USER\"\n");
    assert_refused(1, "measures PAPI_FP_INS", "perfmine diff data/history/r1 flops");
    write_profile("cpu/profile.0.0.0", "CPU_TIME", "", "\"work\" 1 0 5 5 0 GROUP=\"TAU_USER\"\n");
    expect_remark("different clocks", "perfmine diff data/history/r1 cpu");
    write_file("zero.csv", "rank,work\n0,0\n");
    assert_refused(1, " is 0", "perfmine diff zero.csv data/history/r1");
}

TEST_SUITE(diff)
{
    g_test_add_func("/diff/welch", test_welch_matches_scipy);
    g_test_add_func("/diff/yuen", test_yuen_matches_scipy);
    g_test_add_func("/diff/spread", test_spread_of_a_harness);
    g_test_add_func("/diff/series-and-counts", test_series_and_counts);
    g_test_add_func("/diff/pairs", test_what_makes_a_pair);
    g_test_add_func("/diff/gate", test_gate);
    g_test_add_func("/diff/no-noise", test_repeats_without_noise);
    g_test_add_func("/diff/come-and-go", test_events_come_and_go);
    g_test_add_func("/diff/moved-routines", test_moved_routines_are_matched);
    g_test_add_func("/diff/recorded", test_recorded_history);
    g_test_add_func("/diff/timing-tables", test_timing_tables);
    g_test_add_func("/diff/refusals", test_refusals);
    return g_test_run();
}
