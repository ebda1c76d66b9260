/* The command gpu, GPUs as points, and the rules of diagnose for them. All input is synthetic, and the
 * expected numbers are worked out by hand or by counting microseconds one by one. */
#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/phrases.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* A PyTorch trace, in microseconds. */
static GString *trace;

static void add_event(const char *category, const char *name, int pid, int tid, int start, int end, int link)
{
    g_string_append_printf(trace,
                           "{'ph':'X','cat':'%s','name':'%s','pid':%d,'tid':%d,'ts':%d,'dur':%d,"
                           "'args':{'correlation':%d,'device':%d,'bytes':40000}},",
                           category, name, pid, tid, start, end - start, link, pid);
}

static void host(const char *name, int start, int end, int link)
{
    add_event(g_str_has_prefix(name, "cuda") ? "cuda_runtime" : "cpu_op", name, 100, 100, start, end, link);
}

static void device(const char *name, int gpu, int stream, int start, int end, int link)
{
    add_event(g_str_has_prefix(name, "Memcpy") ? "gpu_memcpy" : "kernel", name, gpu, stream, start, end,
              link);
}

static void write_trace(const char *path, int rank, int ranks)
{
    g_autofree char *text = g_strdup_printf(
        "{'distributedInfo':{'rank':%d,'world_size':%d},'traceEvents':[%s{}]}", rank, ranks, trace->str);
    write_file(path, g_strdelimit(text, "'", '"'));
    g_string_truncate(trace, 0);
}

/* A gap of each kind: 5 us between queued kernels, 100 us although c is queued, 1020 us until the copy, of
 * which the host's wait from 210 to 310 could have hidden 100, 70 us until e, and 10 us before f, which has
 * no launch. */
static void write_gaps(void)
{
    static const int launches[] = {0, 30, 50, 61, 1310, 1400};
    for (int i = 0; i < 6; i++)
        host(i == 4 ? "cudaMemcpyAsync" : "cudaLaunchKernel", launches[i], launches[i] + 10, i + 1);
    host("item", 200, 315, 0);
    host("cudaStreamSynchronize", 210, 312, 0);
    host("load", 320, 1310, 0);
    device("a", 0, 7, 20, 120, 1);
    device("ncclKernel_AllReduce", 0, 20, 70, 170, 2);
    device("b", 0, 7, 175, 200, 3);
    device("c", 0, 7, 300, 310, 4);
    device("Memcpy HtoD", 0, 7, 1330, 1350, 5);
    device("c", 0, 7, 1420, 1430, 6);
    device("c", 0, 7, 1440, 1450, 0);
    write_trace("gaps.json", 0, 1);
}

static void test_tables(void)
{
    write_gaps();
    expect_output("trial,rank,span,idle,compute,communication,memory,overlap,device\n"
                  "gaps.json,0,0.00143,0.001205,0.000155,0.0001,2e-05,0.5,0\n",
                  "perfmine gpu gaps.json");
    g_autoptr(Run) idle = run_ok("perfmine gpu gaps.json --show idle");
    expect_numbers(idle, "time", 920e-6, 70e-6, 100e-6, 5e-6, 100e-6, 10e-6);
    expect_column("routine", "load|.application|item => cudaStreamSynchronize|||",
                  "perfmine gpu gaps.json --show idle");
    expect_output("load,busy host,0.0009\nload,synchronisation,9e-05\n.application,slow launches,6e-05\n",
                  "perfmine gpu gaps.json --show host --top 3 | tail -n +2 | cut -d, -f2-4");
    expect_output("a,compute,1\nncclKernel_AllReduce,communication,1\nc,compute,3\nb,compute,1\n",
                  "perfmine gpu gaps.json --show kernels | tail -n +2 | cut -d, -f2-4");
    expect_column("gb_s", "2", "perfmine gpu gaps.json --show copies");
    shell("perfmine import gaps.db gaps.json");
    expect_same_output("perfmine gpu gaps.json --show host", "perfmine gpu gaps.db --show host");
}

