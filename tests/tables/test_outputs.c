/* The outputs of programs that have no description. All are synthetic: a run takes 48 s on 1 core and 15 s on
 * 4, or 80 s and 25 s, which is a speedup of 3.2. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/speedups.h"

#define ONE_CURVE "1:1 4:3.2"

/* In the template, @ is the count, $ the time and ^ the id of a job. */
static char *filled(const char *template, int run)
{
    static const char *const values[][3] = {{"1", "48.0", "48211"}, {"4", "15.0", "48377"}};
    GString *text = g_string_new(NULL);
    for (const char *at = template, *marks = "@$^"; *at; at++) {
        if (strchr(marks, *at))
            g_string_append(text, values[run][strchr(marks, *at) - marks]);
        else
            g_string_append_c(text, *at);
    }
    return g_string_free(text, false);
}

static void write_runs(const char *path, const char *content)
{
    for (int run = 0; run < 2; run++) {
        g_autofree char *own_path = filled(path, run), *own_content = filled(content, run);
        write_file(own_path, own_content);
    }
}

static void test_ways_to_state_a_run(void)
{
    const char *const outputs[] = {
        "Processes = @\nTotal time : $ seconds\n",
        "Num processors: 1\nNum threads: @\nElapsed time = $ (s)\n",
        "Time taken: $\nNumber of threads = @\n",
        "Time with @ threads: $ ms\n",
        "Time for @ procs = $\n",
        "@ threads: $ s\n",
        "Threads:\xc2\xa0@\rTime:\xc2\xa0$ s\r",
        "It ran on @ cores in $ seconds\n",
        "threads: @\nRun 1: $ s\nRun 2: $ s\n",
        "Computed pi with @ processes in $ seconds\n",
        "np=@ N=1000 time=$ err=1e-@\n",
        "+ mpirun -np @ ./a.out -n 500\nstep 1 time 0.1\nstep 2 time 0.2\nSimulation took $ s.\n",
        "2024-05-01 10:00:00,123 INFO Using @ workers\n2024-05-01 10:02:00,001 INFO Finished in $s\n",
        "===== @ cores =====\nSerial time: 79.0 s\nParallel time: $ s\nSpeedup: @.1\n",
        "Size = 102x102\nTime in seconds = $\nTotal processes = @\nVerification = SUCCESSFUL\n",
        "Nodes: @\nSetup time: 0.@ s\nUsing @ nodes\nTotal time: $ s\n",
        "\033[1m[INFO]\033[0m nthreads = @\r\n10%\r100%\r\n[INFO] Elapsed (ms): $\r\n",
        "Max threads: @\nelapsed = $ +/- 0.2 s\n",
        "Processors available: 64\nUsing @ thread(s)\nTime per step: $ ms\n",
        "Prozesse: @\nLaufzeit: $ s\n",
        "Simulated time: 100.0 s\nTime limit: 600 s\nGPUs: @\nTime to solution ...... $ sec\n",
        "Hello from rank 0 of @\nRank 0: time = 1.5 s, local size = 7\nRank 1: time = $ s, local size = 7\n",
        "Tasks: @\nSolver time: $ s\nCores per node: 32\nJob Wall-clock time: 00:01:3@\n",
        "OMP_NUM_THREADS=@\n\nreal\t0m$s\nuser\t1m20.1s\nsys\t0m0.1s\n",
        "threads: @\n        $ real        80.00 user         0.00 sys\n",
        "threads: @\n./a.out  80.00s user 0.01s system 99% cpu $ total\n",
        ("\tCommand being timed: \"sim -n 9 -T@\"\n\tElapsed (wall clock) time (h:mm:ss or m:ss): "
         "0:$\n\tExit "
         "status: 0\n"),
        (" Performance counter stats for 'srun -n @ sim':\n\n  1.00 msec task-clock\n\n  $ seconds time "
         "elapsed\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *first = filled(outputs[i], 0), *second = filled(outputs[i], 1),
                        *both = g_strconcat(first, second, NULL);
        assert_speedups_of(ONE_CURVE, NULL, both);
        write_runs("jobs/slurm-^.out", outputs[i]);
        assert_speedups(ONE_CURVE, NULL, "jobs");
    }
}

static void test_counts_in_names(void)
{
    const char *const paths[] = {"heat_np@.out",      "ranks_@/out.txt", "heat_@.log",          "@/stdout",
                                 "n@_2024-05-0@.log", "T300_@nodes.o^",  "@threads/slurm-^.out"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *folder = g_strdup_printf("names-%c", (char)('a' + i)),
                        *path = g_build_filename(folder, paths[i], NULL);
        write_runs(path, "step residual\n1 0.5\n2 0.25\nElapsed time: $ s\n");
        assert_speedups(ONE_CURVE, NULL, folder);
    }
    assert_speedups(ONE_CURVE, NULL, "names-a/*");
    write_runs("bare/t@.txt", "$\n");
    assert_speedups(ONE_CURVE, NULL, "bare");
    write_runs("twice/np@.txt", "threads: @\ntime: $\n");
    assert_speedups(ONE_CURVE, NULL, "twice");
    write_runs("kinds/omp_p@.txt", "time: $\n");
    write_runs("kinds/mpi_p@.txt", "time: $\n");
    assert_speedups("mpi/1:1 mpi/4:3.2 omp/1:1 omp/4:3.2", NULL, "kinds");
}

/* Only the start of so long a file is searched for the signs of a program's output. */
static void test_first_of_many_runs_is_no_header(void)
{
    shell("for i in $(seq 3000); do printf '1 threads: 8.5 s\\n4 threads: 2.5 s\\n'; done >many.txt");
    expect_column("runs", "3000|3000", "perfmine speedup many.txt");
}

static void test_job_id_is_no_count(void)
{
    write_runs("ids/heat.^.log", "Elapsed time: $ s\n");
    write_runs("slurm/slurm-@.out", "Elapsed time: $ s\n");
    assert_refused(1, "neither the outputs nor their names tell the count", "perfmine speedup ids");
    assert_refused(1, "were read as Elapsed time = 48.0 s, jobid = 1", "perfmine speedup slurm");
    write_runs("asks/run@.log", "Elapsed time: $ s\n");
    assert_refused(1, "perfmine speedup asks --by run ", "perfmine speedup asks");
    assert_speedups(ONE_CURVE, NULL, "asks --by run");
}

static void test_untidy_folder(void)
{
    write_runs("untidy/job_np@.o^", "Total time: $ s\n");
    write_runs("untidy/job_np@.e^", "\nreal\t9m$s\n");
    write_file("untidy/job_np8.o48999", "starting\n");
    write_file("untidy/job_np8.e48999", "");
    write_file("untidy/job_np16.o49000", "Total time: 1.0 s\n");
    write_file("untidy/job_np16.e49000", "Segmentation fault\n");
    write_file("untidy/job.sh", "#!/bin/bash\necho time: 3 s\n");
    write_file("untidy/build.log", "make\nreal 0m3.1s\n");
    assert_speedups(ONE_CURVE, "left out as failed: job_np8.", "untidy");
    assert_speedups(ONE_CURVE, "job_np16.o49000 (status failed: Segmentation fault)", "untidy/*");
    /* (540 + 48) / (540 + 15). */
    assert_speedups("1:1 4:1.06", "left out", "untidy -m real");
    g_autoptr(Run) listed = run_ok("perfmine info untidy");
    g_assert_cmpuint(row_count(listed), ==, 4);
}

static void test_profiles_and_tables_come_first(void)
{
    g_autoptr(Run) alone = run_ok("perfmine speedup data/scaling");
    write_runs("beside/np@.out", "Total time: $ s\n");
    g_autoptr(Run) beside = run_ok("cp -rL data/scaling/p* beside && perfmine speedup beside");
    g_assert_cmpstr(beside->out, ==, alone->out);
    assert_speedups_of("1:1 4:2", NULL, "On 4 nodes\nTotal time: 9.5 s\n\nKerne;Dauer\n1;6\n4;3\n");
}

static void test_appended_runs(void)
{
    assert_speedups_of("size=1/1:1 size=1/4:3.2 size=2/1:1 size=2/4:2", NULL,
                       "size: 1\nThreads: 1\nTime: 79 s\nTime: 81 s\nThreads: 4\nTime: 25 s\n"
                       "size: 2\nThreads: 1\nTime: 600 s\nThreads: 4\nTime: 300 s\n");
    assert_speedups("2:1 8:3.2", "DUE TO TIME LIMIT",
                    "'" SOURCE_DIR "/tests/inputs/program-output/sample-appended'");
    assert_speedups_of(
        ONE_CURVE, "terminated by signal 9",
        "threads 1\n1user 1system 1:20.00elapsed 9%CPU\nthreads 2\nCommand terminated by signal 9\n"
        "1user 1system 0:01.00elapsed 9%CPU\nthreads 4\n1user 1system 0:25.00elapsed 9%CPU\n");
    write_file("fenced.txt", "# runs\n{\"gpus\": 1, \"time\": 8, \"unit\": \"ms\"}\n{\"gpus\": 4, \"time\": "
                             "2, \"unit\": \"ms\"}\n");
    g_autoptr(Run) fenced = run("perfmine info fenced.txt");
    g_assert_null(strstr(fenced->out, "program-output"));
    write_file("loop/job.out", "threads = 1\nthreads = 4\n");
    write_file("loop/job.err", "real 80.0\nreal 25.0\n");
    assert_speedups(ONE_CURVE, NULL, "loop");
}

static void test_time_stated_several_times(void)
{
    write_file("each/np1.out", "Elapsed: 80 s\n");
    write_file("each/np4.out", "Elapsed: 9 s\nElapsed: 25 s\nElapsed: 24 s\nElapsed: 23 s\n");
    assert_speedups(ONE_CURVE, NULL, "each");
    write_runs("clock/np@.out", "step 1\nelapsed = 1 s\nstep 2\nelapsed = 2 s\nstep 3\nelapsed = $ s\n");
    assert_speedups(ONE_CURVE, NULL, "clock");
    write_runs("apart/np@.out", "Time: $ s\nTime: 2 s\n");
    assert_refused(1, "too far apart for repeats", "perfmine speedup apart");
}

static void test_perf_stat(void)
{
    const char *sample = SOURCE_DIR "/tests/inputs/program-output/sample-perf-stat";
    g_autoptr(Run) info = run_ok("perfmine info '%s'", sample),
                   cycles = run_ok("perfmine diff '%s' '%s' -m cycles", sample, sample);
    g_autoptr(Run) clock = run_ok("perfmine diff '%s' '%s' -m task-clock", sample, sample);
    assert_near(number(info, 0, "time"), 5.025, 1e-12);
    assert_near(number(info, 0, "cores"), 4, 0);
    assert_near(number(cycles, 0, "before"), 39293025980, 1e-9);
    assert_near(number(clock, 0, "before"), 19.73056, 1e-9);
    write_file("perf/t1.csv", "9.5,msec,task-clock,9,100.00,,\n8000,ns,duration_time,8000,100.00,,\n");
    write_file("perf/t4.csv",
               "{\"counter-value\" : \"2500.000000\", \"unit\" : \"ns\", \"event\" : \"duration_time\"}\n");
    assert_speedups(ONE_CURVE, NULL, "perf");
}

static void test_extract(void)
{
    write_runs("odd/w@w.log", "Total time: 7.@ s\nDONE<$>\n");
    assert_speedups(ONE_CURVE, NULL, "odd --extract 'time=DONE<(.*)>' --extract 'cores=w(\\d+)w'");
    write_runs("unknown/np@.log", "pi = 3.14\nczas obliczen: $\n");
    assert_refused(1, "if the time is that of 'czas obliczen = 48.0'", "perfmine speedup unknown");
    assert_speedups(ONE_CURVE, NULL, "unknown --extract 'time=czas\\W+obliczen\\D+(\\d[\\d.,eE+-]*\\d)'");
    assert_refused(1, "matches no line", "perfmine speedup odd --extract 'time=absent'");
    assert_refused(2, "is not KEY=REGEX", "perfmine speedup odd --extract time");
    assert_refused(2, "--extract 'time=('", "perfmine speedup odd --extract 'time=('");
}

static void test_report_at_the_end_of_a_long_log(void)
{
    g_autoptr(Run) result =
        run_ok("{ seq -f 'step %%g residual 0.5 time 0.1' 50000; head -c 3000000 /dev/zero | tr '\\0' .; "
               "echo; echo 'Total time: 8.5 s'; } | gzip >np2.gz; perfmine info np2.gz");
    assert_near(number(result, 0, "time"), 8.5, 0);
}

TEST_SUITE(outputs)
{
    g_test_add_func("/outputs/first-of-many-runs-is-no-header", test_first_of_many_runs_is_no_header);
    g_test_add_func("/outputs/ways-to-state-a-run", test_ways_to_state_a_run);
    g_test_add_func("/outputs/counts-in-names", test_counts_in_names);
    g_test_add_func("/outputs/job-id-is-no-count", test_job_id_is_no_count);
    g_test_add_func("/outputs/untidy-folder", test_untidy_folder);
    g_test_add_func("/outputs/profiles-and-tables-come-first", test_profiles_and_tables_come_first);
    g_test_add_func("/outputs/appended-runs", test_appended_runs);
    g_test_add_func("/outputs/time-stated-several-times", test_time_stated_several_times);
    g_test_add_func("/outputs/perf-stat", test_perf_stat);
    g_test_add_func("/outputs/extract", test_extract);
    g_test_add_func("/outputs/report-at-the-end-of-a-long-log", test_report_at_the_end_of_a_long_log);
    return g_test_run();
}
