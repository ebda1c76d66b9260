/* Synthetic LIKWID files. Expected numbers are worked out by hand. */
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *markers;

/* Thread 0 is processor 2. Its memory channels read 10 + 30, and the second group adds only FLOPS. */
static void test_tables(void)
{
    write_file("run.csv", markers);
    expect_column("metrics", "TIME;INSTR;CAS_RD;FLOPS", "perfmine info run.csv --where 'CPU name=Invented'");
    expect_column("solve", "5|3", "perfmine matrix run.csv");
    expect_column("a,b", "0|1", "perfmine matrix run.csv");
    expect_column("solve", "20|10", "perfmine matrix run.csv --value calls");
    expect_column("solve", "5000|700", "perfmine matrix run.csv -m INSTR");
    expect_column("a,b", "0|40", "perfmine matrix run.csv -m INSTR");
    expect_column("solve", "40|0", "perfmine matrix run.csv -m CAS_RD");
    expect_column("solve", "64|0", "perfmine matrix run.csv -m FLOPS");
    expect_remark("nesting is not recorded", "perfmine info run.csv");
    expect_store_keeps("run.csv", "-m INSTR");
}

static void test_ranks(void)
{
    write_file("mpi/likwid_0.csv", markers);
    write_edited("mpi/likwid_1.csv", markers, "5e3", "nan");
    expect_column("solve", "5000|700|0|700", "perfmine matrix mpi -m INSTR");
    expect_remark("some values were not measured", "perfmine info mpi");
}

static void test_other_output(void)
{
    write_file("whole", "STRUCT,Info,0\nTABLE,Group 1 Raw,MEM,1\nEvent,Counter,Core 0\nINSTR,FIXC0,4\n");
    assert_refused(1, "recorded without -m", "perfmine info whole");
    write_file("drawn", "+-------+---------+\n| Event | Counter |\n");
    assert_refused(1, "drawn tables", "perfmine info drawn");
    write_file("merged", "Region,solve\nEvent,Counter,host:0:0\nINSTR,FIXC0,4\n");
    assert_refused(1, "likwid-mpirun", "perfmine info merged");
}

static void test_damage(void)
{
    write_edited("bad", markers, "5e3,700", "5e3");
    assert_refused(1, "bad:9: expected a value for each of 2 processors", "perfmine info bad");
    write_edited("bad", markers, "HWThread 8,HWThread 2", "HWThread 8,HWThread 8");
    assert_refused(1, "processor 8 has two columns", "perfmine info bad");
    write_file("bad", read_sample("likwid/counts-without-time"));
    assert_refused(1, "bad:12: processor 0 has counts, but no time", "perfmine info bad");
    write_file("good", markers);
    assert_refused(1, "too few rows", "head -n 17 good | perfmine info -");
    mangle_everywhere("likwid", markers, length_through(markers, "TMP0,60,61\n"));
}

/* Options make another metric, and a second counter of the same unit counts the same events again. */
static void test_counter_options(void)
{
    write_file(
        "edge",
        "TABLE,Region solve,Group 1 Raw,X,3\nRegion Info,HWThread 0\nRDTSC Runtime [s],1\ncall count,3\n"
        "Event,Counter,HWThread 0\nSTALLS,PMC0,40\nSTALLS,PMC1:EDGEDETECT,15\nSTALLS,PMC2,41\n");
    expect_column("solve", "40", "perfmine matrix edge -m STALLS");
    expect_column("solve", "15", "perfmine matrix edge -m STALLS:EDGEDETECT");
}

#define REGION(name, seconds, count) \
    "TABLE,Region " name ",Group 1 Raw,X,1\nRegion Info,HWThread 0\nRDTSC Runtime [s]," seconds \
    "\ncall count,1\nEvent,Counter,HWThread 0\nINSTR,FIXC0," count "\n"

/* Total keeps 10 - 6 - 3 s and 100 - 70 - 20 instructions. */
static void test_enclosing_region(void)
{
    write_file("nested", REGION("solve", "6", "70") REGION("Total", "10", "100") REGION("io", "3", "20"));
    expect_output("rank,thread,solve,io,Total,.application\n0,0,6,3,1,0\n", "perfmine matrix nested");
    expect_column("Total", "10", "perfmine matrix nested -m INSTR");
    expect_column("time", "19", "sed s/Total/setup/ nested | perfmine info -");
}

TEST_SUITE(likwid)
{
    markers = read_sample("likwid/sample");
    g_test_add_func("/likwid/tables", test_tables);
    g_test_add_func("/likwid/ranks", test_ranks);
    g_test_add_func("/likwid/other-output", test_other_output);
    g_test_add_func("/likwid/damage", test_damage);
    g_test_add_func("/likwid/enclosing-region", test_enclosing_region);
    g_test_add_func("/likwid/counter-options", test_counter_options);
    return g_test_run();
}
