/* Chrome's trace JSON, and through it the folding of all traces. All input is synthetic, and the expected
 * numbers are worked out by hand or by counting microseconds one by one. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *pytorch;

/* The text has ' for each quote. */
static void write_json(const char *path, const char *text)
{
    g_autofree char *json = g_strdup(text);
    write_file(path, g_strdelimit(json, "'", '"'));
}

/* The run lasts 20 us, until the collective ends. The step keeps 10 - 3, and aten::mm 3 - 1. */
static void test_pytorch(void)
{
    write_file("t.json", pytorch);
    expect_column("event", ".application|ProfilerStep|aten::mm|cudaLaunchKernel",
                  "perfmine profile t.json --threads 0");
    expect_column("exclusive", "1e-05|7e-06|2e-06|1e-06", "perfmine profile t.json --threads 0");
    expect_column("inclusive", "2e-05|1e-05|3e-06|1e-06", "perfmine profile t.json --threads 0");
    expect_column("group", "GPU collective|GPU kernel|GPU copy", "perfmine profile t.json --side device");
    expect_column("max", "1.2e-05|6e-06|1e-06", "perfmine profile t.json --side device");
    expect_column("threads", "4", "perfmine info t.json");
    g_autoptr(Run) metadata = run_ok("perfmine info t.json --show metadata --show-secrets");
    assert_contains(metadata->out, "Model G");
    g_assert_null(strstr(metadata->out, "hunter2"));
    expect_store_keeps("t.json", "--side device");
}

static void test_ranks_and_windows(void)
{
    write_file("run/b_17.json", pytorch);
    write_edited("run/a_23.json", pytorch, "\"rank\": 0", "\"rank\": 1");
    expect_column("ranks", "2", "perfmine info run");
    expect_same_output("perfmine profile run -j1", "perfmine profile run/*.json -j2");
    write_file("run/b_18.json", pytorch);
    expect_column("backward", "0|4e-06|0|2e-06", "perfmine matrix run");
    shell("sed 's/\\b70\\b/71/g' run/b_17.json >run/b_18.json");
    assert_refused(1, "both rank 0", "perfmine info run");
    shell("sed -i 's/\"world_size\": 2/\"world_size\": 4/' run/b_18.json");
    expect_column("ranks", "2|1", "perfmine info run");
    write_edited("run/a_23.json", pytorch, "\"dur\": 3", "\"dur\" 3");
    assert_refused(1, "a_23.json:5: is not valid JSON", "perfmine info run");
    expect_column("ranks", "1|1", "perfmine info run --skip-damaged");
}

static void test_begin_and_end(void)
{
    const char *const ends[] = {"", ",", "]", ",]"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *text =
            g_strconcat("[{'ph':'E','pid':1,'tid':1,'ts':0},{'ph':'E','pid':1,'tid':1,'ts':'5e6'},"
                        "{'ph':'B','name':'open','pid':1,'tid':1,'ts':0},{'ph':'B','name':'f','pid':'1','tid'"
                        ":1,'ts':2e6},"
                        "{'ph':'X','name':'f','pid':1,'tid':1,'ts':3e6,'tdur':1e6},{'ph':'X','name':'g','pid'"
                        ":1,'tid':1,'ts':7e6,'dur':2e6}",
                        ends[i], NULL);
        write_json("t.json", text);
        expect_remark("", "perfmine profile t.json");
        expect_column("event", "open|f|g|.application", "perfmine profile t.json");
        expect_column("inclusive", "9|3|2|9", "perfmine profile t.json");
    }
}

/* b starts in a and ends after it, so a loses only the 5 s that they share. */
static void test_overlap(void)
{
    write_json("t.json", "[{'ph':'X','name':'a','pid':1,'tid':1,'ts':0,'dur':1e7},{'ph':'X','name':'b','pid':"
                         "1,'tid':1,'ts':5e6,'dur':1e7}]");
    expect_column("exclusive", "10|5|0", "perfmine profile t.json");
    expect_column("inclusive", "10|10|15", "perfmine profile t.json");
}

#define LABEL(kind, pid, tid, text) \
    "{'ph':'M','name':'" kind "_name','pid':" #pid ",'tid':" #tid ",'args':{'name':'" text "'}},"
#define SECOND(name, pid, tid) "{'ph':'X','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':0,'dur':1e6},"

