/* The SQLite files of Nsight Systems and rocprofv3. They are made from tests/inputs/FORMAT/source.sql, which
 * is synthetic, and the expected numbers are worked out by hand from its rows. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/report_checks.h"
#include "tests/support/sql.h"

static void make(const char *path, const char *format, const char *changes)
{
    g_autofree char *source = g_build_filename(format, "source.sql", NULL),
                    *statements =
                        g_strconcat("PRAGMA synchronous = OFF;", read_sample(source), changes, NULL);
    write_file(path, "");
    g_free(sql(path, statements));
}

/* The run lasts 30 s. `open` runs from 16 s to the end, and MPI_Send takes 6 of its 14. `step` has 10 + 1,
 * less 1 + 5 + 2 in its calls. The poll within the synchronisation is not taken off it. Thread 6 only sleeps.
 */
static void test_nsys(void)
{
    make("r.sqlite", "nsys", "");
    expect_column("event",
                  "open|MPI_Send|cudaDeviceSynchronize|MPI_Waitall|step|fwrite|.application|cudaLaunchKernel",
                  "perfmine profile r.sqlite");
    expect_column("exclusive", "8|6|5|4|3|2|1|1", "perfmine profile r.sqlite");
    expect_column("calls", "1|1|1|1|2|1|1|1", "perfmine profile r.sqlite");
    expect_column("threads", "3", "perfmine info r.sqlite");
    expect_column("event", "scale<float>(int, float *)|[CUDA graph 3]|[CUDA memcpy Device-to-Host]",
                  "perfmine profile r.sqlite --side device");
    expect_column("total", "4|2|1", "perfmine profile r.sqlite --side device");
    expect_column("total", "2|1", "perfmine profile r.sqlite --side device --between 4,7");
    expect_column("total", "4000", "perfmine counters r.sqlite --side device --counter 'Bytes of.*'");
    /* The GPU works from 2 s to 9 s. */
    expect_column("span", "7", "perfmine gpu r.sqlite");
    expect_remark("left out 1 NVTX range", "perfmine info r.sqlite");
    g_autoptr(Run) metadata = run_ok("perfmine info r.sqlite --show metadata --show-secrets");
    g_assert_null(strstr(metadata->out, "hunter2"));
    expect_store_keeps("r.sqlite", "--side device");
}

static void test_nsys_ranks(void)
{
    make("ids/r_4712.sqlite", "nsys", "");
    make("ids/r_4711.sqlite", "nsys", "UPDATE MPI_RANKS SET rank = 1; DELETE FROM MPI_START_WAIT_EVENTS");
    expect_column("MPI_Waitall", "4|0", "perfmine matrix ids");
    shell("mkdir words && cp ids/r_4712.sqlite words/app0.sqlite");
    make("words/app1.sqlite", "nsys",
         "DROP TABLE MPI_RANKS; INSERT INTO NVTX_EVENTS VALUES (0, NULL, 39, 'MPI Rank 1', 83886085, NULL)");
    expect_column("ranks", "2", "perfmine info words");
    make("repeats/report1.sqlite", "nsys", "");
    make("repeats/report2.sqlite", "nsys", "");
    expect_column("ranks", "1|1", "perfmine info repeats");
    make("later/r_0.sqlite", "nsys", "DROP TABLE MPI_RANKS");
    make("later/r_1.sqlite", "nsys",
         "DROP TABLE MPI_RANKS; UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + "
         "100000000000");
    assert_refused(1, "ended 70 s before", "perfmine info later");
    expect_column("ranks", "2", "perfmine info later --one-run");
}

static void test_companions(void)
{
    write_file("run/r.nsys-rep", "closed");
    assert_refused(1, "nsys export --type sqlite run/r.nsys-rep", "perfmine info run");
    assert_refused(1, "nsys export --type sqlite run/r.nsys-rep", "perfmine info run/r.nsys-rep");
    make("run/r.sqlite", "nsys", "");
    expect_column("format", "nsys", "perfmine info run/*");
    const char *summary = "Time (%),Total Time (ns),Instances,Name\n100.0,5,1,f\n";
    write_file("run/r_cuda_gpu_kern_sum.csv", summary);
    expect_column("format", "nsys", "perfmine info run");
    write_file("run/older_cuda_gpu_kern_sum.csv", summary);
    expect_column("format", "nsys-stats|nsys", "perfmine info run");
    g_free(sql("old.prof", "CREATE TABLE StringTable (value)"));
    assert_refused(1, "nvprof", "perfmine info old.prof");
    g_free(sql("results.db", "CREATE TABLE OPS (value)"));
    assert_refused(1, "rocprof 1", "perfmine info results.db");
    write_file("t.pftrace", "\n\1");
    assert_refused(1, "traceconv", "perfmine info t.pftrace");
    write_file("drawing", "\1\1SLOG 2.0.6");
    assert_refused(1, ".clog2", "perfmine info drawing");
}