static void test_part_of_a_trace(void)
{
    write_gaps();
    expect_output("0.0009,0.000795,5.5e-05,7e-05,0\n",
                  "perfmine gpu gaps.json --between 100us,1ms | tail -1 | cut -d, -f3-7");
    g_autoptr(Run) idle = run_ok("perfmine gpu gaps.json --between 100us,1ms --show idle");
    expect_numbers(idle, "time", 590e-6, 0, 100e-6, 5e-6, 100e-6);
}

/* The launching thread runs nothing for 900 us, in which the first one is in backward. */
static void test_further_thread_waits_for_the_first(void)
{
    host("backward", 0, 1100, 0);
    add_event("cuda_runtime", "cudaLaunchKernel", 100, 101, 1000, 1010, 1);
    device("k", 0, 7, 0, 100, 0);
    device("k", 0, 7, 1010, 1020, 1);
    write_trace("two.json", 0, 1);
    expect_column("time", "0.0009|1e-05", "perfmine gpu two.json --show host");
    expect_column("routine", "backward|cudaLaunchKernel", "perfmine gpu two.json --show host");
}

static void test_unions_against_counting(void)
{
    static const char *const names[] = {"k", "ncclKernel", "Memcpy"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    unsigned running[2][1000] = {{0}};
    for (int i = 0; i < 120; i++) {
        int gpu = i % 2, kind = g_rand_int_range(random, 0, 3);
        int start = i < 4 ? i / 2 * 999 : g_rand_int_range(random, 0, 960),
            end = start + (i < 4 ? 1 : i % 40);
        device(names[kind], 3 * gpu, g_rand_int_range(random, 0, 4), start, end, 0);
        for (int time = start; time < end; time++)
            running[gpu][time] |= 1U << kind;
    }
    write_trace("random.json", 0, 1);
    g_autoptr(Run) ranks = run_ok("perfmine gpu random.json");
    expect_numbers(ranks, "device", 0, 3);
    for (size_t gpu = 0; gpu < 2; gpu++) {
        double idle = 0, both = 0, of_kind[3] = {0};
        for (int time = 0; time < 1000; time++) {
            idle += !running[gpu][time];
            both += (running[gpu][time] & 3) == 3;
            for (int kind = 0; kind < 3; kind++)
                of_kind[kind] += running[gpu][time] >> kind & 1;
        }
        assert_near(1e6 * number(ranks, gpu, "idle"), idle, 1e-9);
        assert_near(1e6 * number(ranks, gpu, "compute"), of_kind[0], 1e-9);
        assert_near(1e6 * number(ranks, gpu, "communication"), of_kind[1], 1e-9);
        assert_near(1e6 * number(ranks, gpu, "memory"), of_kind[2], 1e-9);
        assert_near(number(ranks, gpu, "overlap"), both / of_kind[1], 1e-9);
    }
}

#define ROW(name, exclusive, inclusive) "\"" name "\" 1 0 " #exclusive "E6 " #inclusive "E6 0\n"
#define ROOT(idle) ROW(".TAU application", idle, 10)

/* The streams of GPU 0 lie on both sides of that of GPU 1, and each spans the run's 10 s. */
static void write_tau_run(void)
{
    write_profile("tau/profile.0.0.0", "TIME", "", ROOT(1) ROW("solve", 9, 9));
    write_profile("tau/profile.0.0.1", "TIME", ATTRIBUTE("CUDA Device", "0"), ROOT(8) ROW("k", 2, 2));
    write_profile("tau/profile.0.0.2", "TIME", ATTRIBUTE("ROCM_GPU_ID", "1"), ROOT(6) ROW("k", 4, 4));
    write_profile("tau/profile.0.0.3", "TIME", ATTRIBUTE("CUDA Device", "0"),
                  ROOT(8) ROW("k", 1, 1) ROW("Memory copy Host to Device", 1, 1));
}

static void test_streams_make_gpus(void)
{
    static const char *const copies[] = {"tau", "tau.db", "tau.csv", "tau.ppk"};
    write_tau_run();
    shell("perfmine import tau.db tau && perfmine export tau -o tau.csv && perfmine export tau -o tau.ppk");
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++)
        expect_output("rank,thread,.TAU application,k,Memory copy Host to Device\n0,0,6,3,1\n0,1,6,4,0\n",
                      "perfmine matrix %s --side device", copies[i]);
    expect_column("inclusive", "10|3.5|0.5", "perfmine profile tau --side device");
    expect_column("category", "device|compute|GPU copy", "perfmine profile tau --side device");
    expect_column("kind", "wait", "perfmine imbalance tau --side device --events '.TAU.*'");
}

