/* The inputs are synthetic, or samples that must come back as they were. Expected files are written by hand
 * from the formats' layouts. */
#include <math.h>
#include <string.h>

#include "core/table/cell_text.h"
#include "loaders/export/export.h"
#include "tests/support/expect.h"
#include "tests/support/packing.h"

#define PAIR(key, value) "<attribute><name>" key "</name><value>" value "</value></attribute>"
#define HEAD(rows, pairs) \
#rows " templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>" PAIR( \
        "Metric Name", "TIME") pairs "</metadata>\n"
#define COUNTER(row) "0 aggregates\n1 userevents\n# eventname numevents max min mean sumsqr\n" row "\n"
#define COLUMNS "trial,rank,thread,event,metric,exclusive,inclusive,calls,child_calls,group,side,device\n"

static const char first_thread[] =
    HEAD(3, PAIR("cc", "a&#x3c;b&#xa;c")
                PAIR("Hostname", "n1")) "\"main\" 1 2 1500000 2000000.25 0 GROUP=\"A|B\" \n"
                                        "\"=f(\"x\", y) [THROTTLED]\" 2 0 500000 500000 0 GROUP=\"\" \n"
                                        "\"main => g\" 5000000000 0 0 0 0 GROUP=\"TAU_CALLPATH\" \n" COUNTER(
                                            "\"Bytes\" 2 Infinity 2 NaN 20");
static const char stream_thread[] =
    HEAD(1, PAIR("Hostname", "n2") PAIR(
                "CUDA Stream", "7")) "\"k\xf0\x9f\x98\x80\" 1 0 250000 250000 0 GROUP=\"\" \n0 aggregates\n";

static void write_run(void)
{
    write_file("run/profile.0.0.0", first_thread);
    write_file("run/profile.1.0.1", stream_thread);
}

static void test_csv_by_hand(void)
{
    write_run();
    expect_output(COLUMNS "run,0,0,main,TIME,1.5,2.00000025,1,2,A|B,host,\n"
                          "run,0,0,\"'=f(\"\"x\"\", y) [THROTTLED]\",TIME,0.5,0.5,2,0,,host,\n"
                          "run,0,0,main => g,TIME,0,0,5000000000,0,TAU_CALLPATH,host,\n"
                          "run,1,1,k\xf0\x9f\x98\x80,TIME,0.25,0.25,1,0,,device,0\n",
                  "perfmine export run");
    expect_remark("leaves out the metadata and counters", "perfmine export run");
    expect_column("rank", "1", "perfmine export run | perfmine matrix - --side device");
    expect_same_output(
        "perfmine export run",
        "perfmine export run -o r.tsv && grep -q 'trial\trank' r.tsv && perfmine export r.tsv");
}

static void test_decimal_comma(void)
{
    write_file("half.csv", "rank,event,exclusive\n0,\"f(a,b)\",1.500\n");
    expect_output("half.csv;0;0;\"f(a,b)\";time;1,5;;;;;host;\n",
                  "perfmine export half.csv --decimal-comma | tail -n 1");
    expect_same_output("perfmine export data/scaling",
                       "perfmine export data/scaling --decimal-comma | perfmine export -");
    expect_output(
        "cores;time;dt\n1;8,25;0,125\n",
        "printf 'cores,time,dt\\n1,8.25,0.125\\n' | perfmine export - --decimal-comma | cut -d ';' -f 1-3");
    assert_refused(2, "no decimal comma", "perfmine export half.csv --decimal-comma -o half.ppk");
}

static void test_text_comes_back_through_ppk(void)
{
    write_run();
    expect_remark("", "perfmine export run -o r.ppk && perfmine export r.ppk --to tau -o back");
    expect_output(first_thread, "cat back/profile.0.0.0");
    expect_output(stream_thread, "cat back/profile.1.0.1");
    expect_column("rank", "1", "perfmine matrix r.ppk --side device");
    /* Java writes U+1F600 as the surrogates D83D and DE00. */
    shell("gzip -dc r.ppk | LC_ALL=C grep -qa 'k\xed\xa0\xbd\xed\xb8\x80'");
}

