/* Synthetic IPM profiles. Expected numbers are worked out by hand. */
#include "tests/report_checks.h"

static const char profile[] =
    "<?xml version=\"1.0\" encoding=\"iso-8859-1\"?>\n"
    "<ipm_job_profile>\n"
    "<task mpi_rank=\"1\" mpi_size=\"2\"><host>south</host><perf wtime=\"6\"/></task>\n"
    "<task mpi_rank=\"0\" mpi_size=\"2\"><job nhosts=\"2\">77</job><host> north </host>\n"
    "<perf wtime=\"1.0e+01\" utime=\"9\"/><env>SECRET=1</env>\n"
    "<regions><region label=\"solve\" nexits=\"4\" wtime=\"5\">\n"
    "<hpm><counter name=\"OPS\"> 30 </counter></hpm>\n"
    "<func name=\"MPI_Send\" count=\"6\"> 2 </func>\n"
    "<regions><region label=\"inner\" nexits=\"1\" wtime=\"1\">\n"
    "<func name=\"MPI_Send\" count=\"1\">1</func></region></regions></region>\n"
    "<region label=\"ipm_noregion\" nexits=\"1\" wtime=\"-3\">\n"
    "<hpm><counter name=\"OPS\">100</counter><counter name=\"(null)\">0</counter></hpm>\n"
    "<func name=\"MPI_Send\" count=\"2\">0.5</func></region></regions>\n"
    "<hash><hent call=\"MPI_Send\" count=\"8\">2.5</hent></hash></task>\n"
    "</ipm_job_profile>\n";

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
    expect_remark("add up to 14 s in 10 s", "perfmine info overlap");
    expect_column("time", "10", "perfmine info overlap --region .application");
}

static void test_damage(void)
{
    write_edited("bad", profile, "> 2 <", ">nan<");
    assert_refused(1, "bad:8: the time of a <func>", "perfmine info bad");
    write_edited("bad", profile, "<perf wtime=\"6\"/>", "");
    assert_refused(1, "no <perf>", "perfmine info bad");
    write_edited("bad", profile, "mpi_rank=\"1\"", "mpi_rank=\"0\"");
    assert_refused(1, "occurs twice", "perfmine info bad");
    expect_damage_is_safe("ipm", profile, "</ipm_job_profile>");
}

int main(int argc, char **argv)
{
    test_start(&argc, &argv);
    g_test_add_func("/ipm/regions", test_regions);
    g_test_add_func("/ipm/warnings", test_warnings);
    g_test_add_func("/ipm/damage", test_damage);
    return test_finish();
}
