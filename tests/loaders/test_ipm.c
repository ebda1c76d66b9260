/* Synthetic IPM profiles. Expected numbers are worked out by hand. */
#include "core/base/limits.h"
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *profile;

/* On rank 0, MPI_Send has 2 + 0.5 s, solve 5 - 2 and the root 10 - 5 - 0.5. */
static void test_regions(void)
{
    write_file("run", profile);
    g_autoptr(Run) first = run_ok("perfmine profile run --ranks 0");
    expect_numbers(first, "exclusive", 4.5, 3, 2.5);
    expect_numbers(first, "inclusive", 10, 5, 2.5);
    expect_numbers(first, "calls", 1, 4, 8);
    expect_column("exclusive", "2",
                  "perfmine profile run --ranks 0 --level callpath | grep -e ^trial -e 'solve => MPI_Send'");
    expect_column("exclusive", "70|30", "perfmine profile run --ranks 0 -m OPS");
    expect_column("metrics", "TIME;OPS", "perfmine info run --where jobid=77 --where nodes=2");
    shell("! perfmine info run --show metadata | grep SECRET");
    expect_store_keeps("run", "-m OPS");
}

static void test_warnings(void)
{
    write_edited("part", profile, "mpi_size=\"2\"", "mpi_size=\"4\"");
    expect_remark("holds 2 of the run's 4 ranks", "perfmine info part");
    write_edited("overlap", profile, "> 2 <", "> 9 <");
    expect_remark("timers overlap", "perfmine info overlap");
    expect_column("time", "10", "perfmine info overlap");
}

static void test_damage(void)
{
    write_edited("bad", profile, "> 2 <", ">nan<");
    assert_refused(1, "bad:8: the time of a <func>", "perfmine info bad");
    write_edited("bad", profile, "<perf wtime=\"6\"/>", "");
    assert_refused(1, "no <perf>", "perfmine info bad");
    write_edited("bad", profile, "mpi_rank=\"1\"", "mpi_rank=\"0\"");
    assert_refused(1, "occurs twice", "perfmine info bad");
    mangle_everywhere("ipm", profile, length_through(profile, "</ipm_job_profile>"));
}

static void test_limit_on_metrics(void)
{
    g_autoptr(GString) counters = g_string_new("<hpm>");
    for (int i = 0; i < PM_MOST_METRICS; i++)
        g_string_append_printf(counters, "<counter name='c%d'>1</counter>", i);
    write_edited("many", profile, "<hpm>", counters->str);
    assert_refused(1, "many: has more than 4096 metrics", "perfmine info many");
}

static void test_unescaped_texts(void)
{
    write_edited("raw", profile, "<env>SECRET=1</env>\n<regions><region label=\"solve\"",
                 "<cmdline realpath=\"/R&D/a\" >./a x&y<z \"q\" </cmdline>\n<env>PS1=<\033&\n></env>\n"
                 "<regions><region label=\"f<int>&\"");
    expect_column("f<int>&", "3|0", "perfmine matrix raw --where 'Command Line=./a x&y<z \"q\"'");
}

TEST_SUITE(ipm)
{
    profile = read_sample("ipm/sample");
    g_test_add_func("/ipm/regions", test_regions);
    g_test_add_func("/ipm/warnings", test_warnings);
    g_test_add_func("/ipm/damage", test_damage);
    g_test_add_func("/ipm/limit-on-metrics", test_limit_on_metrics);
    g_test_add_func("/ipm/unescaped-texts", test_unescaped_texts);
    return g_test_run();
}