static void test_ppk_by_hand(void)
{
    write_file("one/profile.0.0.0",
               HEAD(1, PAIR("cc", "gcc")) "\"main\" 1 0 2E6 3E6 0 GROUP=\"G\"\n" COUNTER("\"B\" 2 4 2 3 20"));
    g_autoptr(GString) header = g_string_new(NULL);
    pack(header, "i i ss i iii i", 0, 1, "cc", "gcc", 1, 0, 0, 0, 0);
    g_autoptr(GString) bytes = pack_start(2, 1, header);
    pack(bytes, "is is i sii is", 1, "TIME", 1, "G", 1, "main", 1, 0, 1, "B");
    pack(bytes, "i iii i i dddd i ii dddd", 1, 0, 0, 0, 1, 0, 1., 0., 2e6, 3e6, 1, 0, 2, 2., 4., 3., 20.);
    write_bytes("expected", bytes->str, bytes->len);
    shell("perfmine export one --format ppk | gzip -dc | cmp - expected");
}

static void test_samples_come_back(void)
{
    static const char *const samples[] = {"callpath", "counters", "hybrid", "memory-io", "packed/p08.ppk"};
    static const char *const outputs[] = {"out/", "out.ppk", "out.csv"};
    for (size_t s = 0; s < G_N_ELEMENTS(samples); s++) {
        for (size_t o = 0; o < G_N_ELEMENTS(outputs); o++) {
            shell("rm -rf out && perfmine export data/%s -o %s", samples[s], outputs[o]);
            shell("rows() { perfmine \"$@\" | cut -d, -f2- | grep -v '^trial,\\|^folder,' | sort; }; "
                  "rows export data/%s >a && rows export %s >b && test -s a && cmp a b",
                  samples[s], outputs[o]);
            if (o < 2)
                shell("rows() { perfmine info --show metadata $1 | cut -d, -f2- | grep -v "
                      "'^trial,\\|^folder,' | sort; }; "
                      "rows data/%s >a && rows %s >b && grep -q nodes a && cmp a b",
                      samples[s], outputs[o]);
        }
    }
    expect_same_output("perfmine export data/scaling -j1 --format ppk -o j1/ && cat j1/* | cksum",
                       "perfmine export data/scaling -j3 --format ppk -o j3/ && cat j3/* | cksum");
}

/* strtod is the judge. */
static void test_numbers_are_exact(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char text[PM_NUMBER_TEXT_SIZE];
    for (int i = 0; i < 50000; i++) {
        double number = i % 2 ? ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -90, 90))
                              : g_rand_int(random) / pow(10, g_rand_int_range(random, 0, 20));
        pm_format_exact(text, number);
        g_assert_cmpfloat(g_ascii_strtod(text, NULL), ==, number);
    }
    pm_format_exact(text, 0.1 + 0.2);
    g_assert_cmpstr(text, ==, "0.30000000000000004");
}

static void test_microseconds_give_the_same_seconds(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) text = g_string_new(COLUMNS);
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(text, "t,0,0,e%d,TIME,%.17g,1,1,0,,,\n", i,
                               ldexp(g_rand_double(random), i % 60) / 1e6);
    write_file("us.csv", text->str);
    expect_remark("", "perfmine export us.csv -o us/ && perfmine export us -o us.ppk");
    expect_same_output("perfmine export us.csv | cut -d, -f2-", "perfmine export us.ppk | cut -d, -f2-");
    /* By Python: x / 1e6 passes over this number as x goes from one double to the next. */
    write_file("gap.csv", COLUMNS "t,0,0,f,TIME,0.02876840498395757,1,1,0,,,\n");
    expect_remark("1 time will read back different in the last bit", "perfmine export gap.csv -o gap.ppk");
}

