/* Statistics of synthetic values that share nearly all their digits, as hardware counters do. Moving values
 * by a constant changes no spread, so the expected numbers are those of the small parts, worked out by hand.
 */
#include <math.h>

#include "tests/support/expect.h"

#define BASE 1e15

/* So many ranks that a plain sum has no digit left for the spread. */
enum {
    RANKS = 3000
};

/* a is BASE + {0..9}, b falls by 2 as a rises by 1, and c is a with 1 added on every other ten ranks. */
static void write_large_counts(const char *path, int added)
{
    g_autoptr(GString) text = g_string_new("rank,event,metric,exclusive\n");
    for (int rank = 0; rank < RANKS; rank++) {
        double a = BASE + added + rank % 10;
        g_string_append_printf(text, "%d,a,CYCLES,%.0f\n%d,b,CYCLES,%.0f\n%d,c,CYCLES,%.0f\n", rank, a, rank,
                               3 * BASE - 2 * a, rank, a + rank / 10 % 2);
    }
    write_file(path, text->str);
}

/* The variance of 0 to 9 is 8.25, and that of 0 and 1 is 0.25. */
static void test_spread_over_threads(void)
{
    write_large_counts("counts.csv", 0);
    g_autoptr(Run) profile = run_ok("perfmine profile counts.csv");
    expect_numbers(profile, "stddev", sqrt(8.5), sqrt(8.25), 2 * sqrt(8.25));
    g_assert_cmpstr(cell(profile, 0, "exclusive"), ==, "1000000000000005");

    g_autoptr(Run) losses = run_ok("perfmine imbalance counts.csv");
    expect_numbers(losses, "lost", 9, 5, 4.5);
    expect_numbers(losses, "role_lost", 9, 5, 4.5);
    assert_contains(cell(losses, 2, "slowest"), "[9,19,29,");
    expect_column("lost", "4.5", "perfmine imbalance counts.csv --show roles --exclude 'b|c'");

    const char *const bins = "perfmine histogram counts.csv --events a --bins 4";
    expect_column("threads", "900|600|900|600", "%s", bins);
    expect_column("low", "1000000000000000|1000000000000003|1000000000000005|1000000000000008", "%s", bins);
    expect_column("threads", "300|300|300|300|300|300|300|300|300|300",
                  "perfmine histogram counts.csv --events a");
    write_file("one-off.csv", "rank,a\n0,1e15\n1,1e15\n2,1e15\n3,1e15\n4,1000000000000009\n");
    expect_column("outlying", "[4]", "perfmine histogram one-off.csv --show boxes");
}

static void test_correlation(void)
{
    write_large_counts("counts.csv", 0);
    g_autoptr(Run) exact = run_ok("perfmine correlate counts.csv --pair a --pair b");
    expect_numbers(exact, "r", -1);
    expect_numbers(exact, "slope", -2);
    expect_numbers(exact, "intercept", 3 * BASE);
    g_autoptr(Run) near = run_ok("perfmine correlate counts.csv --pair a --pair c");
    expect_numbers(near, "r", sqrt(8.25 / 8.5));
    expect_numbers(near, "slope", 1);
    expect_numbers(near, "intercept", 0.5);

    /* The mean of a is a third past a whole number, which a double cannot hold there. */
    write_file("thirds.csv", "rank,a,b\n0,1e15,0\n1,1e15,1\n2,1000000000000001,2\n");
    g_autoptr(Run) thirds = run_ok("perfmine correlate thirds.csv");
    expect_numbers(thirds, "r", sqrt(0.75));
    expect_numbers(thirds, "slope", 1.5);
}

/* NIST's NumAcc2 to NumAcc4 are a middle value and 500 pairs 0.1 below and above it. Their certified
 * deviation of 0.1 divides by n - 1. Reading the decimals costs NumAcc4 its ninth digit. */
static void test_numacc(void)
{
    static const char *const wholes[] = {"1", "1000000", "10000000"};
    for (size_t set = 0; set < G_N_ELEMENTS(wholes); set++) {
        g_autoptr(GString) threads = g_string_new("rank,a\n"), repeats = g_string_new("cores,time\n2,1\n");
        for (int i = 0; i <= 1000; i++) {
            int tenths = i ? 3 - 2 * (i % 2) : 2;
            g_string_append_printf(threads, "%d,%s.%d\n", i, wholes[set], tenths);
            g_string_append_printf(repeats, "1,%s.%d\n", wholes[set], tenths);
        }
        write_file("threads.csv", threads->str);
        write_file("repeats.csv", repeats->str);
        g_autoptr(Run) profile = run_ok("perfmine profile threads.csv");
        g_autoptr(Run) speedup = run_ok("perfmine speedup repeats.csv");
        double mean = g_ascii_strtod(wholes[set], NULL) + 0.2;
        assert_near(number(profile, 0, "exclusive"), mean, 0);
        assert_near(number(profile, 0, "stddev"), 0.1 * sqrt(1000.0 / 1001), 1e-9);
        assert_near(number(speedup, 0, "time"), mean, 0);
        assert_near(number(speedup, 0, "stddev"), 0.1, 1e-9);
    }
}

