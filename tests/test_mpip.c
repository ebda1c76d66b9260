/* Synthetic mpiP reports. Expected numbers are worked out by hand. */
#include "tests/report_checks.h"

static const char report[] = "@ mpiP\n"
                             "@ Command : ./app -x a:b\n"
                             "@ MPI Task Assignment : 0 north\n"
                             "@ MPI Task Assignment : 1 south\n"
                             "\n"
                             "@--- Callsite Time statistics (all, milliseconds): 3 ---\n"
                             "--------\n"
                             "Name Site Rank Count Max Mean Min App% MPI%\n"
                             "Send 1 0 10 200 100 50 10 25\n"
                             "Send 1 * 10 200 100 50 5 20\n"
                             "\n"
                             "Send 2 0 2 2e+03 1.5e+03 1e+03 30 75\n"
                             "Recv 3 1 4 300 250 200 12 100\n"
                             "--------\n"
                             "@--- MPI Time (seconds) ---\n"
                             "--------\n"
                             "Task AppTime MPITime MPI%\n"
                             "   0 10 4 40\n"
                             "   1 8 1 12.5\n"
                             "   * 18 5 27.8\n"
                             "--------\n"
                             "@--- Callsite Message Sent statistics (all, sent bytes) ---\n"
                             "Name Site Rank Count Max Mean Min Sum\n"
                             "Send 1 0 10 8 8 8 80\n"
                             "@--- End of Report ---\n";

static const char concise[] = "@ mpiP\n"
                              "@--- Task Time Statistics (seconds) ---\n"
                              "          AppTime MPITime MPI% App Task MPI Task\n"
                              "Max       4.0 1.0 3 2\n"
                              "Mean      2.5 0.5\n"
                              "Min       2.0 0.1 0 0\n"
                              "Stddev    0.5 0.2\n"
                              "Aggregate 20.0 4.0 20.00\n"
                              "@--- Callsite Time statistics (all callsites, milliseconds): 1 ---\n"
                              "Name Site Tasks Max Mean Min MaxRnk MinRnk\n"
                              "Send 1 8 1000 500 100 2 0\n"
                              "@--- End of Report ---\n";

/* Rank 0 sends for 10 x 0.1 + 2 x 1.5 = 4 s of its 10, and rank 1 receives for 4 x 0.25 = 1 s of its 8. */
static void test_sites_add_up(void)
{
    write_file("run", report);
    g_autoptr(Run) profile = run_ok("perfmine profile run");
    expect_numbers(profile, "exclusive", 6.5, 2, 0.5);
    expect_numbers(profile, "inclusive", 9, 2, 0.5);
    expect_numbers(profile, "calls", 1, 6, 2);
    g_assert_cmpstr(profile->err, ==, "");
    expect_column("group", "|MPI|MPI", "perfmine profile run");
    expect_column("exclusive", "7|1", "perfmine profile run --ranks 1");
    expect_column("format", "mpip", "perfmine info run --where nodes=2 --where 'Command=./app -x a:b'");
    expect_store_keeps("run", "");
}

static void test_rows_left_out(void)
{
    write_edited("threshold", report, "Send 1 0 10 200 100 50 10 25\n", "");
    expect_remark("rank 0's call sites add up to 3 s of its 4 s", "perfmine profile threshold");
    write_edited("no-sites", report, "Callsite Time", "Other");
    expect_column("event", ".application|MPI", "perfmine profile no-sites");
    expect_column("exclusive", "6.5|2.5", "perfmine profile no-sites");
    expect_column("calls", "|", "perfmine profile no-sites");
}

/* 20 / 2.5 = 8 ranks take 4 s, against 10 s on 2; the means are 2.5 s and 9 s. */
static void test_concise(void)
{
    write_file("study/a", report);
    write_file("study/b", concise);
    shell("perfmine import study.db study");
    const char *const inputs[][2] = {{"study", "study/b"}, {"study.db", "study.db --where cores=8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const char *both = inputs[i][0], *one = inputs[i][1];
        expect_column("cores", "2|8", "perfmine speedup %s --by ranks", both);
        expect_column("speedup", "1|2.5", "perfmine speedup %s", both);
        expect_column("speedup", "1|3.6", "perfmine speedup %s --stat mean", both);
        assert_refused(1, "a concise mpiP report (-c in MPIP) has only run times", "perfmine cluster %s",
                       one);
        assert_refused(1, "a concise mpiP report", "perfmine breakdown %s", both);
        assert_refused(2, "a concise mpiP report", "perfmine speedup %s --ranks 0", both);
        assert_refused(1, "no metric 'cycles'", "perfmine speedup %s -m cycles", one);
        assert_refused(1, "no value for --by 'nodes'", "perfmine speedup %s --by nodes", both);
    }
}

static void test_damage(void)
{
    write_edited("bad", report, "Recv 3 1", "Recv 3 2");
    assert_refused(1, "rank 2 has no row under 'MPI Time'", "perfmine info bad");
    write_edited("bad", report, "1 8 1", "0 8 1");
    assert_refused(1, "bad:19: a row of 'MPI Time (seconds)' is damaged or repeated", "perfmine info bad");
    write_edited("bad", report, "Count Max Mean", "Count Mean Max");
    assert_refused(1, "bad:8: expected the columns", "perfmine info bad");
    write_file("one", report);
    assert_refused(1, "a second report", "cat one one | perfmine info -");
    expect_damage_is_safe("mpip", report, "End of Report");
    expect_damage_is_safe("mpip", concise, "End of Report");
}

int main(int argc, char **argv)
{
    test_start(&argc, &argv);
    g_test_add_func("/mpip/sites-add-up", test_sites_add_up);
    g_test_add_func("/mpip/rows-left-out", test_rows_left_out);
    g_test_add_func("/mpip/concise", test_concise);
    g_test_add_func("/mpip/damage", test_damage);
    return test_finish();
}
