/* The built-in descriptions, on their own synthetic samples and on edited ones that stand for other versions.
 * Expected numbers are read off the samples, or worked out by hand. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/log/catalog.h"
#include "tests/support/expect.h"
#include "tests/support/report_checks.h"

static const char *sample_of(const char *name)
{
    return pm_log_description_named(name)->sample;
}

static const struct {
    const char *name;
    double cores, time, rate;
    const char *events, *exclusive; /* the largest three */
} samples[] = {
    {"amrex", 8, 30, NAN, "Flow::advance(int lev)|FillBoundary_finish()|main()", "20|8|2"},
    {"castep", 8, 60, NAN, NULL, NULL},
    /* Four ranks with two threads and two with one; the stub's sixteen do not count. */
    {"cesm", 10, 200, 86400.0 / 365 / 20, ".application|ATM|OCN", "200||"},
    {"cp2k", 8, 50, NAN, "qs_forces|mp_waitall_1|.application", "30|15|4"},
    /* Three ranks of four have the first two rows, and one has the 48 s of FFTs. */
    {"gromacs", 8, 100, 8.64, "Force|Wait + Comm. F|PME 3D-FFT", "45|27|12"},
    {"hpcg", 8, 60, 12.5, "MG|SpMV|DDOT", "45|10|5"},
    {"hpl", 8, 180, 100, NULL, NULL},
    {"kokkos", NAN, 10, NAN, "Functor<double, 3> apply|.application|dot", "6|2|2"},
    {"lammps", 8, 10, 50, "Pair|Comm|Other", "6|3|0.75"},
    {"namd", 8, 35, 1 / 0.25, NULL, NULL},
    {"openfoam", 4, 12.5, NAN, NULL, NULL},
    {"petsc", 4, 20, NAN, "Linear solve|Main Stage|MatMult", "15|5|"},
    {"quantum-espresso", 8, 62.5, NAN, "c_bands|electrons|init_run", "36|14|10"},
    {"sparta", 4, 20, 5, "Move|Other", "15|5"},
    {"teuchos", 4, 10, NAN, ".application|App: total|App: solve (level=1)", "10||"},
    {"teuchos-stacked", 4, 50.5, NAN, "Apply|App|App: solve", "30|10|10"},
    {"vasp", 8, 40, NAN, "EDDAV|.application|POTLOK", "30|9|1"},
    {"wrf", 8, 6, 3, NULL, NULL},
};

static void test_samples(void)
{
    g_assert_cmpuint(pm_log_descriptions()->len, ==, G_N_ELEMENTS(samples));
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(PmLogDescription) checked =
            pm_log_description_check(pm_log_builtin_texts[i], "built in", &error);
        g_assert_no_error(error);
        g_assert_nonnull(checked->sample);
        write_file("out", sample_of(samples[i].name));
        g_autoptr(Run) info = run_ok("perfmine info out");
        g_assert_cmpstr(cell(info, 0, "format"), ==, samples[i].name);
        expect_numbers(info, "cores", samples[i].cores);
        expect_numbers(info, "time", samples[i].time);
        expect_numbers(info, "rate", samples[i].rate);
        if (!samples[i].events)
            continue;
        expect_column("event", samples[i].events, "perfmine profile out --top 3");
        expect_column("exclusive", samples[i].exclusive, "perfmine profile out --top 3");
    }
}

