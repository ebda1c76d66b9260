/* overhead, on synthetic profiles whose numbers are worked out by hand. Their times are microseconds. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void write_samples(void)
{
    write_profile("run/profile.0.0.0", "TIME", "",
                  "\"void tiny(int) C [{a.c} {1,1}-{2,1}]\" 200000 0 400000 400000 0\n"
                  "\"at_count\" 100000 0 1 1 0\n\"at_time\" 200000 0 1 2000000 0\n"
                  "\"old\" 49990 0 49990 49990 0 GROUP=\"TAU_DISABLE\"\n"
                  "\"MPI_Test() [THROTTLED]\" 150000 0 1 1 0 GROUP=\"TAU_DISABLE\"\n"
                  "\"MPI Collective Sync [THROTTLED]\" 150000 0 1 1 0 GROUP=\"TAU_DISABLE\"\n"
                  "\"main => old [THROTTLED]\" 49990 0 49990 49990 0\n");
    write_profile(
        "run/profile.1.0.0", "TIME", "",
        "\"void tiny(int) C [{a.c} {1,1}-{2,1}]\" 50000 0 9600000 9600000 0\n\"at_count\" 100000 0 1 1 0\n"
        "\"main\" 10 0 1 1 0\n");
}

/* There are a million flat calls. tiny takes 2 microseconds a call on rank 0, and 40 over both ranks. */
static void test_limits(void)
{
    expect_output("event,reason,calls,max_calls,time_per_call,percent_of_calls,threads\n"
                  "\"void tiny(int) C [{a.c} {1,1}-{2,1}]\",short calls,250000,200000,4e-05,25,1\n"
                  "old,throttled,49990,49990,1e-06,4.999,0\n",
                  "perfmine overhead run");
    expect_remark("MPI_Test()", "perfmine overhead run");
    expect_column("event", "at_count|old", "perfmine overhead run --calls 99999 --exclude tiny");
    expect_column("event", "at_time|old", "perfmine overhead run --microseconds 10.1 --exclude tiny");
    expect_remark("no routine", "perfmine overhead run --ranks 1");
    shell("perfmine import run.db run");
    expect_same_output("perfmine overhead run", "perfmine overhead run.db");
    expect_column("event", "parse_value", "perfmine overhead data/counters"); /* planted in data/heat.c */
}

static void test_without_time(void)
{
    const char *rows = "\"solve\" 200000 0 5 5 0\n\"f [THROTTLED]\" 100001 0 5 5 0\n";
    write_profile("cycles/MULTI__PAPI_TOT_CYC/profile.0.0.0", "PAPI_TOT_CYC", "", rows);
    write_profile("cycles/MULTI__PAPI_TOT_INS/profile.0.0.0", "PAPI_TOT_INS", "", rows);
    expect_column("event", "f", "perfmine overhead cycles");
    expect_column("time_per_call", "", "perfmine overhead cycles/MULTI__PAPI_TOT_INS");
    expect_remark("TAU_METRICS", "perfmine overhead cycles");
}

static void test_refusals(void)
{
    write_file("matrix.csv", "rank,solve\n0,12\n");
    assert_refused(1, "call counts", "perfmine overhead matrix.csv");
    assert_refused(2, "--calls", "perfmine overhead run --calls many");
}

static void test_select_file(void)
{
    expect_output("BEGIN_EXCLUDE_LIST\nvoid tiny(int) C\nold\nEND_EXCLUDE_LIST\n",
                  "perfmine overhead run --select-file select.tau >/dev/null && cat select.tau");
    write_profile("names/profile.0.0.0", "TIME", "",
                  "\"#first\" 900000 0 1 1 0\n\"f#1\" 800000 0 1 1 0\n\"find_1\" 1 0 1 1 0\n"
                  "\"twin [{a.c} {1}]\" 700000 0 1 1 0\n\"twin [{b.c} {1}]\" 1 0 1 1 0\n"
                  "\"both [{a.c} {5}]\" 600000 0 1 1 0\n\"both [{b.c} {5}]\" 600000 0 1 1 0\n"
                  "\"Loop: g [{a.c} {9}]\" 500000 0 1 1 0\n");
    expect_output("BEGIN_EXCLUDE_LIST\n\"#first\"\nboth\nEND_EXCLUDE_LIST\n",
                  "perfmine overhead names --select-file select.tau >/dev/null && cat select.tau");
    expect_remark("find_1", "perfmine overhead names --select-file select.tau");
}

static void test_select_file_is_whole_and_spares_inputs(void)
{
    assert_refused(2, "is an input", "perfmine overhead run --select-file run/profile.1.0.0 -o kept.csv");
    assert_refused(1, "cannot be written", "perfmine overhead run --select-file new.tau -o no/table.csv");
    assert_refused(2, "two outputs", "perfmine overhead run --select-file ./kept.csv -o kept.csv");
    assert_refused(1, "nothing", "perfmine overhead run --select-file new.tau --ranks 1 --plot x.gp");
    shell("test ! -e kept.csv && test ! -e new.tau && grep -q main run/profile.1.0.0");
}

TEST_SUITE(overhead)
{
    write_samples();
    g_test_add_func("/overhead/limits", test_limits);
    g_test_add_func("/overhead/without-time", test_without_time);
    g_test_add_func("/overhead/refusals", test_refusals);
    g_test_add_func("/overhead/select-file", test_select_file);
    g_test_add_func("/overhead/whole", test_select_file_is_whole_and_spares_inputs);
    return g_test_run();
}