static void test_studies_and_selection(void)
{
    expect_same_output("perfmine speedup data/scaling",
                       "perfmine export data/scaling -o study/ && perfmine speedup study");
    expect_column("trial", "p02.ppk|p04.ppk",
                  "perfmine export data/scaling --where 'cores>1' --where 'cores<8' --to ppk -o few/ && "
                  "perfmine info few");
    expect_column("metrics", "CPU_TIME", "perfmine export data/counters -m cpu_time | perfmine info -");
    expect_column("threads", "2", "perfmine export data/hybrid --ranks 0 --threads 0-1 | perfmine info -");
    write_run();
    expect_output("n2\n", "perfmine export run --ranks 1 -o part/ && perfmine info part --show metadata | "
                          "sed -n 's/.*Hostname,//p'");
    write_file("odd.csv", "trial,rank,event,exclusive\n../up,0,f,1\n_../up,0,f,2\nMULTI__x,0,f,3\n");
    expect_column("time", "1|2|3", "perfmine export odd.csv -o odd/ && test ! -e up && perfmine info odd");
}

static void test_losses_are_told(void)
{
    write_file("loss.csv", "rank,event,metric,exclusive\n0,\"a\nb\",TIME,-1\n0,c,OPS,1\n");
    g_autoptr(Run) text = run_ok("perfmine export loss.csv -q -o loss/");
    assert_contains(text->err, "take its negative values for 0");
    assert_contains(text->err, "changed 1 text");
    assert_contains(text->err, "has no inclusive values");
    assert_contains(text->err, "has no counts of calls");
    expect_remark("metrics differ in events or calls", "perfmine export loss.csv -o loss.ppk");
    write_file("group.csv", "rank,event,exclusive,group\n0,f,1,\"a GROUP=\"\"b\"\n");
    expect_column("group", "a GROUP='b", "perfmine export group.csv -o group/ && perfmine profile group");
    write_file("merge.csv", "rank,event,exclusive\n0,\"a\nb\",1\n0,a b,1\n");
    assert_refused(1, "two events would be named 'a b'", "perfmine export merge.csv -o merge/");
    write_file("matrix.csv", "rank,a => b,c\n0,1,2\n");
    expect_remark("outside the flat profile: a => b", "perfmine export matrix.csv");

    g_autofree char *name = g_strnfill(70000, 'x');
    g_autofree char *row = g_strdup_printf(
        HEAD(1, PAIR("Starting Timestamp", "noon")) "\"\xe9%s\" 1 0 1 1 0\n" COUNTER("\"B\" 3E9 1 1 1 3E9"),
        name);
    write_file("big/profile.0.0.0", row);
    write_file("big/profile.1.0.0", HEAD(0, "") "0 aggregates\n");
    g_autoptr(Run) packed = run_ok("perfmine export big -o big.ppk");
    assert_contains(packed->err, "up to 2147483647");
    assert_contains(packed->err, "changed 1 text");
    assert_contains(packed->err, "'Starting Timestamp (text)'");
    g_autoptr(Run) rows = run_ok("perfmine export big.ppk");
    g_assert_cmpuint(strlen(cell(rows, 0, "event")), ==, 65535);
    assert_contains(rows->err, "leaves out 1 thread with no events");
}

static void test_metric_keeps_its_kind(void)
{
    static const char *const names[] = {"elapsed", "timesteps", "cpu time", "a/b", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (PmMetricKind kind = 0; kind <= PM_METRIC_COUNTER; kind++) {
            g_autoptr(PmTrial) trial = pm_trial_new("synthetic", &(PmRequest){0});
            pm_trial_add_metric(trial, names[i], kind);
            g_autoptr(PmExport) export = pm_export_new(trial, NULL, "CSV", g_strdup, NULL);
            g_assert_cmpint(pm_metric_kind(pm_export_metric(export, 0)->name), ==, kind);
        }
    }
}

