/* The reports of nsys stats and the CSV files of rocprof. The samples in tests/inputs are synthetic, and the
 * expected numbers are worked out by hand from their rows. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"
#include "tests/support/samples.h"

/* The API row is there twice, the system's calls are left out, and the two kernels have one name. */
static void test_text(void)
{
    unpack_sample("nsys-stats/sample-text", "job.out");
    expect_column("event", "cudaMemcpy|MPI_Send|step", "perfmine profile job.out");
    expect_column("exclusive", "3|1|0", "perfmine profile job.out");
    expect_column("inclusive", "3|1|9", "perfmine profile job.out");
    expect_column("calls", "1200|2|1", "perfmine profile job.out");
    expect_column("total", "5", "perfmine profile job.out --side device");
    expect_column("total_calls", "4", "perfmine profile job.out --side device");
    shell("sed '/^ *[0-9]/y/.,/,./' job.out >german.out");
    expect_column("calls", "1200|2|1", "perfmine profile german.out");
    expect_column("total", "5", "perfmine profile german.out --side device");
    unpack_sample("app-log/sample-lammps", "logs/job.out");
    shell("cat job.out >>logs/job.out");
    expect_column("format", "lammps", "perfmine info logs");
    expect_column("format", "lammps", "perfmine info logs/job.out");
    expect_column("total", "5", "perfmine profile logs --from nsys-stats --side device");
    assert_refused(1, "leave out --between", "perfmine profile job.out --between 0,1");
    assert_refused(1, "second report", "cat job.out job.out | perfmine profile -");
    assert_refused(1, "input:20: '3,0x0,000,000'",
                   "sed 's/3,000,000,000/3,0x0,000,000/' job.out | perfmine profile -");
}

static void test_csv(void)
{
    unpack_sample("nsys-stats/sample-csv", "all.csv");
    expect_column("total", "4|1", "perfmine profile all.csv");
    expect_column("group", "GPU kernel|GPU copy", "perfmine profile all.csv");
    expect_column("mean", "3000000", "perfmine counters all.csv");
    const char *kernels = "Time (%),Total Time (us),Instances,Name\n100.0,2000000.0,1,f\n",
               *calls = "Time (%),Total Time (ns),Num Calls,Name\n100.0,7,1,cudaFree\n";
    const char *const stems[] = {"ranks/r_0", "ranks/r_1", "runs/report1", "runs/report2"};
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        g_autofree char *one = g_strconcat(stems[i], "_gpukernsum.csv", NULL),
                        *other = g_strconcat(stems[i], "_cuda_api_sum.csv", NULL);
        write_file(one, kernels);
        write_file(other, calls);
    }
    write_file("ranks/r_0_nvtx_sum.csv", "");
    expect_column("threads", "4", "perfmine info ranks");
    expect_column("total", "4", "perfmine profile ranks --side device");
    expect_column("threads", "2|2", "perfmine info runs/*");
}

/* The run lasts 7 s, of which the range has 3 and the launch 1 of those. */
static void test_nsys_traces(void)
{
    unpack_sample("nsys-stats/sample-traces", "traces");
    expect_column("event", ".application|step|cudaLaunchKernel", "perfmine profile traces");
    expect_column("exclusive", "4|2|1", "perfmine profile traces");
    expect_column("total", "4|1", "perfmine profile traces --side device");
    expect_column("total", "1", "perfmine profile traces --side device --between 0,3");
    expect_column("total", "4000", "perfmine counters traces --side device --counter 'Bytes of.*'");
}

/* The times are beyond 2^53, and the launches take 3 and 4 ns. */
static void test_rocprof_1(void)
{
    unpack_sample("rocprof/sample-v1", "one/results.csv");
    write_file("one/results.stats.csv", "Name,Calls,TotalDurationNs\n\"f(int, int) [clone .kd]\",2,7\n");
    expect_column("total", "7e-09", "perfmine profile one");
    expect_column("total", "64", "perfmine profile one --metric SQ_WAVES");
    expect_column("metrics", "time;SQ_WAVES", "perfmine info one");
    write_file("one/results.hip_stats.csv", "Name,Calls,TotalDurationNs\nhipMalloc,1,3000000000\n");
    write_file("one/results.hsa_stats.csv", "Name,Calls,TotalDurationNs\nhsa_init,1,2000000000\n");
    write_file("one/results.json", "{\"traceEvents\":[]}");
    expect_column("time", "3", "perfmine info one");
    expect_column("inclusive", "3|2", "perfmine profile one");
    write_file("counts.csv", "Index,KernelName,gpu-id,obj,SQ_WAVES\n0,f,1,0x1,16\n1,f,1,0x1,4\n");
    expect_remark("has no times", "perfmine profile counts.csv");
    expect_column("total", "20", "perfmine profile counts.csv --metric SQ_WAVES");
    expect_column("total_calls", "2", "perfmine profile counts.csv --metric SQ_WAVES");
}

/* The kernel is in three files, and counts once. The run lasts 7 s. */
static void test_rocprof_3(void)
{
    unpack_sample("rocprof/sample-v3", "host");
    expect_column("event", "frame|.application|hipLaunchKernel", "perfmine profile host");
    expect_column("exclusive", "4|2|1", "perfmine profile host");
    expect_column("total", "4|1", "perfmine profile host/* --side device");
    expect_column("total", "2.5", "perfmine profile host --side device --metric FETCH_SIZE --top 1");
    expect_column("total_calls", "1", "perfmine profile host/*collection.csv");
    shell("cd host && for file in 40_*; do cp $file 41${file#40}; done");
    expect_column("ranks", "2", "perfmine info host");
    shell("sed -i 's/,10\\([0-9]\\)000/,20\\1000/g' host/41_*");
    assert_refused(1, "ended 93 s before", "perfmine info host");
}

static void test_damage(void)
{
    unpack_sample("rocprof/sample-v1", "t.csv");
    expect_column("calls", "1", "head -c -40 t.csv | perfmine profile -");
    expect_remark("is cut off", "head -c -40 t.csv | perfmine profile -");
    expect_remark("left out 1 row",
                  "sed 's/9007199254740993,9007199254740996/0,0/' t.csv | perfmine profile -");
    assert_refused(1, "has lost digits", "sed 's/9007199254740993/9.0072E+15/' t.csv | perfmine profile -");
    assert_refused(1, "input:2: has 11 cells", "sed 's/,16,/,/' t.csv | perfmine profile -");
    expect_column("total", "7e-09", "sed 's/,\\([\"0-9]\\)/;\\1/g; s/$/\\r/' t.csv | perfmine profile -");
    const char *table = read_sample("rocprof/sample-v1"), *text = read_sample("nsys-stats/sample-text");
    mangle_everywhere("rocprof", table, (size_t)(strchr(table, '\n') - table));
    mangle_everywhere("nsys-stats", text, 100);
}

TEST_SUITE(gpu_reports)
{
    g_test_add_func("/gpu-reports/text", test_text);
    g_test_add_func("/gpu-reports/csv", test_csv);
    g_test_add_func("/gpu-reports/nsys-traces", test_nsys_traces);
    g_test_add_func("/gpu-reports/rocprof-1", test_rocprof_1);
    g_test_add_func("/gpu-reports/rocprof-3", test_rocprof_3);
    g_test_add_func("/gpu-reports/damage", test_damage);
    return g_test_run();
}
