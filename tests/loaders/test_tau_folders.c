/* How TAU's files make up a trial. The profiles are synthetic, but for those under data. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void write_work(const char *path, const char *metric, const char *attributes, int millions)
{
    g_autofree char *row = g_strdup_printf("\"work\" 7 0 %dE6 %dE6 0\n", millions, millions);
    write_profile(path, metric, attributes, row);
}

static void test_ids_come_from_file_names(void)
{
    write_work("ids/profile.10.0.0", "TIME", "", 3);
    write_work("ids/profile.2.0.0", "TIME", "", 1);
    write_work("ids/profile.2.0.4", "TIME", "", 2);
    shell("cd ids && for name in -1.0.0 0.0.0.bak Mean; do cp profile.2.0.0 profile.$name; done");
    expect_output("rank,thread,work\n2,0,1\n2,4,2\n10,0,3\n", "perfmine matrix ids");
    expect_remark("ranks [0-1,3-9] are missing", "perfmine matrix ids -q");
}

static void test_contexts_are_numbered_as_threads(void)
{
    write_work("contexts/profile.0.1.0", "TIME", "", 3);
    write_work("contexts/profile.0.0.1", "TIME", "", 2);
    write_work("contexts/profile.0.0.0", "TIME", "", 1);
    expect_output("rank,thread,work\n0,0,1\n0,1,2\n0,2,3\n", "perfmine matrix contexts");
    expect_column("work", "3", "perfmine matrix contexts --threads 2");
}

static void test_gpu_streams_are_no_cores(void)
{
    write_work("gpu/profile.0.0.0", "TIME", "", 2);
    write_work("gpu/profile.0.0.1", "TIME", ATTRIBUTE("CUDA Device", "0") ATTRIBUTE("CUDA Stream", "7"), 1);
    expect_column("threads", "2", "perfmine info gpu");
    expect_column("cores", "1", "perfmine info gpu");
}

static void test_dumps_serve_only_without_profiles(void)
{
    write_work("dumps/dump.0.0.0", "TIME", "", 1);
    expect_column("time", "1", "perfmine info dumps");
    expect_remark("dump.*", "perfmine info dumps");
    write_work("dumps/profile.0.0.0", "TIME", "", 2);
    expect_column("time", "2", "perfmine info dumps");
}

static void test_metric_folders(void)
{
    write_work("multi/MULTI__PAPI_a_b/profile.0.0.0", "PAPI_a:b", "", 5);
    write_work("multi/MULTI__TIME/profile.0.0.0", "TIME", "", 2);
    expect_column("metrics", "PAPI_a:b;TIME", "perfmine info multi");
    expect_column("exclusive", "2", "perfmine profile multi");
    expect_column("calls", "7", "perfmine profile multi");
    expect_column("exclusive", "5000000", "perfmine profile multi -m papi_A:B");
    expect_column("time", "2", "perfmine info multi/MULTI__TIME");
    write_work("multi/profile.0.0.0", "TIME", "", 9);
    expect_column("time", "9", "perfmine info multi");
}

static void test_default_metric_without_wall_clock(void)
{
    write_work("counts/MULTI__A/profile.0.0.0", "PAPI_TOT_CYC", "", 5);
    expect_remark("using PAPI_TOT_CYC", "perfmine profile counts");
    write_work("counts/MULTI__B/profile.0.0.0", "PAPI_FP_INS / TIME", "", 4);
    assert_refused(1, "PAPI_TOT_CYC", "perfmine profile counts");
    expect_column("time", "", "perfmine info counts");
    write_work("counts/MULTI__C/profile.0.0.0", "CPU_TIME", "", 3);
    expect_column("exclusive", "3", "perfmine profile counts");
    expect_remark("using CPU_TIME", "perfmine profile counts");
    expect_remark("", "perfmine profile counts -q");
}

static void test_spawned_processes_are_another_trial(void)
{
    write_even_trial("parent", "", 2, 1);
    write_even_trial("parent/spawn-1", "", 3, 1);
    expect_column("ranks", "2|3", "perfmine info parent");
}

static void test_gzip_and_standard_input(void)
{
    shell("cp -r data/scaling/p04/ zipped && gzip zipped/profile.[02].0.0");
    expect_same_output("perfmine matrix data/scaling/p04", "perfmine matrix zipped");
    expect_same_output("perfmine matrix data/scaling/p01",
                       "perfmine matrix - < data/scaling/p01/profile.0.0.0");
    expect_same_output("perfmine matrix data/scaling/p01",
                       "gzip < data/scaling/p01/profile.0.0.0 | perfmine matrix -");
}

static void test_globbed_files_are_their_trials(void)
{
    expect_same_output("perfmine profile data/scaling/p16", "perfmine profile data/scaling/p16/profile.*");
    expect_same_output("perfmine speedup data/scaling", "perfmine speedup data/scaling/*/profile.*");
    expect_column("rank", "1|3", "perfmine matrix data/scaling/p04/profile.[13].0.0");
}

static void test_globbed_metric_folders_are_one_trial(void)
{
    expect_same_output("perfmine info data/counters", "perfmine info data/counters/*");
    expect_same_output("perfmine info data/counters", "perfmine info data/counters/*/");
    write_even_trial("MULTI_GPU/p2", "", 2, 1);
    expect_column("trial", "p2", "perfmine info MULTI_GPU");
}

TEST_SUITE(tau_folders)
{
    g_test_add_func("/tau-folders/ids-come-from-file-names", test_ids_come_from_file_names);
    g_test_add_func("/tau-folders/contexts-are-numbered-as-threads", test_contexts_are_numbered_as_threads);
    g_test_add_func("/tau-folders/gpu-streams-are-no-cores", test_gpu_streams_are_no_cores);
    g_test_add_func("/tau-folders/dumps-serve-only-without-profiles", test_dumps_serve_only_without_profiles);
    g_test_add_func("/tau-folders/metric-folders", test_metric_folders);
    g_test_add_func("/tau-folders/default-metric-without-wall-clock", test_default_metric_without_wall_clock);
    g_test_add_func("/tau-folders/spawned-processes-are-another-trial",
                    test_spawned_processes_are_another_trial);
    g_test_add_func("/tau-folders/gzip-and-standard-input", test_gzip_and_standard_input);
    g_test_add_func("/tau-folders/globbed-files-are-their-trials", test_globbed_files_are_their_trials);
    g_test_add_func("/tau-folders/globbed-metric-folders-are-one-trial",
                    test_globbed_metric_folders_are_one_trial);
    return g_test_run();
}
