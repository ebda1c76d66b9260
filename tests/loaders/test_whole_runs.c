/* Which files are of one run, and how large a run is that has lost some. The inputs are synthetic, and the
 * expected numbers are worked out by hand. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

typedef struct {
    int first, last, thread;
    const char *host;
    int start, seconds; /* the start is in seconds after an arbitrary date */
} Files;

/* As old versions of TAU write them, without an ending timestamp. */
static void write_files(const char *folder, const char *metric, Files files)
{
    for (int rank = files.first; rank <= files.last; rank++) {
        g_autofree char *path = g_strdup_printf("%s/profile.%d.0.%d", folder, rank, files.thread);
        g_autofree char *attributes = g_strdup_printf(
            ATTRIBUTE("Starting Timestamp", "%d000000") ATTRIBUTE("Hostname", "%s") ATTRIBUTE("pid", "%d"),
            1700000000 + files.start, files.host, files.start + rank);
        g_autofree char *row = g_strdup_printf("\"work\" 1 0 %dE6 %dE6 0\n", files.seconds, files.seconds);
        write_profile(path, metric, attributes, row);
    }
}

static void test_ranks_of_an_earlier_run(void)
{
    write_files("run", "TIME", (Files){0, 7, 0, "a", 0, 10});
    write_files("run", "TIME", (Files){0, 3, 0, "a", 60, 20});
    expect_column("cores", "4", "perfmine info run");
    expect_column("exclusive", "20", "perfmine profile run --ranks 1-7");
    expect_column("exclusive", "20", "tar czf run.tgz run && perfmine profile run.tgz");
    expect_column("cores", "4", "perfmine import run.db run >&2 && perfmine info run.db");
    expect_remark("left out ranks [4-7]", "perfmine info run -q");
    expect_column("exclusive", "15", "perfmine profile run --one-run");
}

static void test_threads_of_an_earlier_run(void)
{
    for (int thread = 0; thread < 4; thread++)
        write_files("threads", "TIME", (Files){0, 1, thread, "a", 0, 10});
    for (int thread = 0; thread < 2; thread++)
        write_files("threads", "TIME", (Files){0, 1, thread, "a", 60, 20});
    expect_column("cores", "4", "perfmine info threads");
    expect_column("exclusive", "20", "perfmine profile threads");
}

static void test_time_decides_for_counters(void)
{
    for (int i = 0; i < 2; i++) {
        const char *folder = i ? "multi/MULTI__TIME" : "multi/MULTI__PAPI_X", *metric = i ? "TIME" : "PAPI_X";
        write_files(folder, metric, (Files){0, 3, 0, "a", 0, 10});
        write_files(folder, metric, (Files){0, 1, 0, "a", 60, 20});
    }
    expect_column("exclusive", "20000000", "perfmine profile multi -m PAPI_X");
}

static void test_clocks_of_other_hosts(void)
{
    write_files("hosts", "TIME", (Files){0, 1, 0, "a", 100, 20});
    write_files("hosts", "TIME", (Files){2, 3, 0, "b", 90, 20});
    expect_column("cores", "4", "perfmine info hosts");
    /* As long as this run and just before it: another run, or a clock that is a minute behind. */
    write_files("hosts", "TIME", (Files){2, 3, 0, "b", 40, 20});
    assert_refused(1, "perfmine info hosts --ranks 0-1 ", "perfmine info hosts");
    assert_refused(1, "perfmine info hosts --one-run ", "perfmine info hosts");
    expect_column("cores", "2", "perfmine info hosts --ranks 0-1");
    write_files("hosts", "TIME", (Files){2, 3, 0, "b", 40, 10});
    expect_column("cores", "2", "perfmine info hosts");
    /* Leftovers cannot lie between the ranks of the later run. */
    write_files("hosts", "TIME", (Files){2, 3, 0, "b", 40, 20});
    write_files("hosts", "TIME", (Files){4, 5, 0, "c", 100, 20});
    expect_column("cores", "6", "perfmine info hosts");
}

static void test_first_rank_is_the_old_one(void)
{
    write_files("killed", "TIME", (Files){0, 1, 0, "a", 0, 10});
    write_files("killed", "TIME", (Files){2, 3, 0, "a", 60, 20});
    assert_refused(1, "perfmine profile killed --ranks 2-3 ", "perfmine profile killed");
    expect_column("exclusive", "20", "perfmine profile killed --ranks 2-3");
}

static void write_callgrind(const char *folder, int pid, const char *command, int cost)
{
    g_autofree char *path = g_strdup_printf("%s/callgrind.out.%d", folder, pid);
    g_autofree char *text = g_strdup_printf(
        "# callgrind format\nversion: 1\npid: %d\ncmd:  %s\nevents: Ir\nfn=main\n1 %d\ntotals: %d\n", pid,
        command, cost, cost);
    write_file(path, text);
}

