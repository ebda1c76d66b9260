/* correlate on synthetic trials. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* The first set of Anscombe (1973), who gives r = 0.816 and y = 3 + 0.5 x. More digits: SciPy's linregress.
 */
static void test_pearson(void)
{
    const double points[][2] = {{10, 8.04}, {8, 6.95}, {13, 7.58},  {9, 8.81}, {11, 8.33}, {14, 9.96},
                                {6, 7.24},  {4, 4.26}, {12, 10.84}, {7, 4.82}, {5, 5.68}};
    write_trial("anscombe", "", "x|y", G_N_ELEMENTS(points), (const double *)points);
    g_autoptr(Run) result = run_ok("perfmine correlate anscombe");
    expect_numbers(result, "r", 0.8164205163448399);
    expect_numbers(result, "slope", 0.5000909090909091);
    expect_numbers(result, "intercept", 3.0000909090909103);
    expect_numbers(result, "p_value", 0.00216962887307879);
    expect_numbers(result, "single_thread", 0);
}

/* From SciPy's spearmanr. */
static void test_spearman_with_ties(void)
{
    const double points[][2] = {{10, 3}, {20, 1}, {20, 4}, {30, 4}, {40, 5}, {40, 9}, {40, 2}, {50, 6}};
    write_trial("ties", "", "x|y", G_N_ELEMENTS(points), (const double *)points);
    g_autoptr(Run) result = run_ok("perfmine correlate ties --method spearman");
    expect_numbers(result, "r", 0.6112974822990704);
    expect_numbers(result, "p_value", 0.10734716267860628);
}

/* By hand: the deviations are (-1, 0, 1) and (-1, 1, 0), so r is 1/2; with one degree of freedom p is 2/3. */
static void test_small_spread_on_a_large_mean(void)
{
    write_trial("offset", "", "x|y", 3, (double[]){2e9 + 1, 1e9 + 1, 2e9 + 2, 1e9 + 3, 2e9 + 3, 1e9 + 2});
    g_autoptr(Run) result = run_ok("perfmine correlate offset");
    expect_numbers(result, "r", 0.5);
    expect_numbers(result, "p_value", 2.0 / 3);
}

/* wait is 20 - 2 * work, and only rank 0 reads and writes. */
static void write_samples(void)
{
    const double seconds[][5] = {
        {3, 14, 2, 1, 9}, {1, 18, 0, 0, 9}, {2, 16, 0, 0, 9}, {4, 12, 0, 0, 9}, {5, 10, 0, 0, 9}};
    write_trial("run", "", "work|wait|read|write|constant", G_N_ELEMENTS(seconds), (const double *)seconds);
}

static void test_pairs_that_rest_on_one_thread_come_last(void)
{
    g_autoptr(Run) result = run_ok("perfmine correlate run");
    expect_numbers(result, "r", -1, 1, 0, 0, 0, 0);
    expect_numbers(result, "single_thread", 0, 1, 1, 1, 1, 1);
    g_assert_cmpstr(cell(result, 1, "event_a"), ==, "read");
    assert_contains(result->err, "constant");
}

static void test_pair_is_b_against_a(void)
{
    g_autoptr(Run) result = run_ok("perfmine correlate run --pair work --pair wait");
    expect_numbers(result, "slope", -2);
    expect_numbers(result, "intercept", 20);
    expect_column("slope", "-0.5", "perfmine correlate run --pair wait --pair work");
}

static void test_matrix(void)
{
    expect_output("event,wait,constant,work\nwait,1,,-1\nconstant,,,\nwork,-1,,1\n",
                  "perfmine correlate run --show matrix --top 3");
}

static void test_twenty_events_by_default(void)
{
    g_autoptr(Run) result = run_ok("perfmine correlate data/scaling/p08 --show matrix");
    g_assert_cmpuint(row_count(result), ==, 20);
}

static void test_refusals(void)
{
    assert_refused(1, "at least 3", "perfmine correlate run --ranks 0-1");
    assert_refused(1, "two events that vary", "perfmine correlate run --pair work --pair constant");
    assert_refused(2, "--pair twice", "perfmine correlate run --pair work");
    assert_refused(2, "two different events", "perfmine correlate run --pair work --pair 'wor.'");
    assert_refused(1, "did you mean wait?", "perfmine correlate run --pair work --pair wiat");
}

TEST_SUITE(correlate)
{
    write_samples();
    g_test_add_func("/correlate/pearson", test_pearson);
    g_test_add_func("/correlate/spearman-with-ties", test_spearman_with_ties);
    g_test_add_func("/correlate/small-spread-on-a-large-mean", test_small_spread_on_a_large_mean);
    g_test_add_func("/correlate/pairs-that-rest-on-one-thread-come-last",
                    test_pairs_that_rest_on_one_thread_come_last);
    g_test_add_func("/correlate/pair-is-b-against-a", test_pair_is_b_against_a);
    g_test_add_func("/correlate/matrix", test_matrix);
    g_test_add_func("/correlate/twenty-events-by-default", test_twenty_events_by_default);
    g_test_add_func("/correlate/refusals", test_refusals);
    return g_test_run();
}
