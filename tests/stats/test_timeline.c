/* The command timeline. The traces are synthetic, and the expected numbers are worked out by hand. */
#include <math.h>
#include <string.h>

#include "stats/numeric/segments.h"
#include "tests/support/expect.h"
#include "tests/support/report_checks.h"

static void add_call(GString *trace, int rank, const char *name, double start, double end)
{
    g_string_append_printf(trace,
                           "%s{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":1,\"ts\":%.0f,\"dur\":%.0f}\n",
                           trace->len ? "," : "[", name, rank, start * 1e6, (end - start) * 1e6);
}

/* 4 s of reading, and then six steps of 4 s. In each, rank 0 solves for 3 s and rank 1 for 1 s, and both wait
 * for the rest. The fourth step goes on to write for 4 s. */
static void write_run(void)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        add_call(trace, rank, "fread", 0, 4);
        for (int step = 0; step < 6; step++) {
            double start = 4 + 4 * step + (step > 3 ? 4 : 0), solved = start + (rank ? 1 : 3);
            add_call(trace, rank, "step", start, start + (step == 3 ? 8 : 4));
            add_call(trace, rank, "solve", start, solved);
            add_call(trace, rank, "MPI_Barrier", solved, start + 4);
        }
        add_call(trace, rank, "fwrite", 20, 24);
    }
    write_file("t.json", trace->str);
}

static void test_slices(void)
{
    expect_output("slice,start,end,MPI,compute,I/O\n1,0,16,6,6,4\n2,16,32,6,6,4\n",
                  "perfmine timeline t.json --slices 2 --wide");
    expect_column("fraction", "0|1|0.5|0.5",
                  "perfmine timeline t.json --slices 4 --between 3,7 --events solve");
    expect_column("value", "13|13|7|7", "perfmine timeline t.json --slices 2 --show ranks");
    expect_column("value", "9|9", "perfmine timeline t.json --slices 2 --show ranks --group MPI --ranks 1");
    expect_column("value", "8",
                  "perfmine timeline t.json --slices 1 --rename 'fread|fwrite=files' --events files");
    expect_column("event", "MPI_Barrier|other", "perfmine timeline t.json --slices 1 --top 1");
    assert_refused(1, "does not tell when", "perfmine timeline data/scaling/p08");
    assert_refused(2, "needs --iterations", "perfmine timeline t.json --show typical");
}

static void test_iterations(void)
{
    g_autoptr(Run) steps = run_ok("perfmine timeline t.json --iterations step --show iterations");
    expect_numbers(steps, "start", 4, 8, 12, 16, 24, 28);
    expect_numbers(steps, "deviation", 0, 0, 0, 1, 0, 0);
    expect_numbers(steps, "excess", NAN, NAN, NAN, 4, NAN, NAN);
    g_assert_cmpstr(cell(steps, 3, "event"), ==, "fwrite");
    assert_contains(steps->err, "[4] strays");
    expect_column("fraction", "1|0.5|0.5|0",
                  "perfmine timeline t.json --iterations step --show typical --slices 4 --events solve");
    /* Rank 0's barriers are short, and so only part the steps. */
    expect_column("time", "4|4|4|8|4",
                  "perfmine timeline t.json --iterations MPI_Barrier --ranks 0 --show iterations");
    expect_column("start", "8|12",
                  "perfmine timeline t.json --iterations step --between 5,17 --show iterations");
    assert_refused(1, "step", "perfmine timeline t.json --iterations stp");
}

static void test_phases(void)
{
    g_autoptr(Run) phases = run_ok("perfmine timeline t.json --show phases --between 0,24 --slices 48");
    expect_numbers(phases, "start", 0, 4, 20);
    g_assert_cmpstr(cell(phases, 0, "description"), ==, "100% in fread");
    g_assert_cmpstr(cell(phases, 1, "description"), ==, "50% in MPI_Barrier and 50% in solve");
}

