/* perfmine-mpi on 1 to 4 local ranks, against perfmine. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/planted.h"
#include "tests/support/report_checks.h"
#include "tests/support/synthetic.h"

#ifndef MPIEXEC
#define MPIEXEC NULL
#endif

/* The time limit turns a hang into a failure. */
static Run *run_on_ranks(int ranks, const char *arguments)
{
    return run("timeout 120 %s -n %d perfmine-mpi %s </dev/null", g_getenv("MPIEXEC"), ranks, arguments);
}

static void assert_same_cells(const Run *parallel, const Run *serial)
{
    g_assert_cmpuint(parallel->rows->len, ==, serial->rows->len);
    for (size_t row = 0; row < serial->rows->len; row++) {
        GStrv got = parallel->rows->pdata[row], wanted = serial->rows->pdata[row];
        g_assert_cmpuint(g_strv_length(got), ==, g_strv_length(wanted));
        for (size_t i = 0; wanted[i]; i++) {
            char *end;
            double number = g_ascii_strtod(wanted[i], &end);
            if (*end || !*wanted[i])
                g_assert_cmpstr(got[i], ==, wanted[i]);
            else
                assert_near(g_ascii_strtod(got[i], NULL), number, 1e-8);
        }
    }
}

static void expect_as_serial(int ranks, const char *arguments)
{
    g_test_message("%d ranks: %s", ranks, arguments);
    g_autoptr(Run) serial = run_ok("perfmine %s", arguments);
    g_autoptr(Run) parallel = run_on_ranks(ranks, arguments);
    assert_contains(parallel->err, serial->err);
    g_assert_cmpint(parallel->status, ==, 0);
    assert_same_cells(parallel, serial);
}

static void test_each_command_on_one_to_four_ranks(void)
{
    static const char *const lines[] = {"profile data/scaling/p64", "cluster data/scaling/p64",
                                        "pca data/scaling/p64 --show scores --components 3",
                                        "correlate data/scaling/p64 --top 9"};
    for (int ranks = 1; ranks <= 4; ranks++)
        for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
            expect_as_serial(ranks, lines[i]);
}

static void test_options_and_other_inputs(void)
{
    expect_as_serial(3, "profile data/hybrid --threads 0 --level group");
    expect_as_serial(3, "tree data/callpath");
    write_file("rank0", read_sample("chrome-trace/sample"));
    shell("mkdir trace && for r in 0 1 2 3; do sed \"s/rank.: 0/rank\\\": $r/; s/dur.: 3/dur\\\": 3.$r/\" "
          "rank0 >trace/$r.json; done");
    expect_as_serial(3, "matrix trace --between 1us,9us");
    expect_as_serial(3, "imbalance trace --side device");
    expect_as_serial(3, "gpu trace");
    expect_as_serial(3, "profile data/callpath --rename 'compute_.*|update_tile=tile' --region timestep");
    expect_as_serial(2, "profile data/scaling/p08 --category 'kernels=compute_.*' --level category");
    expect_as_serial(3, "cluster data/scaling/p64 -k 3 --pca 4 --ranks 0-40 --show outliers");
    expect_as_serial(2, "correlate data/scaling/p32 --method spearman --show matrix");
    expect_as_serial(3, "cluster data/packed/p08.ppk --show centroids");
    expect_as_serial(3, "cluster data/scaling/p64 --method ward --show dendrogram");
    expect_as_serial(3, "cluster data/scaling/p64 --method dbscan --show outliers");
    expect_as_serial(2, "cluster data/scaling/p64 --grid-event refine_mesh");
    expect_as_serial(3, "cluster data/counters -m all -k 2");
    shell("perfmine import runs.db data/scaling");
    expect_as_serial(3, "profile runs.db --where 'cores>8'");
    expect_as_serial(3, "cluster runs.db://p64 --ranks 5-60");
    expect_as_serial(2, "speedup runs.db");
    expect_as_serial(2, "speedup data/scaling --show events");
    expect_as_serial(3, "efficiency data/scaling --show pop");
    expect_as_serial(2, "correlate data/history --show total --method spearman");
    expect_as_serial(2, "model data/scaling --show predictions");
    expect_as_serial(3, "diff data/history --before Version=1.0 --after Version=1.1");
    expect_as_serial(2, "regress data/history --threshold 10");
    expect_as_serial(2, "info data/scaling/p04 --show metadata");
    expect_as_serial(3, "profile data/counters -m cpu_time/time --level group");
    expect_as_serial(3, "cluster data/scaling/p64 -m time/calls --show centroids");
    expect_as_serial(4, "matrix data/scaling/p02 -m time/calls");
}