static void test_different_commands(void)
{
    write_callgrind("sizes", 71, "./app 1000", 1);
    write_callgrind("sizes", 72, "./app 2000", 2);
    write_callgrind("sizes", 73, "./app 2000", 4);
    write_callgrind("sizes", 74, "./other", 9);
    expect_column("ranks", "1|2|1", "perfmine info sizes");
    expect_column("exclusive", "1|3|9", "perfmine profile sizes/*");
    expect_column("exclusive", "4", "perfmine profile sizes --one-run");
    write_callgrind("own", 0, "./app --id=0", 1);
    write_callgrind("own", 1, "./app --id=1", 2);
    expect_column("ranks", "2", "perfmine info own");
}

static void test_perf_commands(void)
{
#define PERF(output, size) \
    "# cmdline : /usr/bin/perf record -o " output " ./app " size "\n#\n" \
    "app 90/90 [001] 1.5:    1000000 cpu-clock:u: \n\t            1000 main+0x3 (/app)\n\n"
    write_file("perf/perf.0.txt", PERF("a.data", "10"));
    write_file("perf/perf.1.txt", PERF("b.data", "10"));
    expect_column("ranks", "2", "perfmine info perf");
    write_file("perf/perf.1.txt", PERF("b.data", "20"));
    expect_column("ranks", "1|1", "perfmine info perf");
}

static void test_lost_ranks_still_count(void)
{
    write_even_trial("gap/p2", "", 2, 4);
    write_even_trial("gap/p8", "", 8, 1);
    shell("rm gap/p8/profile.[3-6].0.0 && perfmine import gap.db gap");
    expect_column("efficiency", "1|1", "perfmine efficiency gap");
    expect_column("cores", "2|8", "perfmine efficiency gap.db");
    expect_column("cores", "2|8", "perfmine efficiency gap --by ranks");
    expect_column("threads", "4", "perfmine info gap.db --where cores=8");
    expect_column("exclusive", "1", "perfmine profile gap/p8");
    expect_column("cores", "5", "perfmine info gap/p8 --ranks 0-4");
    expect_column("cores", "4", "perfmine info gap/p8 --all-threads");
    expect_column("cores", "8", "rm gap/p8/profile.[01].0.0 && perfmine info gap/p8");
    expect_column("cores", "1", "perfmine info gap/p8/profile.7.0.0");
}

static void test_numbers_that_are_no_ranks(void)
{
    write_rank("pids", 4711, "", 1);
    write_rank("pids", 4715, "", 1);
    expect_column("cores", "2", "perfmine info pids");
    write_file("ones.csv", "rank,event,exclusive\n1,a,1\n2,a,1\n");
    expect_column("cores", "2", "perfmine info ones.csv");
    write_file("tens.csv", "rank,event,exclusive\n0,a,1\n10,a,1\n20,a,1\n");
    expect_column("cores", "3", "perfmine info tens.csv");
}

static void test_recorded_size(void)
{
    write_even_trial("tail", ATTRIBUTE("mpi.world.size", "8"), 3, 1);
    expect_column("cores", "8", "perfmine info tail");
    expect_remark("ranks [3-7] are missing", "perfmine import tail.db tail -q && perfmine info tail.db");
    expect_column("ranks", "8", "perfmine info tail.db");
    shell("mkdir e3sm && cp '" SOURCE_DIR "/tests/inputs/gptl/sample' e3sm/model_timing.000");
    write_file("e3sm/model_timing_stats", "\n***** GLOBAL STATISTICS (   128 MPI TASKS) *****\n\n");
    expect_column("ranks", "128", "perfmine info e3sm");
}

TEST_SUITE(whole_runs)
{
    g_test_add_func("/runs/ranks-of-an-earlier-run", test_ranks_of_an_earlier_run);
    g_test_add_func("/runs/threads-of-an-earlier-run", test_threads_of_an_earlier_run);
    g_test_add_func("/runs/time-decides-for-counters", test_time_decides_for_counters);
    g_test_add_func("/runs/clocks-of-other-hosts", test_clocks_of_other_hosts);
    g_test_add_func("/runs/first-rank-is-the-old-one", test_first_rank_is_the_old_one);
    g_test_add_func("/runs/different-commands", test_different_commands);
    g_test_add_func("/runs/perf-commands", test_perf_commands);
    g_test_add_func("/runs/lost-ranks-still-count", test_lost_ranks_still_count);
    g_test_add_func("/runs/numbers-that-are-no-ranks", test_numbers_that_are_no_ranks);
    g_test_add_func("/runs/recorded-size", test_recorded_size);
    return g_test_run();
}