static void test_writers(void)
{
    const struct {
        const char *events, *ranks, *threads, *on_device;
    } writers[] = {
        {SECOND("f", 9, 0) SECOND("f", 10, 0) SECOND("f", 10, 1), "2", "3", NULL},
        {SECOND("op", 1, 0) SECOND("op", 2, 0) SECOND("op", 3, 0)
             LABEL("process", 1, 0, "/job:w/task:0/gpu:0 Compute")
                 LABEL("process", 2, 0, "/gpu:0/stream:all Compute")
                     LABEL("process", 3, 0, "/gpu:0/stream:12 Compute"),
         "1", "2", "op"},
        {LABEL("process", 1, 0, "/host:CPU") LABEL("process", 2, 0, "/device:GPU:0")
             LABEL("thread", 2, 1, "Stream #7(Compute)") LABEL("thread", 2, 2, "XLA Ops") SECOND("run", 1, 5)
                 SECOND("fusion", 2, 1) SECOND("again", 2, 2),
         "1", "2", "fusion"},
        {LABEL("process", 2, 0, "CPU HIP API") LABEL("process", 1, 0, "COPY") SECOND("hipFree", 2, 4)
             SECOND("CopyHostToDevice", 1, 1),
         "1", "2", "CopyHostToDevice"},
        {LABEL("process", 5, 0, "RANK 1 - CPU") LABEL("process", 6, 0, "RANK 0 - CPU")
             LABEL("process", 7, 0, "RANK 0 - IO") SECOND("f", 5, 1) SECOND("f", 6, 1) SECOND("g", 7, 1),
         "2", "3", NULL},
        {"{'ph':'B','name':'ALLREDUCE','pid':1,'ts':0},{'ph':'E','pid':1,'ts':4},{'ph':'X','name':'0','pid':"
         "2,'ts':1,'dur':1},",
         "1", "2", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autofree char *text = g_strconcat("{'traceEvents':[", writers[i].events, "{}]}", NULL);
        write_json("t.json", text);
        expect_column("ranks", writers[i].ranks, "perfmine info t.json");
        expect_column("threads", writers[i].threads, "perfmine info t.json");
        if (writers[i].on_device)
            expect_column("event", writers[i].on_device, "perfmine profile t.json --side device");
    }
}

enum {
    TICKS = 200,
    NAMES = 3
};

/* Adds random calls within [start, end) in a random order, and marks who runs at each microsecond. */
/* NOLINTNEXTLINE(misc-no-recursion): each level is shorter */
static void add_calls(GRand *random, int start, int end, GPtrArray *events, int *owner)
{
    for (int at = start + 1, length; at < end; at += length + g_rand_int_range(random, 0, 4)) {
        length = g_rand_int_range(random, 1, end - at + 1);
        int name = g_rand_int_range(random, 0, NAMES);
        g_ptr_array_insert(events, g_rand_int_range(random, 0, (int)events->len + 1),
                           g_strdup_printf("{'ph':'X','name':'f%d','pid':1,'tid':1,'ts':%d,'dur':%d}", name,
                                           1000 + at, length));
        for (int tick = at; tick < at + length; tick++)
            owner[tick] = name;
        add_calls(random, at, at + length, events, owner);
    }
}

static void test_any_window_of_any_nesting(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(19);
    for (int round = 0; round < 12; round++) {
        g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
        int owner[TICKS] = {0}, from = g_rand_int_range(random, 0, TICKS / 2),
            to = g_rand_int_range(random, from + 1, TICKS + 20);
        g_ptr_array_add(events,
                        g_strdup_printf("{'ph':'X','name':'f0','pid':1,'tid':1,'ts':1000,'dur':%d}", TICKS));
        add_calls(random, 0, TICKS, events, owner);
        g_ptr_array_add(events, NULL);
        g_autofree char *list = g_strjoinv(",", (GStrv)events->pdata), *text = g_strconcat("[", list, NULL);
        write_json("t.json", text);
        g_autoptr(Run) result = run_ok("perfmine profile t.json --between %dus,%dus --events 'f.'", from, to);
        int left = MIN(to, TICKS) - from;
        for (size_t row = 0; row < row_count(result); row++) {
            int ticks = 0;
            for (int tick = from; tick < MIN(to, TICKS); tick++)
                ticks += owner[tick] == cell(result, row, "event")[1] - '0';
            assert_near(number(result, row, "exclusive") * 1e6, ticks, 1e-9);
            left -= ticks;
        }
        g_assert_cmpint(left, ==, 0);
    }
}

/* TAU's `pid` is the rank, so a `tid` that equals it is no sign of the main thread. */
static void test_counted_ids(void)
{
    write_file("counted.json", "[{\"ph\":\"X\",\"name\":\"main\",\"pid\":1,\"tid\":0,\"ts\":0,\"dur\":2e6},"
                               "{\"ph\":\"X\",\"name\":\"work\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":1e6}]");
    expect_column("main", "2|0", "perfmine matrix counted.json");
}

