/* Host threads, idle helpers and GPU streams, from files and from a store. The profiles are synthetic, and
 * the expected numbers are worked out by hand. */
#include "tests/support/expect.h"
#include "tests/support/sql.h"
#include "tests/support/synthetic.h"

#define ROW(name, seconds) "\"" name "\" 1 0 " #seconds "E6 " #seconds "E6 0\n"
#define STREAM ATTRIBUTE("CUDA Stream", "7")

static void write_thread(const char *folder, int rank, int thread, const char *attributes, const char *rows)
{
    g_autofree char *path = g_strdup_printf("%s/profile.%d.0.%d", folder, rank, thread);
    write_profile(path, "TIME", attributes, rows);
}

/* A perfect study of 8 s, whose ranks have two helpers each once there are several. */
static void write_study(void)
{
    write_thread("study/p1", 0, 0, "", ROW("solve", 8));
    for (int rank = 0; rank < 4; rank++) {
        write_thread("study/p4", rank, 0, "", ROW("solve", 2));
        write_thread("study/p4", rank, 1, "", ROW("[PTHREAD] progress_engine", 3));
        write_thread("study/p4", rank, 2, "", ROW("[PTHREAD] __UNKNOWN__", 2) ROW("read()", 1));
    }
}

/* The host takes 10 s, and its three streams 1, 2 and 6 s. */
static void write_gpu_run(void)
{
    write_thread("gpu", 0, 0, "", ROW("drive", 10));
    write_thread("gpu", 0, 1, STREAM, ROW("kernel", 1));
    write_thread("gpu", 0, 2, STREAM, ROW("kernel", 2));
    write_thread("gpu", 0, 3, STREAM, ROW("kernel", 6));
}

static void check_study(const char *study, const char *p4)
{
    expect_column("efficiency", "1|1", "perfmine efficiency %s", study);
    expect_column("cores", "1|4", "perfmine info %s", study);
    expect_column("threads", "1|12", "perfmine info %s", study);
    expect_column("time", "2", "perfmine info %s --where cores=4", study);
    expect_column("time", "3", "perfmine info %s --where cores=12 --all-threads", study);
    expect_column("exclusive", "2", "perfmine profile %s", p4);
    expect_column("calls", "1", "perfmine profile %s --ranks 1-2", p4);
    expect_column("exclusive", "0.6666666667", "perfmine profile %s --all-threads --events solve", p4);
    expect_column("time", "8|2", "perfmine breakdown %s --top 1 | grep -v other", study);
    expect_column("rank", "0|1|2|3", "perfmine matrix %s", p4);
    expect_column("exclusive", "3", "perfmine profile %s --threads 1", p4);
    expect_remark("left out 8 idle threads", "perfmine info %s", p4);
    expect_remark("", "perfmine info %s --all-threads", p4);
    assert_refused(1, "has no GPU streams", "perfmine profile %s --side device", p4);
}

static void check_gpu_run(const char *run)
{
    expect_column("exclusive", "10", "perfmine profile %s", run);
    expect_column("calls", "1", "perfmine profile %s", run);
    expect_remark("without 3 GPU streams", "perfmine profile %s", run);
    expect_column("exclusive", "9", "perfmine profile %s --side device", run);
    expect_column("time", "9", "perfmine info %s --side device --where cores=1", run);
    expect_column("exclusive", "2.5|2.25", "perfmine profile %s --all-threads", run);
    expect_column("threads", "4", "perfmine info %s", run);
}

static void test_helpers_are_no_cores(void)
{
    write_study();
    check_study("study", "study/p4");
    expect_remark("", "perfmine cluster study/p4 -k 1 --grid 2x2 -q");
}

static void test_sides_are_apart(void)
{
    write_gpu_run();
    check_gpu_run("gpu");
    write_thread("only", 0, 0, "", "");
    write_thread("only", 0, 1, STREAM, ROW("kernel", 1));
    expect_column("exclusive", "1", "perfmine profile only");
}