/* Each side is 0, 0, 1 or 1, 2, 2, with a variance of 1/3. Then t is 2 sqrt(2) with 4 degrees of freedom, for
 * which the two-sided p-value is 1 - x (3 - x^2) / 2 with x = t / sqrt(4 + t^2). */
static void test_repeats(void)
{
    static const int added[] = {0, 0, 1, 1, 2, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++) {
        g_autofree char *path = g_strdup_printf("sides/%s/r%zu.csv", i < 3 ? "old" : "new", i);
        write_large_counts(path, added[i]);
    }
    double x = sqrt(8.0 / 12), p = 1 - x * (3 - x * x) / 2;
    g_autoptr(Run) diff = run_ok("perfmine diff sides/old sides/new");
    expect_numbers(diff, "change", -8.0 / 3, 4.0 / 3, 4.0 / 3);
    expect_numbers(diff, "p_value", p, p, p);
    g_autoptr(Run) total = run_ok("perfmine correlate sides --show total --pool folder --exclude 'b|c'");
    expect_numbers(total, "r", 1);
    expect_numbers(total, "slope", 1);

    write_file("runs.csv",
               "cores,time,level,kind\n1,1e15,0,x\n1,1e15,1,x\n1,1000000000000001,2,y\n2,1e15,1,x\n");
    g_autoptr(Run) speedup = run_ok("perfmine speedup runs.csv --pool all");
    expect_numbers(speedup, "stddev", sqrt(1.0 / 3), NAN);
    g_autoptr(Run) keys = run_ok("perfmine correlate runs.csv --show metadata --key level --key kind");
    expect_numbers(keys, "explained", 1, 2.0 / 3);
    assert_near(number(keys, 1, "slope"), 0.5, 1e-9);
}

/* The noise counts as 0.1% or more, so 4 runs at each level give t = log(1.1) / 0.001 * sqrt(2), with 6
 * degrees of freedom. SciPy's 2 * t.sf gives the p-value, and 8 is Bonferroni's factor for a position in the
 * middle. */
static void test_history(void)
{
    g_autoptr(GString) text = g_string_new("commit,time\n");
    for (int run = 0; run < 8; run++)
        g_string_append_printf(text, "c%d,%.0f\n", run, (run < 4 ? BASE : 11e14) + run * 7 % 10);
    write_file("history.csv", text->str);
    g_autoptr(Run) changes = run_ok("perfmine regress history.csv --threshold 20");
    expect_numbers(changes, "change_percent", 10);
    assert_near(number(changes, 0, "p_value") / (8 * 1.124609171e-11), 1, 1e-6);
}

/* TAU keeps a sum of squares, which cannot tell this spread within a thread, unless the range does. */
static void test_counters(void)
{
    for (int rank = 0; rank < 100; rank++) {
        double value = BASE + rank % 10;
        g_autofree char *path = g_strdup_printf("counted/profile.%d.0.0", rank);
        g_autofree char *text = g_strdup_printf(
            "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n\"main\" 1 0 5 5 "
            "0\n"
            "0 aggregates\n3 userevents\n# eventname numevents max min mean sumsqr\n"
            "\"equal\" 7 %.16G %.16G %.16G %.16G\n\"pairs\" 2 %.16G %.16G %.16G %.16G\n"
            "\"ten\" 10 1000000000000009 1E15 1000000000000004 1.000000000000009E31\n",
            value, value, value, 7 * value * value, value + 1, value - 1, value, 2 * value * value);
        write_file(path, text);
    }
    g_autoptr(Run) counters = run_ok("perfmine counters counted");
    expect_numbers(counters, "stddev", sqrt(8.25), sqrt(9.25), NAN);
    g_assert_cmpstr(cell(counters, 2, "mean"), ==, "1000000000000004");
    assert_contains(counters->err, "too few digits");
}

TEST_SUITE(accuracy)
{
    g_test_add_func("/accuracy/spread-over-threads", test_spread_over_threads);
    g_test_add_func("/accuracy/correlation", test_correlation);
    g_test_add_func("/accuracy/numacc", test_numacc);
    g_test_add_func("/accuracy/repeats", test_repeats);
    g_test_add_func("/accuracy/history", test_history);
    g_test_add_func("/accuracy/counters", test_counters);
    return g_test_run();
}
