/* Synthetic Extra-P files. Every expected number is worked out by hand. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"

/* The samples hold one study in each syntax. Its runs take 8 and 10 s at p = 2, and 4 and 5 s at p = 4. */
static void test_every_syntax(void)
{
    static const char *const syntaxes[] = {"text", "json", "json-lines", "legacy-json"};
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        g_autofree char *path = g_strconcat(SOURCE_DIR "/tests/inputs/extrap/sample-", syntaxes[i], NULL);
        g_autofree char *text = read_file(path);
        write_file("study/file", text);
        expect_column("trial", "p2.r1|p2.r2|p4.r1|p4.r2", "perfmine info study");
        g_autoptr(Run) speedup = run_ok("perfmine speedup study/file");
        expect_numbers(speedup, "cores", 2, 4);
        expect_numbers(speedup, "time", 9, 4.5);
        expect_numbers(speedup, "stddev", sqrt(2), sqrt(0.5));
        assert_contains(speedup->err, "a run's time is the mean");
        assert_contains(speedup->err, "taken as seconds");
        expect_output("trial,event,group,calls,exclusive,inclusive,percent,min,max,stddev,present,category,"
                      "total,total_calls,mean_present\n"
                      "p2.r2,solve,,,9,9,90,,,,,compute,,,\np2.r2,main,,,1,10,10,,,,,compute,,,\n",
                      "perfmine profile study --where trial=p2.r2");
        mangle_everywhere("extrap", text, g_str_has_suffix(syntaxes[i], "json") ? strlen(text) : 0);
    }
    expect_column("time", "0.009|0.0045", "perfmine speedup study --time-unit ms");
    assert_refused(1, "needs each rank; give the profiles", "perfmine cluster study");
    assert_refused(1, "--ranks needs each rank", "perfmine info study --ranks 1");
}

static void test_members_in_any_order(void)
{
    write_file("late.json", "{\"measurements\": {\"main\": {\"time\": [{\"values\": [6], \"point\": [1]},"
                            "{\"values\": [4], \"point\": [2]}]}}, \"parameters\": [\"p\"]}");
    expect_column("time", "6|4", "perfmine speedup late.json");
}

static void test_unit_in_name(void)
{
    write_file("named", "PARAMETER p\nPOINTS 1 2\nMETRIC time_ms\nDATA 6000\nDATA 4000\n");
    expect_column("time", "6|4", "perfmine speedup named");
}

static void test_counts(void)
{
    write_file("hybrid", "PARAMETER ranks threads\nPOINTS (2 3) (4 3)\nDATA 6\nDATA 4\n");
    expect_column("cores", "6|12", "perfmine speedup hybrid");
    expect_column("cores", "2|4", "perfmine speedup hybrid --by ranks");
    expect_column("metrics", "value|value", "perfmine info hybrid");
    write_file("open", "PARAMETER x\nPARAMETER y\nPOINTS (1 0.5) (2 0.5)\nPOINTS (1 7) (2 7)\n"
                       "DATA 6\nDATA 4\nDATA 8\nDATA 2\n");
    shell("perfmine import open.db open");
    for (const char *const *input = (const char *const[]){"open", "open.db", NULL}; *input; input++) {
        expect_column("cores", "|||", "perfmine info %s", *input);
        assert_refused(2, "as in --by 'x'", "perfmine speedup %s", *input);
        expect_column("speedup", "1|1.5|1|4", "perfmine speedup %s --by x --series y", *input);
        expect_remark("differ in y, which makes 2 series", "perfmine speedup %s --by x", *input);
    }
}

/* b's mean, 3, stands in for its third value. */
static void test_uneven_repetitions_and_visits(void)
{
    write_file("uneven",
               "PARAMETER p\nPOINTS 1\nMETRIC time\nREGION a\nDATA 10 20 30\nREGION a->x->b\nDATA 2 4\n"
               "METRIC visits\nDATA 6\n");
    expect_column("time", "12|24|33", "perfmine info uneven");
    expect_remark("its mean stands in", "perfmine info uneven");
    expect_column("exclusive", "0.5",
                  "perfmine profile uneven -m time/calls --events b --where repetition=3");
    expect_column("inclusive", "33|3|3", "perfmine profile uneven --where repetition=3");
}

static void test_bad_input(void)
{
    static const char *const cases[][2] = {
        {"PARAMETER p\nPOINTS 1 2\nREGION a\nDATA 1\n", "bad:4: region 'a' has 1 DATA line for 2 points"},
        {"PARAMETER p\nPOINTS 1\nDATA 1\nDATA 1\n", "2 DATA lines for 1 point"},
        {"PARAMETER p\nPOINTS 1\nDATA 1\nREGION b\n", "region 'b' has 0 DATA lines"},
        {"PARAMETER p\nPOINTS 1\nDATA 1,5\n", "bad:3: '1,5' is no number"},
        {"PARAMETER p\nPOINTS 1\nDATA nan\n", "'nan' is no number"},
        {"PARAMETER p n\nPOINTS 1 2\n", "1 value for 2 parameters"},
        {"PARAMETER p\nPOINTS (1\n", "parentheses"},
        {"PARAMETER p\nPOINTS 1\nPARAMETER n\n", "before the points"},
        {"PARAMETER p p\nPOINTS 1\n", "a name of its own"},
        {"PARAMETER p\nPOINTS 1\nVALUES 1\n", "'VALUES' is no keyword"},
        {"PARAMETER p\nPOINTS 1\n", "no measurements"},
        {"{\"params\": {\"p\": 1}, \"value\": 1}\n{\"params\": {\"q\": 1}, \"value\": 1}",
         "bad:2: 'p' is missing"},
        {"{\"params\": {\"p\": 1}, \"value\": []}", "'value' is missing"},
        {"{\"callpaths\": [], \"measurements\": [{\"coordinate_id\": 3, \"value\": 1}]}",
         "measurement 1: coordinate_id 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("bad", cases[i][0]);
        assert_refused(1, cases[i][1], "perfmine info bad");
    }
}

static void test_limits(void)
{
    assert_refused(1, "more than 100000 trials",
                   "{ printf 'PARAMETER p\\nPOINTS 1\\nDATA '; seq -s ' ' 100001; } | perfmine info -");
    assert_refused(1, "more than 4096 metrics",
                   "{ printf 'PARAMETER p\\nPOINTS 1\\n'; seq 4097 | sed 's/.*/METRIC m&\\nDATA 1/'; } | "
                   "perfmine info -");
    /* 20000 copies of a name of 100000 bytes. */
    assert_refused(1, "names in its trials would take more than 1024 MB",
                   "{ printf 'PARAMETER p\\nPOINTS 1\\nREGION %%0100000d\\nDATA ' 0; seq -s ' ' 20000; } | "
                   "perfmine info -");
}

TEST_SUITE(extrap)
{
    g_test_add_func("/extrap/every-syntax", test_every_syntax);
    g_test_add_func("/extrap/members-in-any-order", test_members_in_any_order);
    g_test_add_func("/extrap/unit-in-name", test_unit_in_name);
    g_test_add_func("/extrap/counts", test_counts);
    g_test_add_func("/extrap/uneven-repetitions-and-visits", test_uneven_repetitions_and_visits);
    g_test_add_func("/extrap/bad-input", test_bad_input);
    g_test_add_func("/extrap/limits", test_limits);
    return g_test_run();
}