static void test_every_command_takes_a_side(void)
{
    write_thread("tree", 0, 0, "", ROW("main", 4) ROW("main => step", 0));
    write_thread("tree", 0, 1, STREAM, ROW("queue", 1) ROW("queue => kernel", 0));
    expect_column("event", "main|step", "perfmine tree tree");
    expect_column("event", "queue|kernel", "perfmine tree tree --side device");
    expect_column("threads", "2", "perfmine counters data/memory-io --counter 'Bytes Written'");
    expect_column("threads", "6", "perfmine counters data/memory-io --counter 'Bytes Written' --all-threads");
    shell("perfmine overhead data/memory-io --all-threads");
    g_autoptr(Run) findings = run_ok("perfmine diagnose data/memory-io --all-threads");
    assert_contains(cell(findings, 0, "command"), " --all-threads");
    write_study();
    shell("perfmine report study --all-threads -o all.html && grep -q 'progress_engine' all.html");
    shell("perfmine report study -o host.html && ! grep -q 'progress_engine' host.html");
}

static void test_which_threads_work(void)
{
    static const struct {
        const char *main, *further, *cores;
    } cases[] = {
        {ROW("solve", 4), "", "1"},
        {ROW("solve", 4), ROW(".TAU application", 4), "1"},
        {ROW("solve", 4), ROW("[PTHREAD] ucs_async_thread_func", 3) ROW("anything", 1), "1"},
        {ROW("solve", 4), ROW("epoll_wait", 3) ROW("opal_libevent2022_event_base_loop", 1), "1"},
        {ROW("solve", 4), ROW("[PTHREAD] __UNKNOWN__", 3.999) ROW("solve", 0.001), "2"},
        {ROW("solve", 4), ROW("[PTHREAD] worker", 4), "2"},
        {ROW("solve", 4), ROW("[PTHREAD] gomp_thread_start", 4), "2"},
        {ROW("solve", 4), ROW("MPI_Recv()", 4), "2"},
        {ROW("solve", 4), ROW(".TAU application", 4) ROW("[SAMPLE] solve", 4), "2"},
        /* Where no routine is timed, a nameless thread may be working, unless MPI was told of no threads. */
        {ROW(".TAU application", 3) ROW("MPI_Init_thread()", 1), ROW("[PTHREAD] __UNKNOWN__", 4), "2"},
        {ROW(".TAU application", 3) ROW("MPI_Init()", 1), ROW("[PTHREAD] __UNKNOWN__", 4), "1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_thread("two", 0, 0, "", cases[i].main);
        write_thread("two", 0, 1, "", cases[i].further);
        g_test_message("%s", cases[i].further);
        expect_column("cores", cases[i].cores, "perfmine info two");
        expect_column("cores", cases[i].cores,
                      "rm -f two.db; perfmine import two.db two >&2 && perfmine info two.db");
    }
}

static void test_damaged_helper_is_no_core(void)
{
    write_study();
    shell("cp -r study/p4 torn && : >torn/profile.1.0.0 && : >torn/profile.2.0.1");
    expect_column("cores", "4", "perfmine info torn --skip-damaged");
    expect_column("exclusive", "2", "perfmine profile torn --skip-damaged");
    expect_column("cores", "4", "perfmine import torn.db torn --skip-damaged >&2 && perfmine info torn.db");
}

static void test_metric_does_not_decide(void)
{
    write_file("sparse.csv", "rank,thread,event,metric,exclusive\n0,0,solve,time,4\n0,0,solve,misses,6\n"
                             "0,1,solve,time,4\n0,2,solve,misses,3\n0,3,poll,time,4\n");
    expect_column("exclusive", "3", "perfmine profile sparse.csv -m misses");
    expect_column("cores", "3", "perfmine info sparse.csv");
}

static void test_store_gives_the_same(void)
{
    write_study();
    write_gpu_run();
    shell("perfmine import new.db study && perfmine import new.db gpu --experiment g");
    check_study("new.db:/study", "new.db://p4");
    check_gpu_run("new.db://gpu");
    expect_sql("gpu|1.0|4|10.0|0|3\np1|1.0|1|8.0|0|0\np4|4.0|12|2.0|8|0\n", "new.db",
               "SELECT trial, cores, threads, time, helpers, streams FROM trials ORDER BY trial");
    expect_sql("2.0|4\n", "new.db",
               "SELECT exclusive, present FROM events WHERE trial = 'p4' AND event = 'solve'");
}

/* store-v1-threads.db is what perfmine 0.1.0 made of write_study() and write_gpu_run(). */
static void test_store_of_format_1(void)
{
    write_study();
    shell("cp '" SOURCE_DIR "/tests/inputs/store-v1-threads.db' old.db && chmod a-w old.db");
    check_study("old.db:/study", "old.db://p4");
    check_gpu_run("old.db://gpu");
    shell("cmp old.db '" SOURCE_DIR "/tests/inputs/store-v1-threads.db' && perfmine import copy.db old.db");
    check_study("copy.db:/study", "copy.db://p4");
    shell("chmod u+w old.db");
    expect_column("status", "skipped|skipped", "perfmine import old.db study");
    expect_sql("2\n", "old.db", "PRAGMA user_version");
    check_study("old.db:/study", "old.db://p4");
    check_gpu_run("old.db://gpu");
}

static void test_exports_keep_the_kinds(void)
{
    write_study();
    write_gpu_run();
    shell(
        "perfmine export gpu -o gpu.csv && perfmine export gpu -o gpu.ppk && perfmine export study -o back/");
    check_gpu_run("gpu.csv");
    check_gpu_run("gpu.ppk");
    check_study("back", "back/p4");
}

/* The run takes 10 s. The threads work for 6, 4, 5 and 3 s, and the masters are outside MPI for 9 and 7 s. */
static void test_pop_of_a_hybrid_run(void)
{
    write_thread("mixed", 0, 0, "", ROW("solve", 6) ROW("pthread_barrier_wait", 3) ROW("MPI_Wait()", 1));
    write_thread("mixed", 0, 1, "", ROW("solve", 4) ROW(".TAU application", 6));
    write_thread("mixed", 0, 2, "", ROW("[PTHREAD] progress_engine", 10));
    write_thread("mixed", 1, 0, "", ROW("solve", 5) ROW("pthread_barrier_wait", 2) ROW("MPI_Wait()", 3));
    write_thread("mixed", 1, 1, "", ROW("solve", 3) ROW("pthread_barrier_wait", 7));
    write_thread("mixed", 1, 2, STREAM, ROW("kernel", 9));
    g_autoptr(Run) pop = run_ok("perfmine efficiency mixed --show pop");
    expect_numbers(pop, "cores", 4);
    expect_numbers(pop, "load_balance", 0.75);
    expect_numbers(pop, "communication_efficiency", 0.6);
    expect_numbers(pop, "parallel_efficiency", 0.45);
    expect_numbers(pop, "mpi_efficiency", 0.8);
    expect_numbers(pop, "thread_efficiency", 0.5625);
    expect_numbers(pop, "mpi_load_balance", 8.0 / 9);
    expect_numbers(pop, "mpi_communication_efficiency", 0.9);
    expect_column("parallel_efficiency", "0.8", "perfmine efficiency mixed --show pop --threads 0");
    expect_column("parallel_efficiency", "0.36", "perfmine efficiency mixed --show pop --all-threads");
}

/* The main thread works for 10 s. The workers work for 4 s, and sit in their root while it sets up. */
static void test_idle_workers_wait(void)
{
    write_thread("omp", 0, 0, "", ROW("loop", 4) ROW("set_up", 6) ROW("MPI_Init()", 0.001));
    for (int thread = 1; thread < 4; thread++)
        write_thread("omp", 0, thread, "", ROW("loop", 4) ROW(".TAU application", 6));
    expect_column("work", "10|4", "perfmine imbalance omp --show roles");
    expect_column("waiting", "0|6", "perfmine imbalance omp --show roles");
    expect_column("kind", "wait", "perfmine imbalance omp --events '.TAU application'");
    g_autoptr(Run) causes = run_ok("perfmine imbalance omp --show causes");
    g_assert_cmpstr(cell(causes, 0, "cause"), ==, "set_up");
    expect_numbers(causes, "seconds", 6);
}

TEST_SUITE(thread_kinds)
{
    g_test_add_func("/threads/helpers-are-no-cores", test_helpers_are_no_cores);
    g_test_add_func("/threads/sides-are-apart", test_sides_are_apart);
    g_test_add_func("/threads/every-command-takes-a-side", test_every_command_takes_a_side);
    g_test_add_func("/threads/which-threads-work", test_which_threads_work);
    g_test_add_func("/threads/damaged-helper-is-no-core", test_damaged_helper_is_no_core);
    g_test_add_func("/threads/metric-does-not-decide", test_metric_does_not_decide);
    g_test_add_func("/threads/store-gives-the-same", test_store_gives_the_same);
    g_test_add_func("/threads/store-of-format-1", test_store_of_format_1);
    g_test_add_func("/threads/exports-keep-the-kinds", test_exports_keep_the_kinds);
    g_test_add_func("/threads/pop-of-a-hybrid-run", test_pop_of_a_hybrid_run);
    g_test_add_func("/threads/idle-workers-wait", test_idle_workers_wait);
    return g_test_run();
}
