/* JSON records and the results of harnesses. All are synthetic, and the speedups are worked by hand: 80/25
 * is 3.2. */
#include "tests/support/speedups.h"

#define ONE_CURVE "1:1 4:3.2"
#define TWO_CURVES "a/1:1 a/4:3.2 b/1:1 b/4:2"
#define SAMPLE(path) "'" SOURCE_DIR "/tests/inputs/" path "'"

/* The text has ' for ". */
static void assert_json(const char *points, const char *remark, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    assert_speedups_of(points, remark, json);
}

static double time_at(const char *cores, const char *arguments)
{
    g_autoptr(Run) result = run_ok("perfmine speedup %s", arguments);
    return number(result, row_where(result, "cores", cores), "time");
}

static void test_shapes_of_one_curve(void)
{
    const char *const texts[] = {
        "[{'cores': 1, 'time': 80}, {'time': 25, 'cores': 4}]",
        "{'threads': '1', 'time': '80 s'}\n{'threads': '4', 'time': '25 s'}\n",
        "{'threads': 1, 'time': 80, 'loss': NaN},\n{'threads': 4, 'time': 25, 'loss': -Infinity},\n",
        "{'1': 80, '4': 25}",
        "[{'ranks': 1, 'timers': {'io': 1, 'total': 80}}, {'ranks': 4, 'timers': {'io': 2, 'total': 25}}]",
        "[{'threads': 1, 'm': {'score': 80, 'scoreUnit': 'ms/op'}}, {'threads': 4, 'm': {'score': 25, "
        "'scoreUnit': 'ms/op'}}]",
        "{'host': 'oak', 'times': {'np1': [79, 81], 'np4': [24, 26]}}",
        "{'by_threads': {'1': {'runtime_ms': 80}, '4': {'runtime_ms': 25}}}",
        "{'time': {'1': 80, '4': 25}, 'speedup': {'1': 1, '4': 3.2}}",
        "{'thread_counts': [1, 4], 'seconds': [80, 25]}",
        "{'threads': [1, 4], 'times': [[79, 81], [24, 26]]}",
        "{'threads': {'0': 1, '1': 4}, 'time': {'0': 80, '1': 25}}",
        "{'columns': ['threads', 'time'], 'index': [0, 1], 'data': [[1, 80], [4, 25]]}",
        "[['threads', 'time'], [1, 80], [4, 25]]",
        "[[1, 80], [4, 25]]",
        "{'run1': {'ranks': 1, 'time': 80}, 'run2': {'ranks': 4, 'time': 25}}",
        "{'total_time': 999, 'cpu_count': 64, 'results': [{'workers': 1, 'times': [80]}, {'workers': 4, "
        "'times': [25]}]}",
        "[{'gpus': 1, 'time': 80, 'history': [{'epoch': 1, 'time': 3}]}, {'gpus': 4, 'time': 25, 'history': "
        "[{'epoch': 1, 'time': 3}]}]",
        "[{'ranks': 1, 'each': [{'rank': 0, 'time': 80}]}, {'ranks': 4, 'each': [{'rank': 0, 'time': 9}, "
        "{'rank': 1, 'time': 25}]}]",
        "[{'gpus': 1, 'throughput': 10, 'latency': {'p50': 1, 'p99': 3}}, {'gpus': 4, 'throughput': 32, "
        "'latency': {'p50': 1, 'p99': 3}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_json(ONE_CURVE, NULL, texts[i]);
    assert_near(time_at("4", SAMPLE("json-records/sample-lines")), 0.025, 1e-12);
}

static void test_shapes_of_two_curves(void)
{
    const char *const texts[] = {
        "{'a': {'1': 80, '4': 25}, 'b': {'1': 60, '4': 30}}",
        "{'a': {'1': {'mean': 80}, '4': {'mean': 25}}, 'b': {'1': {'mean': 60}, '4': {'mean': 30}}}",
        "{'a': {'threads': [1, 4], 'time': [80, 25]}, 'b': {'threads': [1, 4], 'time': [60, 30]}}",
        "{'nodes': [1, 4], 'series': [{'name': 'a', 'time': [80, 25]}, {'name': 'b', 'time': [60, 30]}]}",
        "{'a': [{'p': 1, 'time': 80}, {'p': 4, 'time': 25}], 'b': [{'p': 1, 'time': 60}, {'p': 4, 'time': "
        "30}]}",
        "[{'machine': 'a', 'runs': [{'nodes': 1, 'time': 80}, {'nodes': 4, 'time': 25}]},"
        " {'machine': 'b', 'runs': [{'nodes': 1, 'time': 60}, {'nodes': 4, 'time': 30}]}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_json(TWO_CURVES, NULL, texts[i]);
}

static void test_nested_timers_are_phases(void)
{
    g_autoptr(Run) result =
        run_ok("perfmine breakdown %s --where nodes=4", SAMPLE("json-records/sample-nested"));
    assert_near(number(result, row_where(result, "event", "timing.solve"), "time"), 20, 1e-12);
}

static void test_bad_json(void)
{
    assert_json(ONE_CURVE, "skipped 1 row",
                "[{'p': 1, 'time': 80}, {'p': 2, 'time': null}, {'p': 4, 'time': 25}]");
    write_file("cut.json", "{\"p\": 1, \"time\": 80}\n{\"p\": 2, \"ti\n{\"p\": 4, \"time\": 25}\n");
    assert_refused(1, "cut.json:2: is not valid JSON", "perfmine speedup cut.json");
    assert_speedups(ONE_CURVE, "cut.json:2: skipped a line", "cut.json --skip-damaged");
    assert_refused(1, "over the limit of 32 levels",
                   "{ yes '[' | head -40; echo '{\"a\": 1}'; yes ']' | head -40; } >deep.json; perfmine "
                   "speedup deep.json");
    assert_refused(
        1, "over the limit for JSON",
        "{ echo '[{\"a\": 1},'; yes '[],' | head -2100000; } >many.json; perfmine speedup many.json");
}

static void test_google_benchmark(void)
{
    /* From 1.9.0, 10 ms on each of 4 threads are 2.5 ms an iteration, and up to 1.9.4 the rate is 4 x 100. */
    assert_speedups(ONE_CURVE, "lacks a device", SAMPLE("google-benchmark/sample-json"));
    assert_speedups(ONE_CURVE, "lacks a device",
                    SAMPLE("google-benchmark/sample-json") " -m items_per_second");
    assert_speedups("1:1 4:0.8", "lacks a device",
                    "<(sed s/v1.9.1/v1.8.5/ " SAMPLE("google-benchmark/sample-json") ")");
    assert_speedups(ONE_CURVE, "is cut off", "<(head -5 " SAMPLE("google-benchmark/sample-json") ")");
    assert_speedups(ONE_CURVE, "the count is 'arg2'", SAMPLE("google-benchmark/sample-console"));
    assert_speedups(ONE_CURVE, NULL, SAMPLE("google-benchmark/sample-console") " -m items_per_second");
    assert_near(time_at("4", SAMPLE("google-benchmark/sample-console")), 0.0025, 1e-12);
    assert_speedups(ONE_CURVE, NULL, SAMPLE("google-benchmark/sample-csv"));
}

static void test_google_threads_of_unknown_version(void)
{
    write_file(
        "g.txt",
        "Benchmark  Time  CPU  Iterations\nBM_a/threads:1  8 ns  8 ns  9\nBM_a/threads:4  10 ns  10 ns  9\n");
    assert_refused(1, "--metric real_time", "perfmine speedup g.txt");
    assert_speedups(ONE_CURVE, NULL, "g.txt --metric time");
    assert_speedups("1:1 4:0.8", NULL, "g.txt --metric real_time");
    assert_speedups("1:1 4:0.8", NULL, "<(echo 2021-03-04T10:00:00; cat g.txt)");
}

static void test_each_benchmark_is_a_series(void)
{
    assert_speedups_of("BM_a/64/1:1 BM_a/64/4:3.2 BM_a/65/1:1 BM_a/65/4:2 BM_all/1:1 BM_all/4:2.55", NULL,
                       "Benchmark  Time  CPU  Iterations\n"
                       "BM_a/64/p:1 80 ns 1 ns 9\nBM_a/64/p:4 25 ns 1 ns 9\nBM_a/65/p:1 60 ns 1 ns 9\n"
                       "BM_a/65/p:4 30 ns 1 ns 9\nBM_all/p:1 140 ns 1 ns 9\nBM_all/p:4 55 ns 1 ns 9\n");
    write_file("weak.txt",
               "Benchmark  Time  CPU  Iterations\nBM_a/100/p:1 8 ns 1 ns 9\nBM_a/400/p:4 10 ns 1 ns 9\n");
    g_autoptr(Run) weak = run_ok("perfmine efficiency weak.txt");
    assert_near(number(weak, 1, "efficiency"), 0.8, 1e-12);
}

static void test_hyperfine(void)
{
    assert_speedups(ONE_CURVE, "killed", SAMPLE("hyperfine/sample-json"));
    assert_speedups(ONE_CURVE, NULL, SAMPLE("hyperfine/sample-markdown"));
    assert_speedups(ONE_CURVE, NULL, SAMPLE("hyperfine/sample-org"));
    assert_speedups(ONE_CURVE, NULL, SAMPLE("hyperfine/sample-asciidoc"));
    assert_speedups(ONE_CURVE, NULL, SAMPLE("hyperfine/sample-console"));
    g_autoptr(Run) result = run_ok("perfmine speedup data/tables/hyperfine.json");
    g_assert_cmpstr(cell(result, 3, "series"), ==, "pack -9 -T{threads} big.tar");
    g_assert_cmpstr(cell(result, 3, "runs"), ==, "3");
    assert_near(number(result, 3, "stddev"), 0.1, 1e-9);
}

static void test_pytest_and_go(void)
{
    assert_speedups(ONE_CURVE, NULL, SAMPLE("pytest-benchmark/sample"));
    assert_speedups("1:1 4:2", NULL, SAMPLE("pytest-benchmark/sample") " -m mean");
    assert_speedups(
        "BenchmarkPool-4/1:1 BenchmarkPool-4/2:1.5 BenchmarkStep/size=10/1:1 BenchmarkStep/size=10/4:3.2",
        "FAIL", SAMPLE("go-benchmark/sample"));
    assert_speedups("1:1 4:4", "skipped", SAMPLE("go-benchmark/sample") " -m MB/s");
}

static void test_reframe(void)
{
    assert_speedups("8:1 32:3.2", "the first is taken", SAMPLE("reframe/sample-3"));
    /* 100/45. */
    assert_speedups("8:1 32:2.22", NULL, SAMPLE("reframe/sample-3") " -m runtime_real");
    assert_speedups(ONE_CURVE, "result fail", SAMPLE("reframe/sample-4"));
    assert_refused(1, ":3: the line has too few fields", "head -c 250 %s | perfmine speedup -",
                   SAMPLE("reframe/sample-4"));
}

TEST_SUITE(records)
{
    g_test_add_func("/records/shapes-of-one-curve", test_shapes_of_one_curve);
    g_test_add_func("/records/shapes-of-two-curves", test_shapes_of_two_curves);
    g_test_add_func("/records/nested-timers-are-phases", test_nested_timers_are_phases);
    g_test_add_func("/records/bad-json", test_bad_json);
    g_test_add_func("/records/google-benchmark", test_google_benchmark);
    g_test_add_func("/records/google-threads-of-unknown-version", test_google_threads_of_unknown_version);
    g_test_add_func("/records/each-benchmark-is-a-series", test_each_benchmark_is_a_series);
    g_test_add_func("/records/hyperfine", test_hyperfine);
    g_test_add_func("/records/pytest-and-go", test_pytest_and_go);
    g_test_add_func("/records/reframe", test_reframe);
    return g_test_run();
}
