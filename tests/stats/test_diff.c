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

    expect_column("p_value", "||", "perfmine diff old.csv new.csv --after trial=r0");
    expect_remark("two or more on each side", "perfmine diff old.csv new.csv --after trial=r0");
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
    assert_refused(1, "--where cores=", "perfmine diff data/scaling data/history");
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
    g_test_add_func("/diff/no-noise", test_repeats_without_noise);
    g_test_add_func("/diff/come-and-go", test_events_come_and_go);
    g_test_add_func("/diff/moved-routines", test_moved_routines_are_matched);
    g_test_add_func("/diff/recorded", test_recorded_history);
    g_test_add_func("/diff/timing-tables", test_timing_tables);
    g_test_add_func("/diff/refusals", test_refusals);
    return g_test_run();
}
