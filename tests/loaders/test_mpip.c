/* Synthetic mpiP reports. Expected numbers are worked out by hand. */
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *report, *concise;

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
    expect_column("MPI", "1|0", "perfmine matrix threshold");
    expect_column(".application", "6|7", "perfmine matrix threshold");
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
    mangle_everywhere("mpip", report, length_through(report, "End of Report"));
    mangle_everywhere("mpip", concise, length_through(concise, "End of Report"));
}

static void test_limit_on_keys(void)
{
    write_file("one", report);
    shell("(echo '@ mpiP'; seq 1001 | sed 's/.*/@ key & : 1/'; cat one) > keys");
    expect_remark("keys: only the first 1000 keys", "perfmine info keys");
}

#define SPAN(stop) "@ mpiP\n@ Start time : 2024 02 29 23:59:58\n@ Stop time : 2024 03 01 00:00:" stop "\n"

/* In 5 s, ranks cannot take 10 and 8 s, so their times shrink by 5/10 and 5/8. A span of 9 s allows 10. */
static void test_threads_add_up(void)
{
    write_edited("threads", report, "@ mpiP\n", SPAN("03"));
    expect_column("time", "5", "perfmine info threads");
    expect_column("MPI_Send", "2|0", "perfmine matrix threads");
    expect_column("MPI_Recv", "0|0.625", "perfmine matrix threads");
    expect_remark("AppTime adds up several threads", "perfmine info threads");
    write_edited("allowed", report, "@ mpiP\n", SPAN("07"));
    expect_column("time", "10", "perfmine info allowed");
    write_edited("concise", concise, "@ mpiP\n", SPAN("00"));
    expect_column("time", "2", "perfmine info concise");
}

TEST_SUITE(mpip)
{
    report = read_sample("mpip/sample");
    concise = read_sample("mpip/sample-concise");
    g_test_add_func("/mpip/sites-add-up", test_sites_add_up);
    g_test_add_func("/mpip/rows-left-out", test_rows_left_out);
    g_test_add_func("/mpip/concise", test_concise);
    g_test_add_func("/mpip/damage", test_damage);
    g_test_add_func("/mpip/limit-on-keys", test_limit_on_keys);
    g_test_add_func("/mpip/threads-add-up", test_threads_add_up);
    return g_test_run();
}