/* Each replaces a part of a sample, and gives one key or column another value. */
static const struct {
    const char *name, *old, *replacement, *key, *value;
} variants[] = {
    {"lammps", "Total wall time: 0:00:11", "", "status", "unfinished"},
    {"lammps", "Total wall time: 0:00:11", "ERROR on proc 3: Lost atoms", "status", "failed"},
    {"gromacs", "Using 4 MPI processes", "Using 4 MPI threads", "ranks", "4"},
    {"gromacs", "There are:", "On host a 2 GPUs selected for this run.\nThere are:", "gpus", "2"},
    {"gromacs", "On 3 MPI",
     "step 2000: resetting all time and cycle counters\nStatistics over 5001 steps\nOn 3 MPI", "steps",
     "3000"},
    {"gromacs", "(ns/day)    (hour/ns)\nPerformance:",
     "(Mnbf/s) (GFlops) (ns/day) (hour/ns)\nPerformance: 500.1 30.2", "ns/day", "8.64"},
    {"quantum-espresso", "1m 2.50s WALL", "1d 2h 3m WALL", "time", "93780"},
    {"quantum-espresso", "JOB DONE", "Maximum CPU time exceeded\nJOB DONE", "status", "failed"},
    {"quantum-espresso", "JOB DONE", "convergence NOT achieved after   2 iterations: stopping\nJOB DONE",
     "unconverged_after", "2"},
    {"vasp", "running    4 mpi-ranks, with    2 threads/rank", "running on   16 nodes", "cores", "16"},
    {"vasp", "running    4 mpi-ranks, with    2 threads/rank", "running 6 mpi-ranks, on 2 nodes", "cores",
     "6"},
    {"vasp", "Elapsed time", "Other time", "status", "unfinished"},
    {"openfoam", "ClockTime = 13 s", "ClockTime = 40 s", "time", "40"},
    {"openfoam", "End\nFinalising parallel run", "", "status", "unfinished"},
    {"petsc", "./solver on a  named node1 with 4 processes,",
     "Unknown Name on a arch-gpu named n with 1 process and CUDA architecture 80,", "cores", "1"},
    {"amrex", "AMReX (22.01) init", "CUDA initialized with 4 devices.\nAMReX (22.01) init", "gpus", "4"},
    /* The mean step takes 0.0432 s, and 0.05184 s a step make 3.333 ns a day. */
    {"namd", "0.2 days/ns 300 MB memory\nInfo: Benchmark time: 8 CPUs 0.05184 s/step 0.3 days/ns",
     "5 ns/day 300 MB memory\nInfo: Benchmark time: 8 CPUs 0.05184 s/step 3.33333333333333 ns/day", "rate",
     "4"},
    {"wrf", "wrf: SUCCESS COMPLETE WRF", "", "status", "unfinished"},
    {"cesm", "2       1      (1     )", "2 (1 )", "cores", "10"},
    {"castep", "Calculation parallelised over 4 processes.", "Calculation not parallelised.", "cores", "2"},
    {"hpl", "PASSED", "FAILED", "status", "failed"},
    {"hpcg", "HPCG-Benchmark\n", "n100-4p-2t\n", "cores", "8"},
    {"hpcg", "is VALID", "is INVALID", "status", "failed"},
};

static void test_variants(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        write_edited("out", sample_of(variants[i].name), variants[i].old, variants[i].replacement);
        if (pm_word_index(variants[i].key, "time|rate") >= 0)
            expect_column(variants[i].key, variants[i].value, "perfmine info out");
        else
            expect_column("value", variants[i].value,
                          "perfmine info out --show metadata | grep -e ^trial, -e ',%s,'", variants[i].key);
    }
}

static void test_old_lammps(void)
{
    const char *text =
        "LAMMPS (1 Feb 2014)\nMemory usage per processor = 4 Mbytes\n"
        "Loop time of 4 on 12 procs (2 MPI x 6 OpenMP) for 100 steps with 500 atoms\n\n"
        "Pair  time (%) = 3 (75)\nComm  time (%) = 0.75 (18.75)\nOther time (%) = 0.25 (6.25)\n";
    write_file("out", text);
    expect_column("ranks", "2", "perfmine info out --where status=finished --where cores=12");
    expect_column("exclusive", "3|0.75|0.25", "perfmine profile out");
    shell("echo 'Memory usage per processor = 4 Mbytes' >> out; perfmine info out --where status=unfinished");
}