static void test_profile_without_times(void)
{
    write_tau_run();
    expect_output("tau,0,,,3,0,1,,0\ntau,0,,,4,0,0,,1\n", "perfmine gpu tau | tail -n +2");
    expect_remark("does not tell when each kernel ran", "perfmine gpu tau");
    assert_refused(1, "does not tell when each kernel ran", "perfmine gpu tau --show idle");
    assert_refused(1, "has no times of single GPUs", "perfmine gpu data/scaling/p02");
    g_autoptr(Run) findings = run_ok("perfmine diagnose tau");
    assert_contains(cell(findings, row_where(findings, "rule", "gpu_idle"), "evidence"),
                    "idle for 60% or more");
}

/* Rank 0 launches from two threads, and rank 2 has no GPU. */
static void test_gpu_time_booked_to_launchers(void)
{
    write_file("booked.csv",
               "rank,thread,event,metric,exclusive\n0,0,f,time,9\n0,1,f,time,9\n1,0,f,time,9\n2,0,f,time,9\n"
               "0,0,f,time (gpu),1\n0,1,f,time (gpu),2\n1,0,f,time (gpu),5\n2,0,f,time (gpu),0\n");
    shell("perfmine import booked.db booked.csv");
    expect_output("rank,thread,f\n0,0,3\n1,0,5\n", "perfmine matrix booked.csv --side device");
    expect_column("time", "5", "perfmine info booked.db --side device");
    expect_column("time", "9", "perfmine info booked.db");
    expect_column("compute", "3|5", "perfmine gpu booked.csv");
}

/* 800 us of kernels are shared among 1, 2 and 4 GPUs. The second run is one process, and only one rank of the
 * third was traced. */
static void test_study_counts_gpus(void)
{
    for (int gpus = 1; gpus <= 4; gpus *= 2) {
        for (int thread = 0; thread < 6 / gpus + 1; thread++)
            add_event("cpu_op", "step", 100, 100 + thread, 0, 800 / gpus, 0);
        for (int stream = 0; stream < (gpus == 2 ? 4 : 2); stream++)
            device("k", stream / 2, stream, 0, 400 / gpus, 0);
        g_autofree char *path = g_strdup_printf("study/g%d/trace.json", gpus);
        write_trace(path, 0, gpus == 4 ? 4 : 1);
    }
    expect_output("1,1\n2,2\n4,4\n", "perfmine speedup study | tail -n +2 | cut -d, -f2,6");
    expect_output("1,1\n2,2\n4,4\n", "perfmine speedup study --side device | tail -n +2 | cut -d, -f2,6");
    expect_remark("the count is 'GPUs'", "perfmine speedup study");
    expect_column("cores", "1|1|1", "perfmine info study");
}

static void test_kernel_names(void)
{
    const char *const names[] = {"void at::each<4, at::AddFunctor<float>, at::Array<char*, 3>>(int)",
                                 "void at::each<4, at::MulFunctor<float>, at::Array<char*, 3>>(int)",
                                 "void at::each<4, at::MulFunctor<float>, at::Array<char*, 3>>(long)"};
    g_auto(GStrv) brief = pm_names_shorten(names, G_N_ELEMENTS(names), 30);
    g_autofree char *all = g_strjoinv("|", brief);
    g_assert_cmpstr(all, ==, "at::each<AddFunctor>|at::each<MulFunctor>|at::each<MulFunctor> #2");
    g_assert_cmpstr(pm_short("train.py(12): step"), ==, "train.py(12): step");
    g_assert_cmpint(pm_name_device("CUDA[12:7]"), ==, 12);
    g_assert_cmpint(pm_name_device("thread [3]"), ==, -1);
}

/* Of 1000 us, rank 1 computes for `more` longer than ranks 0 and 2, which wait for it in a collective of 20.
 */
