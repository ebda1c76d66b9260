/* correlate against metadata and within clusters, on synthetic trials. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* By hand: work is 1, 2, 3 on host a and 5, 6, 7 on b, so hosts explain 24 of 28, and F is 24 on 1 and 4
 * degrees of freedom; the p-value is that of SciPy's f_oneway. Work is also (cells - 10) / 10. */
static void test_metadata_of_threads(void)
{
    for (int rank = 0; rank < 6; rank++) {
        int seconds = rank + 1 + (rank > 2);
        g_autofree char *attributes =
            g_strdup_printf(ATTRIBUTE("Hostname", "%s") ATTRIBUTE("cells", "%d") ATTRIBUTE("pid", "%d")
                                ATTRIBUTE("log", "out%d"),
                            rank < 3 ? "a" : "b", 10 * seconds + 10, 100 + rank, rank);
        write_rank("hosts", rank, attributes, seconds);
    }
    g_autoptr(Run) result = run_ok("perfmine correlate hosts --show metadata");
    expect_column("key", "cells|host", "perfmine correlate hosts --show metadata");
    expect_numbers(result, "r", 1, NAN);
    expect_numbers(result, "slope", 0.1, NAN);
    expect_numbers(result, "intercept", -1, NAN);
    expect_numbers(result, "explained", 1, 24.0 / 28);
    expect_numbers(result, "adjusted", 1, 23.0 / 28);
    expect_numbers(result, "p_value", 0, 0.008049893100837719);
    g_assert_cmpstr(cell(result, 1, "highest"), ==, "b");
    assert_contains(result->err, "pid, log");
    expect_column("r", "1", "perfmine correlate hosts --show metadata --key PID --method spearman");
    shell("perfmine import hosts.db hosts");
    expect_same_output("perfmine correlate hosts.db --show metadata",
                       "perfmine correlate hosts --show metadata");
    assert_refused(1, "did you mean cells?", "perfmine correlate hosts --show metadata --key cels");
}

/* Rank 1 states nothing. It has rank 0's `mesh`, but not its `tile`, which rank 2 would not have repeated. */
static void test_keys_that_a_rank_leaves_out(void)
{
    write_rank("sparse", 0, ATTRIBUTE("mesh", "1") ATTRIBUTE("tile", "1"), 1);
    write_rank("sparse", 1, "", 1);
    write_rank("sparse", 2, ATTRIBUTE("mesh", "2") ATTRIBUTE("tile", "1"), 2);
    write_rank("sparse", 3, ATTRIBUTE("mesh", "3") ATTRIBUTE("tile", "2"), 3);
    expect_column("points", "4|3", "perfmine correlate sparse --show metadata");
    expect_remark("rank 0", "perfmine correlate sparse --show metadata");
}

/* By hand: 1 and 3 against 5 and 7 is 16 of 20. */
static void test_metadata_of_trials(void)
{
    for (int i = 0; i < 4; i++) {
        g_autofree char *folder = g_strdup_printf("study/t%d", i);
        write_even_trial(folder, i < 2 ? ATTRIBUTE("compiler", "gcc") : ATTRIBUTE("compiler", "icc"), 2,
                         2 * i + 1);
    }
    expect_column("event", "(whole run)|work", "perfmine correlate study --show metadata");
    expect_column("explained", "0.8|0.8", "perfmine correlate study --show metadata");
    assert_refused(1, "at least 3 trials", "perfmine correlate study/t0 study/t3 --show metadata");
    write_file("times.csv", "cores,time\n1,9\n2,7\n3,5\n");
    expect_column("slope", "-2", "perfmine correlate times.csv --show metadata");
    write_even_trial("plain", "", 4, 1);
    assert_refused(1, "no metadata differs", "perfmine correlate plain --show metadata");
}

/* By hand: b falls as a rises in both groups, which lie 100 apart in both. Over all, r is 24980 / 25020.
 */
static void test_sign_turns_within_clusters(void)
{
    double seconds[10][3];
    for (int t = 0; t < 10; t++) {
        double offset = t < 5 ? 50 : 150;
        seconds[t][0] = offset + t % 5;
        seconds[t][1] = offset - t % 5;
        seconds[t][2] = t < 5 ? 0 : 40;
    }
    write_trial("simpson", "", "a|b|job", 10, (const double *)seconds);
    g_autoptr(Run) pairs = run_ok("perfmine correlate simpson --within-clusters --pair a --pair b");
    expect_numbers(pairs, "r", 24980.0 / 25020);
    expect_numbers(pairs, "r_cluster1", -1);
    expect_numbers(pairs, "r_cluster2", -1);
    expect_column("sign_turns", "0|0|1", "perfmine correlate simpson --within-clusters");
    g_autoptr(Run) within = run_ok("perfmine correlate simpson --show within --pair a --pair b");
    expect_numbers(within, "intercept", 100, 300);
    assert_refused(1, "no cluster has", "perfmine correlate simpson --within-clusters -k 10");
    assert_refused(2, "add --within-clusters", "perfmine correlate simpson -k 2");
    assert_refused(2, "add --show metadata", "perfmine correlate simpson --key host");
}

/* By hand: the time is twice the level. */
static void test_table_without_counts(void)
{
    write_file("levels.csv", "level,time\n1,2\n2,4\n4,8\n");
    expect_column("slope", "2", "perfmine correlate levels.csv --show metadata");
}

TEST_SUITE(correlate_groups)
{
    g_test_add_func("/correlate/metadata-of-threads", test_metadata_of_threads);
    g_test_add_func("/correlate/keys-that-a-rank-leaves-out", test_keys_that_a_rank_leaves_out);
    g_test_add_func("/correlate/metadata-of-trials", test_metadata_of_trials);
    g_test_add_func("/correlate/sign-turns-within-clusters", test_sign_turns_within_clusters);
    g_test_add_func("/correlate/table-without-counts", test_table_without_counts);
    return g_test_run();
}