static void test_hpcg_yaml(void)
{
    write_file("out",
               "HPCG-Benchmark version: 3.0\nMachine Summary: \n  Distributed Processes: 2\n"
               "  Threads per processes: 3\nBenchmark Time Summary: \n  DDOT: 1\n  MG: 9\n  Total: 10\n"
               "Floating Point Operations Summary: \n  MG: 7e+09\n  Total: 9e+09\n"
               "  HPCG result is VALID with a GFLOP/s rating of: 0.9\n");
    expect_column("rate", "0.9", "perfmine info out --where cores=6");
    expect_column("exclusive", "9|1", "perfmine profile out");
}

static void test_teuchos_forms(void)
{
    write_file(
        "yaml",
        "# Teuchos::TimeMonitor report\n---\nNumber of processes: 3\nTotal times: \n  \"App: solve\": \n"
        "    MinOverProcs: 1\n    MeanOverProcs: 2\n    MaxOverProcs: 4\nCall counts:\n"
        "  \"App: solve\": \n    MeanOverProcs: 7\n");
    expect_column("time", "4", "perfmine info yaml --where cores=3");
    expect_column("calls", "7", "perfmine profile yaml --events 'App: solve'");

    expect_column("percent", "100|50", "perfmine profile yaml");

    /* A library's table over fewer ranks is no second run. */
    g_autofree char *both =
        g_strconcat("TimeMonitor results over 1 processor\nTimer Name Global time (num calls)\n"
                    "Coarse solve 0.5 (3)\n=========\n",
                    sample_of("teuchos"), NULL);
    write_file("both", both);
    expect_column("cores", "4", "perfmine info both");
}

static void append_record(GString *bytes, const char *name, uint64_t calls, double seconds, uint32_t type)
{
    uint32_t lengths[] = {(uint32_t)strlen(name) + 32, (uint32_t)strlen(name)};
    g_string_append(g_string_append_len(bytes, (char *)lengths, 8), name);
    g_string_append_len(bytes, (char *)&calls, 8);
    g_string_append_len(bytes, (char *)(double[]){seconds, 0}, 16);
    g_string_append_len(bytes, (char *)&type, 4);
}

static void test_kokkos_forms(void)
{
    g_autoptr(GString) bytes = g_string_new_len((char *)&(double){10}, 8);
    append_record(bytes, "axpy", 30, 7, 0);
    append_record(bytes, "solve", 1, 9, 3);
    write_bytes("np4/host-12.dat", bytes->str, bytes->len);
    write_file("json",
               "{\n\"kokkos-kernel-data\" : {\n\"total-app-time\" : 10.0,\n\"region-perf-info\" : [\n{\n"
               "\"kernel-name\" : \"solve\",\n\"call-count\" : 1,\n\"total-time\" : 9.0,\n}\n],\n"
               "\"kernel-perf-info\" : [\n{\n\"kernel-name\" : \"axpy\",\n\"call-count\" : 30,\n"
               "\"total-time\" : 7.0,\n}\n]\n}\n}\n");
    for (const char *const *input = (const char *const[]){"np4", "json", NULL}; *input; input++) {
        expect_column("inclusive", "7|3|9", "perfmine profile %s", *input);
        expect_column("calls", "30||1", "perfmine profile %s", *input);
    }
    expect_column("cores", "4", "perfmine info np4");
    write_bytes("cut.dat", bytes->str, bytes->len - 3);
    expect_remark("is it cut off?", "perfmine profile cut.dat");
}

TEST_SUITE(log_applications)
{
    g_test_add_func("/log-applications/samples", test_samples);
    g_test_add_func("/log-applications/variants", test_variants);
    g_test_add_func("/log-applications/old-lammps", test_old_lammps);
    g_test_add_func("/log-applications/hpcg-yaml", test_hpcg_yaml);
    g_test_add_func("/log-applications/teuchos-forms", test_teuchos_forms);
    g_test_add_func("/log-applications/kokkos-forms", test_kokkos_forms);
    return g_test_run();
}