static void test_spread_over_threads(void)
{
    expect_as_serial(3, "imbalance data/scaling/p64 data/hybrid --top 8");
    expect_as_serial(3, "diagnose data/scaling");
    expect_as_serial(4, "diagnose data/hybrid");
    expect_as_serial(4, "imbalance data/hybrid --show causes");
    expect_as_serial(4, "imbalance data/scaling/p02 --show roles");
    expect_as_serial(3, "histogram data/scaling/p64 --show boxes");
    expect_as_serial(3, "scatter data/counters --axis-metric TIME --axis-metric CPU_TIME/calls");
    expect_as_serial(3, "correlate data/scaling/p64 --show within --top 4 --method spearman");
    expect_as_serial(3, "correlate data/scaling/p64 --show metadata --top 4");
    expect_as_serial(2, "correlate data/history --show metadata --top 4");
}

static void test_kinds_of_thread(void)
{
    write_even_trial("gpu", "", 3, 4);
    write_profile("gpu/profile.0.0.1", "TIME", "", "\"[PTHREAD] __UNKNOWN__\" 1 0 5E6 5E6 0\n");
    write_profile("gpu/profile.2.0.1", "TIME", ATTRIBUTE("CUDA Stream", "7"), "\"kernel\" 1 0 1E6 1E6 0\n");
    /* The streams of this GPU are read by two processes. */
    shell("for t in 2 3 4 5; do cp gpu/profile.2.0.1 gpu/profile.2.0.$t; done");
    shell("perfmine import kinds.db data/memory-io gpu");
    static const char *const lines[] = {"profile data/memory-io",
                                        "breakdown data/memory-io data/scaling/p04",
                                        "diagnose kinds.db://memory-io",
                                        "profile kinds.db://memory-io --all-threads",
                                        "profile gpu",
                                        "profile gpu --side device",
                                        "matrix kinds.db://gpu",
                                        "efficiency data/hybrid --show pop"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        expect_as_serial(3, lines[i]);
    expect_as_serial(3, "profile '" SOURCE_DIR "/tests/inputs/store-v1-threads.db://p4'");
}

static void test_more_ranks_than_files(void)
{
    expect_as_serial(4, "profile data/scaling/p01");
    expect_as_serial(4, "cluster data/scaling/p02 -k 2");
    expect_as_serial(4, "pca data/scaling/p02 --show loadings");
    expect_as_serial(4, "correlate data/scaling/p04 --ranks 0-2 --top 4 --show matrix");
}

static void test_run_too_large_to_search_whole(void)
{
    g_autoptr(Planted) planted = plant((const size_t[]){2000, 900, 30, 1, 0}, 6, 0.5, 0.03, 1);
    write_trial("large", "", "a|b|c|d|e|f", planted->seconds->rows.count, planted->seconds->values);
    expect_as_serial(3, "cluster large --show threads");
    expect_as_serial(4, "cluster large -k 7 --show threads");
}

static void expect_failure(int status, const char *message, const char *arguments)
{
    g_autoptr(Run) result = run_on_ranks(4, arguments);
    g_assert_cmpint(result->status, ==, status);
    assert_contains(result->err, message);
    g_assert_null(strstr(strstr(result->err, message) + 1, message));
    g_assert_cmpstr(result->out, ==, "");
}

static void test_bad_file_on_one_rank_ends_all(void)
{
    shell("cp -r data/scaling/p08 cut && chmod -R u+w cut && head -5 data/scaling/p08/profile.6.0.0 "
          ">cut/profile.6.0.0");
    expect_failure(1, "cut/profile.6.0.0:6: file ends after 3 of", "cluster cut");
    expect_as_serial(4, "profile cut --skip-damaged");
    expect_failure(1, "cannot be written", "profile data/scaling/p08 -o no/such/folder.csv");
    expect_failure(2, "standard input", "profile -");
    expect_failure(2, "export runs in one process", "export data/hybrid");
}

/* Such a trial has one row, so the second process holds none. */
static void test_statistics(void)
{
    write_file("means", "PARAMETER p\nPOINTS 2 4\nREGION a\nDATA 8\nDATA 5\nREGION a->b\nDATA 2\nDATA 1\n");
    shell("perfmine import means.db means");
    expect_as_serial(2, "profile means");
    expect_as_serial(2, "speedup means.db --show events");
}

/* Enough of them for the processes to share the first look too. Later ranks have routines of their own. */
static void test_files_of_ranks(void)
{
    for (int rank = 0; rank < 600; rank++) {
        g_autofree char *path = g_strdup_printf("ranks/perf.%d.txt", rank);
        g_autofree char *text =
            g_strdup_printf("# hostname : n%d\n#\napp 9/9 [001] 1.5: %d cycles:u: \n\t1000 f%d+0x1 "
                            "(/a)\n\t1000 main+0x3 (/a)\n\n",
                            rank / 250, rank % 7 + 1, rank / 100);
        write_file(path, text);
    }
    expect_as_serial(3, "tree ranks");
    expect_as_serial(3, "cluster ranks -k 2 --show threads");
    shell("echo 'what?' >>ranks/perf.400.txt");
    expect_failure(1, "perf.400.txt:7:", "profile ranks");
    expect_as_serial(3, "imbalance ranks --skip-damaged");
    shell("echo 'app 9/9 [001] 1.7: PERF_RECORD_LOST lost 2' >>ranks/perf.555.txt");
    g_autoptr(Run) lost = run_on_ranks(2, "profile ranks --skip-damaged");
    assert_contains(lost->err, "perf.555.txt: perf lost some samples");
}

static void test_report(void)
{
    if (skip_without("gnuplot"))
        return;
    g_autoptr(Run) parallel = run_on_ranks(3, "report data/scaling -o parallel.html");
    g_assert_cmpint(parallel->status, ==, 0);
    expect_same_output("grep class=.sentence parallel.html",
                       "perfmine report data/scaling | grep class=.sentence");
}

static void test_not_built(void)
{
    g_test_skip("MPI was not found");
}

TEST_SUITE(mpi)
{
    const char *launcher = MPIEXEC;
    if (!launcher) {
        g_test_add_func("/mpi/not-built", test_not_built);
        return g_test_run();
    }
    g_setenv("MPIEXEC", launcher, true);
    /* For Open MPI: any user, any number of cores, and no network. */
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"ASAN_OPTIONS", "detect_leaks=0"}, /* MPI libraries keep memory to the end */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_setenv(settings[i][0], settings[i][1], true);
    g_test_add_func("/mpi/commands", test_each_command_on_one_to_four_ranks);
    g_test_add_func("/mpi/options", test_options_and_other_inputs);
    g_test_add_func("/mpi/spread-over-threads", test_spread_over_threads);
    g_test_add_func("/mpi/kinds-of-thread", test_kinds_of_thread);
    g_test_add_func("/mpi/few-files", test_more_ranks_than_files);
    g_test_add_func("/mpi/statistics", test_statistics);
    g_test_add_func("/mpi/files-of-ranks", test_files_of_ranks);
    g_test_add_func("/mpi/report", test_report);
    g_test_add_func("/mpi/large", test_run_too_large_to_search_whole);
    g_test_add_func("/mpi/failure", test_bad_file_on_one_rank_ends_all);
    return g_test_run();
}