static void test_windows(void)
{
    write_file("t.json", pytorch);
    expect_column("max", "2e-06|1e-06", "perfmine profile t.json --side device --between 9us,11us");
    /* The second file's clock starts 10 us later, so the run lasts 30 us. */
    write_file("late/0.json", pytorch);
    write_edited("late/1.json", pytorch, "\"rank\": 0, \"world_size\": 2},",
                 "\"rank\": 1, \"world_size\": 2}, \"baseTimeNanoseconds\": 10000,");
    expect_column("time", "5e-06", "perfmine info late --between 25us,");
    assert_refused(1, "ends after 2e-05 s", "perfmine profile t.json --between 1,2");
    assert_refused(2, "a later end", "perfmine profile t.json --between 2,1");
    assert_refused(1, "is no trace", "perfmine profile data/scaling/p08 --between 0,1");
}

static void test_damage(void)
{
    write_file("t.json", pytorch);
    shell("head -n 6 t.json >cut.json && { gzip <cut.json; gzip <t.json | head -c 12; } >cut.json.gz");
    expect_remark("is cut off", "perfmine info cut.json");
    expect_column("time", "1e-05", "perfmine info cut.json");
    expect_column("time", "1e-05", "perfmine info cut.json.gz");
    write_edited("bad.json", pytorch, "\"dur\": 10", "\"dur\": 1e300");
    assert_refused(1, "bad.json:6: an event's ts or dur", "perfmine info bad.json");
    write_json("none.json", "{'traceEvents':[]}");
    assert_refused(1, "holds no timed events", "perfmine info none.json");
    assert_refused(
        1, "nested more than 10000 deep",
        "{ echo [; yes '{\"ph\":\"X\",\"ts\":1,\"dur\":1},' | head -10001 || true; } | perfmine info -");
    mangle_everywhere("chrome-trace", pytorch, strlen(pytorch) - 1);
}

/* Each of 30,000 steps has 2 us of `fN` in 5 us of `step`, on lines of their own. Names and arguments that
 * look like the end of an event make some cuts wrong. */
static void test_file_is_shared_among_workers(void)
{
    for (int decoys = 0; decoys < 2; decoys++) {
        g_autoptr(GString) text = g_string_new("{'traceEvents':[{}");
        for (int i = 0; i < 30000; i++)
            g_string_append_printf(text,
                                   ",\n{'ph':'B','name':'step','ts':%d,'args':{%s}},{'ph':'X','name':'f%d','"
                                   "ts':%d,'dur':2},{'ph':'E','ts':%d}",
                                   5 * i, decoys && i > 15000 ? "'a':[{},{},'},{']" : "", i / 20000,
                                   5 * i + 1, 5 * i + 5);
        write_json("t.json",
                   g_string_append(text, "],'other':[{},{'ph':'X','name':'no','ts':0,'dur':1}]}")->str);
        expect_column("exclusive", "0.09|0.04|0.02", "perfmine profile t.json -j2 --events '^(step|f.|no)$'");
        expect_same_output("perfmine tree t.json -j1", "perfmine tree t.json -j3");
        assert_refused(1, ":14000: is not valid JSON", "sed '14000s/:/=/' t.json | perfmine info -j2 -");
    }
}

TEST_SUITE(chrome_trace)
{
    pytorch = read_sample("chrome-trace/sample");
    g_test_add_func("/chrome/pytorch", test_pytorch);
    g_test_add_func("/chrome/ranks-and-windows", test_ranks_and_windows);
    g_test_add_func("/chrome/begin-and-end", test_begin_and_end);
    g_test_add_func("/chrome/overlap", test_overlap);
    g_test_add_func("/chrome/writers", test_writers);
    g_test_add_func("/chrome/any-window-of-any-nesting", test_any_window_of_any_nesting);
    g_test_add_func("/chrome/counted-ids", test_counted_ids);
    g_test_add_func("/chrome/windows", test_windows);
    g_test_add_func("/chrome/file-is-shared-among-workers", test_file_is_shared_among_workers);
    g_test_add_func("/chrome/damage", test_damage);
    return g_test_run();
}