static void test_access(void)
{
    make("own/file:a?b.sqlite", "nsys", "PRAGMA journal_mode = WAL");
    shell("cp own/* before && gzip -c before >r.gz && tar cf r.tar own");
    expect_column("time", "30", "perfmine info own");
    expect_column("time", "30", "perfmine info r.gz");
    expect_column("time", "30", "perfmine info r.tar");
    expect_column("time", "30", "cat before | perfmine info -");
    assert_refused(1, "another program", "perfmine import own/* data/hybrid");
    shell("cmp before own/*");
    shell("perfmine import own/store.sqlite before");
    expect_column("format", "nsys", "perfmine info own");
    assert_refused(1, "another program", "perfmine info before --from rocpd");
}

#define MANY_KERNELS \
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) " \
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT i, i + 1, 1, 9, 0, 83886080, 1 FROM n"
#define AS_VIEW(query) "DROP TABLE MPI_RANKS; CREATE VIEW MPI_RANKS (globalTid, rank) AS " query

static void test_bad_files(void)
{
    make("long.sqlite", "nsys", MANY_KERNELS);
    shell("head -c -5000 long.sqlite >cut.sqlite");
    g_autoptr(Run) cut = run_ok("perfmine profile cut.sqlite --side device");
    assert_contains(cut->err, "is cut off");
    g_assert_true(number(cut, 0, "total_calls") > 500 && number(cut, 0, "total_calls") < 1001);
    const char *const damages[][2] = {
        {"UPDATE OSRT_API SET end = 'soon'", "row 1 of OSRT_API: its 'end' is no whole number"},
        {"UPDATE MPI_P2P_EVENTS SET end = 9000000000000000000", "beyond that of any clock"},
        {"DELETE FROM StringIds WHERE id = 1", "not in StringIds"},
        {"DROP TABLE OSRT_API; CREATE TABLE OSRT_API (start)", "has no column 'end'"},
        {AS_VIEW("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i FROM n) SELECT i, i FROM n"),
         "is computed"},
        {MANY_KERNELS ";" AS_VIEW(
             "SELECT a.start, b.start FROM CUPTI_ACTIVITY_KIND_KERNEL a, CUPTI_ACTIVITY_KIND_KERNEL b"),
         "is computed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        make("bad.sqlite", "nsys", damages[i][0]);
        assert_refused(1, damages[i][1], "perfmine info bad.sqlite");
    }
}

/* Both captures call their kernel 1. The counter has two instances, 30 + 34. */
static void test_rocpd(void)
{
    make("host/40_results.db", "rocpd", "");
    expect_column("ranks", "2", "perfmine info host");
    expect_column("total", "9|1|0", "perfmine profile host");
    expect_column("group", "annotation|HIP|", "perfmine profile host");
    expect_column("event", "sharpen(int)|blur(int)|MEMORY_COPY_DEVICE_TO_HOST",
                  "perfmine profile host --side device");
    expect_column("total", "4|3|1", "perfmine profile host --side device");
    expect_column("total", "64", "perfmine profile host --side device --metric SQ_WAVES --top 1");
    g_autoptr(Run) counters = run_ok("perfmine counters host --side device");
    assert_near(number(counters, row_where(counters, "counter", "GPUBusy of sharpen(int)"), "mean"), 75, 0);
    g_autoptr(Run) metadata = run_ok("perfmine info host --show metadata --show-secrets");
    assert_contains(metadata->out, "Model G");
    g_assert_null(strstr(metadata->out, "hunter2"));
    make("host/50_results.db", "rocpd", "");
    expect_column("ranks", "4", "perfmine info host");
    make("newer.db", "rocpd", "UPDATE rocpd_metadata SET value = '4'");
    assert_refused(1, "rocpd convert", "perfmine info newer.db");
}

TEST_SUITE(gpu_databases)
{
    g_test_add_func("/gpu-databases/nsys", test_nsys);
    g_test_add_func("/gpu-databases/nsys-ranks", test_nsys_ranks);
    g_test_add_func("/gpu-databases/companions", test_companions);
    g_test_add_func("/gpu-databases/access", test_access);
    g_test_add_func("/gpu-databases/bad-files", test_bad_files);
    g_test_add_func("/gpu-databases/rocpd", test_rocpd);
    return g_test_run();
}