static void test_timing_tables(void)
{
    write_file("t.csv", "threads;mesh;elapsed (ms)\n1;=a;8000\n2;=a;4000\n");
    expect_output("cores,time,threads,mesh,file\n1,8,1,'=a,t.csv\n2,4,2,'=a,t.csv\n",
                  "perfmine export t.csv");
    expect_same_output("perfmine speedup t.csv", "perfmine export t.csv | perfmine speedup -");
    write_file("u.csv", "nprocs,total,wall\n1,3,8\n2,3,5\n");
    expect_column("time", "8|5", "perfmine export u.csv -m wall | perfmine speedup -");
    assert_refused(1, "has only a run time", "perfmine export t.csv -o t.ppk");
    assert_refused(1, "do not fit in one CSV", "perfmine export t.csv data/hybrid");
}

static void test_refusals(void)
{
    assert_refused(2, "--format ppk -o DIR/", "perfmine export data/scaling -o all.ppk");
    assert_refused(2, "add -o DIR/", "perfmine export data/hybrid --format tau-text");
    assert_refused(2, "tau-ppk", "perfmine export data/hybrid --format json");
    assert_refused(2, "does not fit the name", "perfmine export data/hybrid --format csv -o x.ppk");
    assert_refused(2, "cannot write .db", "perfmine export data/hybrid -o x.db");
    assert_refused(2, "--top", "perfmine export data/hybrid --top 3");
    assert_refused(1, "no metric 'nope'", "perfmine export data/hybrid -m nope");
    assert_refused(1, "keep none of its threads", "perfmine export data/hybrid --ranks 9");
    write_run();
    assert_refused(2, "is not empty", "perfmine export data/hybrid -o run/");
    assert_refused(2, "is an input", "cp data/packed/p08.ppk in.ppk && perfmine export in.ppk -o in.ppk");
}

static void test_whole_or_absent(void)
{
    shell("mkdir -p place/empty");
    write_file("cut/profile.0.0.0", HEAD(1, ""));
    static const char *const outputs[] = {"new/", "empty", "x.csv", "new/ --format ppk"};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_refused(1, "file ends", "perfmine export data/counters data/hybrid cut -o place/%s",
                       outputs[i]);
        assert_refused(1, "cannot be written", "ulimit -f 1; perfmine export data/counters -o place/%s",
                       outputs[i]);
    }
    /* The pipe holds the command up after it has written two trials. */
    shell("mkfifo pipe; perfmine export -j1 data/counters data/hybrid pipe -o place/new/ & exec 3>pipe; "
          "ls place/.perfmine-*/hybrid/profile.0.0.0 && kill $! && ! wait $!");
    expect_output("place\nplace/empty\n", "find place");
    expect_column("threads", "6",
                  "cd place/empty && perfmine export ../../data/hybrid -o . && perfmine info .");
}

TEST_SUITE(export)
{
    g_test_add_func("/export/csv-by-hand", test_csv_by_hand);
    g_test_add_func("/export/text-comes-back-through-ppk", test_text_comes_back_through_ppk);
    g_test_add_func("/export/ppk-by-hand", test_ppk_by_hand);
    g_test_add_func("/export/samples-come-back", test_samples_come_back);
    g_test_add_func("/export/numbers-are-exact", test_numbers_are_exact);
    g_test_add_func("/export/microseconds-give-the-same-seconds", test_microseconds_give_the_same_seconds);
    g_test_add_func("/export/studies-and-selection", test_studies_and_selection);
    g_test_add_func("/export/losses-are-told", test_losses_are_told);
    g_test_add_func("/export/metric-keeps-its-kind", test_metric_keeps_its_kind);
    g_test_add_func("/export/timing-tables", test_timing_tables);
    g_test_add_func("/export/refusals", test_refusals);
    g_test_add_func("/export/whole-or-absent", test_whole_or_absent);
    g_test_add_func("/export/decimal-comma", test_decimal_comma);
    return g_test_run();
}