/* Noise and a pattern that repeats are one stretch, and a planted burst is found to the row. */
static void test_stretches(void)
{
    enum {
        ROWS = 100
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t round = 0; round < 30; round++) {
        double values[ROWS][2];
        size_t first = (size_t)g_rand_int_range(random, 5, 60),
               end = first + (size_t)g_rand_int_range(random, 3, 30);
        for (size_t row = 0; row < ROWS; row++) {
            bool is_high = round % 3 == 1 ? row % 10 < 4 : round % 3 == 2 && row >= first && row < end;
            values[row][0] = 0.6 * is_high + g_rand_double_range(random, 0.1, 0.3);
            values[row][1] = 1 - values[row][0];
        }
        g_autoptr(GArray) starts = pm_find_stretches(&values[0][0], ROWS, 2, 0.2);
        g_assert_cmpuint(starts->len, ==, round % 3 == 2 ? 3 : 1);
        g_assert_true(starts->len == 1 ||
                      (g_array_index(starts, size_t, 1) == first && g_array_index(starts, size_t, 2) == end));
    }
}

/* In data/trace one rank gets slower with each step, while the run here is uneven from the start. */
static void test_findings_and_report(void)
{
    g_autoptr(Run) growing = run_ok("perfmine diagnose data/trace");
    assert_contains(growing->out, "grows over time: rank 2");
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int i = 0; i < 2 * 30; i++) {
        int rank = i % 2, start = i / 2 * 4;
        add_call(trace, rank, "solve", start, start + 3 - rank);
        add_call(trace, rank, "MPI_Barrier", start + 3 - rank, start + 4);
    }
    write_file("level.json", trace->str);
    g_autoptr(Run) level = run_ok("perfmine diagnose level.json");
    assert_contains(level->out, "solve");
    g_assert_null(strstr(level->out, "over time"));
    g_autoptr(Run) report = run_ok("perfmine report data/trace -o -");
    assert_contains(report->out, "75% in MPI_Bcast and 25% in read_mesh");
}

/* The differences of the snapshots add up to the last one. */
static void test_snapshots(void)
{
    g_autoptr(Run) slices = run_ok("perfmine timeline data/snapshot --events compute_stencil");
    g_autoptr(Run) whole = run_ok("perfmine profile data/snapshot --events compute_stencil");
    double sum = 0;
    for (size_t row = 0; row < row_count(slices); row++)
        sum += number(slices, row, "value");
    g_assert_cmpuint(row_count(slices), ==, 6);
    assert_near(sum, number(whole, 0, "exclusive"), 1e-8);
}

/* Node b is rank 0. A missing sample is in no mean, sockets add up, and the cores' ipc is averaged. */
static void test_monitored_job(void)
{
    write_file("all", read_sample("clustercockpit/sample"));
    shell("mkdir job && awk '/^-- /{file = \"job/\" $2; next} {print > file}' all && gzip job/data.json");
    expect_column("job", "40|30", "perfmine matrix job -m flops_any");
    expect_column("job", "2|7.5", "perfmine matrix job -m mem_bw");
    expect_column("job", "3|1.5", "perfmine matrix job -m ipc");
    expect_column("job", "60|40", "perfmine matrix job -m flops_any --between 120,");
    expect_column("time", "240", "perfmine info job");
    expect_column("value", "15|20|50|50", "perfmine timeline job --slices 4");
    expect_column("value", "2|2|6.5|8.5", "perfmine timeline job --slices 2 -m mem_bw --show ranks");
    expect_column("start", "0|120", "perfmine timeline job --show phases");
    assert_refused(1, "give its folder", "perfmine info job/data.json.gz");
}

TEST_SUITE(timeline)
{
    write_run();
    g_test_add_func("/timeline/slices", test_slices);
    g_test_add_func("/timeline/iterations", test_iterations);
    g_test_add_func("/timeline/phases", test_phases);
    g_test_add_func("/timeline/stretches", test_stretches);
    g_test_add_func("/timeline/findings-and-report", test_findings_and_report);
    g_test_add_func("/timeline/snapshots", test_snapshots);
    g_test_add_func("/timeline/monitored-job", test_monitored_job);
    return g_test_run();
}