static void write_late_rank(int more)
{
    for (int rank = 0; rank < 3; rank++) {
        int ready = rank == 1 ? 980 : 980 - more;
        host("step", 0, 1000, 0);
        device("solve", rank, 7, 0, ready, 0);
        device("ncclKernel", rank, 20, ready, 1000, 0);
        g_autofree char *path = g_strdup_printf("late/%d.json", rank);
        write_trace(path, rank, 3);
    }
}

static void test_straggler(void)
{
    write_late_rank(300);
    g_autoptr(Run) findings = run_ok("perfmine diagnose late");
    expect_numbers(findings, "seconds", 200e-6);
    g_assert_cmpstr(cell(findings, 0, "event"), ==, "solve");
    assert_contains(cell(findings, 0, "evidence"), "wait for rank 1 ");
    shell("%s", cell(findings, 0, "command"));
    expect_column("rule", "gpu_straggler", "perfmine diagnose late --side device");
    expect_column("cause", "solve", "perfmine imbalance late --side device --group 'GPU collective'");
    write_late_rank(27);
    expect_column("rule", "", "perfmine diagnose late");
}

/* The run takes 1450 us, of which the 70 + 5 of slow launches and short gaps are just over 5%. The
 * collective's 50 alone are not, and the copy's 20 are under 2%. */
static void test_idle_findings(void)
{
    write_gaps();
    g_autoptr(Run) findings = run_ok("perfmine diagnose gaps.json");
    expect_numbers(findings, "seconds", 920e-6, 100e-6, 100e-6, 75e-6);
    expect_column("rule", "gpu_idle|gpu_synchronisation|gpu_idle|gpu_launches",
                  "perfmine diagnose gaps.json");
    g_assert_cmpstr(cell(findings, 0, "event"), ==, "load");
    device("k", 0, 7, 0, 10, 0);
    device("k", 0, 7, 90, 100, 0);
    write_trace("alone.json", 0, 1);
    expect_output("gpu_idle,warning,,\n", "perfmine diagnose alone.json | tail -n +2 | cut -d, -f2-5");
    shell("sed -i 's/\"k\"/\"ncclKernel\"/g' alone.json");
    expect_column("rule", "", "perfmine diagnose alone.json");
}

/* What data/README.md says is planted, and nothing about the host's threads. */
static void test_planted_faults(void)
{
    expect_output("gpu_communication\ngpu_copies\ngpu_straggler\ngpu_synchronisation\n",
                  "perfmine diagnose data/gpu | tail -n +2 | cut -d, -f2 | sort");
    g_autoptr(Run) findings = run_ok("perfmine diagnose data/gpu");
    size_t row = row_where(findings, "rule", "gpu_straggler");
    assert_contains(cell(findings, row, "evidence"), "wait for rank 2 ");
    g_assert_cmpstr(cell(findings, row, "event"), ==, "DataLoader.__next__");
    if (skip_without("gnuplot"))
        return;
    shell("perfmine report data/gpu -o report/");
    expect_same_output("cat report/gpu-idle.csv", "perfmine gpu data/gpu --show idle");
}

TEST_SUITE(gpu)
{
    trace = g_string_new(NULL);
    g_test_add_func("/gpu/tables", test_tables);
    g_test_add_func("/gpu/part-of-a-trace", test_part_of_a_trace);
    g_test_add_func("/gpu/further-thread-waits-for-the-first", test_further_thread_waits_for_the_first);
    g_test_add_func("/gpu/unions-against-counting", test_unions_against_counting);
    g_test_add_func("/gpu/streams-make-gpus", test_streams_make_gpus);
    g_test_add_func("/gpu/profile-without-times", test_profile_without_times);
    g_test_add_func("/gpu/gpu-time-booked-to-launchers", test_gpu_time_booked_to_launchers);
    g_test_add_func("/gpu/study-counts-gpus", test_study_counts_gpus);
    g_test_add_func("/gpu/kernel-names", test_kernel_names);
    g_test_add_func("/gpu/straggler", test_straggler);
    g_test_add_func("/gpu/idle-findings", test_idle_findings);
    g_test_add_func("/gpu/planted-faults", test_planted_faults);
    return g_test_run();
}
