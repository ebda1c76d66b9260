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
    /* Nor does it grow after a start-up of any length, whether the ranks work or wait in that. */
    for (int start = 40; start < 160; start += 8) {
        g_autoptr(GString) late = g_string_new(trace->str);
        for (int rank = 0; rank < 2; rank++)
            add_call(late, rank, start % 16 ? "set_up" : "MPI_Init", -start, 0);
        write_file("late.json", late->str);
        g_autoptr(Run) run = run_ok("perfmine diagnose late.json");
        g_assert_null(strstr(run->out, "over time"));
    }
    g_string_truncate(trace, 0);
    for (int rank = 0; rank < 2; rank++) {
        add_call(trace, rank, "MPI_Init", -300, 0);
        for (int step = 0; step < 30; step++) {
            double solved = 4 * step + 1 + rank * step / 10.0;
            add_call(trace, rank, "solve", 4 * step, solved);
            add_call(trace, rank, "MPI_Barrier", solved, 4 * step + 4);
        }
    }
    write_file("late.json", trace->str);
    g_autoptr(Run) late = run_ok("perfmine diagnose late.json");
    assert_contains(late->out, "grows over time: rank 1");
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
    /* A further thread with only its final snapshot does not halve the first one's times. */
    shell("mkdir threaded && cp data/snapshot/* threaded && "
          "sed 's/thread=\"0\"/thread=\"1\"/; s/0\\.0\\.0/0.0.1/g' data/snapshot/snapshot.0.0.0 > "
          "threaded/snapshot.0.0.1");
    g_autoptr(Run) threaded = run_ok("perfmine timeline threaded --events compute_stencil");
    g_assert_cmpstr(threaded->out, ==, slices->out);
}

#define TORCH(category, name, tid, start, length, more) \
    "{\"ph\":\"X\",\"cat\":\"" category "\",\"name\":\"" name "\",\"pid\":9,\"tid\":" #tid ",\"ts\":" #start \
    "e6,\"dur\":" #length "e6,\"args\":{" more "}},\n"

/* The main thread is in `step` for 8 s, and waits there while another runs `grad` for the last 4. Two streams
 * run a copy of the same name each, of 1 GB from 1 s to 2 s and of 8 GB from 4 s to 8 s. */
static void test_gpu_run(void)
{
    write_file("torch.json", "[" TORCH("cpu_op", "step", 9, 0, 8, "") TORCH("cpu_op", "grad", 10, 4, 4, "")
                                 TORCH("gpu_memcpy", "Memcpy", 1, 1, 1, "\"bytes\":1000000000")
                                     TORCH("gpu_memcpy", "Memcpy", 2, 4, 4, "\"bytes\":8000000000"));
    expect_column("value", "4|0|4|4", "perfmine timeline torch.json --slices 2");
    expect_column("fraction", "1|1", "perfmine timeline torch.json --slices 2 --show ranks");
    expect_column("description", "100% in step|50% in step and 50% in grad",
                  "perfmine timeline torch.json --show phases");
    expect_column("value", "4", "perfmine timeline torch.json --slices 1 --side device --threads 3");
    expect_column("mean", "1000000000",
                  "perfmine counters torch.json --side device --between 0,3 --counter 'Bytes of.*'");
    expect_column("gb_s", "2", "perfmine gpu torch.json --between 3,5 --show copies");
    expect_column("gb_s", "2", "perfmine gpu torch.json --between 1.5,5 --show copies");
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
    expect_column("job", "60|40", "perfmine matrix job -m flops_any --between 130,140");
    expect_column("value", "120|120", "perfmine timeline job --slices 2 -m time");
    g_autoptr(Run) info = run_ok("perfmine info job");
    g_assert_cmpstr(cell(info, 0, "trial"), ==, "job");
    g_assert_cmpstr(info->err, ==, "");
    assert_refused(1, "mark no whole iteration", "perfmine timeline job --iterations job");
    assert_refused(1, "give its folder", "perfmine info job/data.json.gz");
    shell("sed -i 's/}]}/}, {\"hostname\": \"silent\"}]}/' job/meta.json");
    expect_column("job", "40|30|35", "perfmine matrix job -m flops_any");
    expect_column("value", "15|50", "perfmine timeline job --slices 2");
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
    g_test_add_func("/timeline/gpu-run", test_gpu_run);
    g_test_add_func("/timeline/monitored-job", test_monitored_job);
    return g_test_run();
}
