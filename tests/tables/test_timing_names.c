/* What the name of a column, and the text of a cell, are taken for. */
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "core/vocabulary/time_unit.h"
#include "loaders/parse/cell_number.h"
#include "tests/support/support.h"

static void assert_counts(const char *names, PmKeyKind kind)
{
    g_auto(GStrv) list = g_strsplit(names, "|", -1);
    for (char **name = list; *name; name++)
        if ((pm_key_counts_workers(pm_key_kind(*name)) ? pm_key_kind(*name) : PM_KEY_OTHER) != kind)
            g_error("'%s' is a count of kind %d, not %d", *name, pm_key_kind(*name), kind);
}

static void test_counts(void)
{
    assert_counts("cores|CPUs|NCPUs|AllocCPUS|cpu|Cores (#)|Number of Processors (p)|total threads",
                  PM_KEY_CORES);
    assert_counts("nprocs|p|np|tasks|n_procs|num_proc|mpi_procs|processes|ranks|No. Ranks|num mpi ranks|"
                  "# MPI ranks|workers|nworkers|slaves|mpi",
                  PM_KEY_RANKS);
    assert_counts("threads|Num Threads|n_threads|nthreads|omp_threads|parameter_num_threads|OMP_NUM_THREADS|"
                  "cpus-per-task|threads/rank|nt",
                  PM_KEY_THREADS);
    assert_counts("nodes|NNodes|no. nodes|num nodes", PM_KEY_NODES);
    assert_counts("Threads per Block|UM cores-x|NodesxCPU|MB/CPU|Ranks/Domain|n|Rank|TotalCPU|MPI%|",
                  PM_KEY_OTHER);
}

static void assert_times(const char *names, double seconds_a_unit)
{
    g_auto(GStrv) list = g_strsplit(names, "|", -1);
    for (char **name = list; *name; name++)
        if (pm_time_rank(*name) == PM_NO_TIME || pm_time_unit(*name) != seconds_a_unit)
            g_error("'%s' has the rank %d and the unit %g", *name, pm_time_rank(*name), pm_time_unit(*name));
}

static void test_times_and_their_units(void)
{
    assert_times(
        "time (sec)|time_sec|execution time (s)|time_s|mean_s|seconds|mean_wall_sec|walltime(seconds)|"
        "2day timing (seconds)|time / s|Elapsed (h:mm:ss)",
        1);
    assert_times("time (ms)|avg execution time (ms)|fast_ms|time_ms_avg|Time [ms] avg", 1e-3);
    assert_times("times_microseconds|time (\xc2\xb5s)", 1e-6);
    assert_times("time (min)|time in min|time_minutes|time (m)", 60);
    assert_times("time_h|wall hours|time (hh:mm)", 3600);
    assert_times("time|elapsed|wall_time|totaltime|total|time_taken|cpu time used|mean|avg_total_time|"
                 "avg_duration|time_io|omptime|tempo|time_min|second run time",
                 0);
}

static void test_look_alikes_are_no_times(void)
{
    const char *names[] = {"timestamp",
                           "# time steps",
                           "sec/hr",
                           "zone-cycles/cpu_second",
                           "CPU Hours/day",
                           "stddev_s",
                           "mean_bytes",
                           "Timelimit",
                           "Avg_Serial_Time",
                           "core hours",
                           "MB_s",
                           "time (%)",
                           "ns/day",
                           "time_unit",
                           ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (pm_time_rank(names[i]) != PM_NO_TIME)
            g_error("'%s' is taken for a time", names[i]);
}

/* By hand: a day has 86,400 seconds, and 2:03:04 is 7,200 + 180 + 4. */
static void test_durations(void)
{
    const struct {
        const char *cell;
        double unit, seconds;
    } cases[] = {
        {"1-02:03:04", 1, 93784},     {"02:03:04", 1, 7384},
        {"03:04.5", 1, 184.5},        {"1:30", 60, 90},
        {"1:30", 3600, 5400},         {"1m3.5s", 1, 63.5},
        {"1h 2m", 1, 3720},           {"250 ms", 60, 0.25},
        {"1,234.5", 1, 1234.5},       {"1 234", 1, 1234},
        {"2.5e3", 1e-3, 2.5},         {"1 day, 2:03:04", 1, 93784},
        {"0 days 02:03:04", 1, 7384},
    };
    double seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(pm_cell_seconds(cases[i].cell, '.', cases[i].unit, &seconds), ==, PM_CELL_NUMBER);
        assert_near(seconds, cases[i].seconds, 1e-15);
    }
    const char *texts[] = {"",      "1:75",  "1:2:3:4", "2024-01-05", "0x10",
                           "12 GB", "1.2.3", "1,",      "nan",        "1e999"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpint(pm_cell_seconds(texts[i], '.', 1, &seconds), ==, PM_CELL_TEXT);
}

static void test_mark_decides_only_what_is_ambiguous(void)
{
    double value;
    g_assert_cmpint(pm_cell_number("1,250", PM_MARK_UNKNOWN, &value), ==, PM_CELL_AMBIGUOUS);
    g_assert_cmpint(pm_cell_number("1.250", PM_MARK_UNKNOWN, &value), ==, PM_CELL_AMBIGUOUS);
    g_assert_cmpint(pm_cell_number("1,250", PM_MARK_NO_COMMA_SEEN, &value), ==, PM_CELL_AMBIGUOUS);
    const struct {
        const char *cell;
        char mark;
        double value;
    } cases[] = {{"1,250", '.', 1250},
                 {"1,250", ',', 1.25},
                 {"1.250", ',', 1250},
                 {"1.250", PM_MARK_NO_COMMA_SEEN, 1.25},
                 {"0,250", PM_MARK_UNKNOWN, 0.25},
                 {"1.250,5", PM_MARK_UNKNOWN, 1250.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(pm_cell_number(cases[i].cell, cases[i].mark, &value), ==, PM_CELL_NUMBER);
        g_assert_cmpfloat(value, ==, cases[i].value);
    }
}

TEST_SUITE(timing_names)
{
    g_test_add_func("/names/counts", test_counts);
    g_test_add_func("/names/times", test_times_and_their_units);
    g_test_add_func("/names/look-alikes", test_look_alikes_are_no_times);
    g_test_add_func("/cells/durations", test_durations);
    g_test_add_func("/cells/decimal-mark", test_mark_decides_only_what_is_ambiguous);
    return g_test_run();
}
