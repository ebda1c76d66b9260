/* The verdict of regress. The histories are synthetic, and their levels are worked out by hand. */
#include <math.h>
#include <string.h>

#include "stats/numeric/change_points.h"
#include "tests/support/expect.h"

#define FAILS "; test $? = 3"

/* Writes the timing table h, with four commits at each level and 0.2% noise. Its first commit is c0. */
static void write_levels(const char *levels)
{
    g_auto(GStrv) words = g_strsplit(levels, " ", -1);
    g_autoptr(GString) text = g_string_new("commit,time\n");
    for (size_t i = 0; words[i / 4]; i++)
        g_string_append_printf(text, "c%zu,%.9g\n", i,
                               g_ascii_strtod(words[i / 4], NULL) * (i % 4 % 3 ? 1.002 : 0.998));
    write_file("h", text->str);
}

static void test_present_against_best(void)
{
    static const struct {
        const char *levels, *blamed;
        double slowdown;
    } cases[] = {
        {"10 20 19", "fail|", 90},       {"10 10.4 10.8 11.2", "fail|fail|fail", 12},
        {"10 8 10", "|fail", 25},        {"10 20 10.3", "|", 3},
        {"10 20 10.3 12", "||fail", 20}, {"20 15 10", "|", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_levels(cases[i].levels);
        g_autoptr(Run) gate = run("perfmine regress h --show gate");
        g_assert_cmpint(gate->status, ==, cases[i].slowdown > 5 ? 3 : 0);
        assert_near(number(gate, 0, "slowdown_percent"), cases[i].slowdown, 1e-6);
        expect_column("gate", cases[i].blamed, "perfmine regress h || true");
        g_autoptr(Run) diagnosis = run_ok("perfmine diagnose h");
        g_assert_cmpint(strstr(diagnosis->out, ",regression,") != NULL, ==, gate->status == 3);
    }
}

static void test_baseline_and_limit(void)
{
    write_levels("10 20 19");
    expect_column("best", "10", "perfmine regress h --baseline c3 --show gate" FAILS);
    expect_column("best", "19", "perfmine regress h --baseline c4 --show gate");
    shell("perfmine regress h --baseline h:6");
    assert_refused(1, "'c99' names no run", "perfmine regress h --baseline c99");
    expect_remark("above the limit of 18 s", "perfmine regress h --baseline c4 --limit 18" FAILS);
    shell("perfmine regress h --baseline c4 --limit 19");
    write_file("rate", "commit,gflops\nc0,50\n");
    shell("perfmine regress rate --limit 40 && { perfmine regress rate --limit 60" FAILS "; }");
}

static void test_accepting(void)
{
    write_levels("10 12");
    expect_remark("add --accept c4", "perfmine regress h" FAILS);
    expect_remark("since the accepted run h:6", "perfmine regress h --accept c4");
    expect_remark("'c44' names no run", "perfmine regress h --accept c44" FAILS);
    shell("sed '1s/$/,accepted/; 1!s/$/,/; /^c4/s/$/new solver/' h > marked && perfmine regress marked");
    write_levels("10 12 14");
    expect_column("since", "c8", "perfmine regress h --accept c4 --show gate" FAILS);

    shell("(echo commit,benchmark,time; for c in 1 2 3 4 5 6 7 8; do for b in fft lu; do "
          "echo abcdef${c}0,$b,$((c > 4 ? 20 : 10)); done; done) > two");
    write_file("accepted", "# slowdowns\nabcdef5 fft  # more accurate\n\n");
    expect_column("gate", "pass|fail", "perfmine regress two --accept @accepted --show gate" FAILS);
    if (!skip_without("gnuplot"))
        shell("perfmine regress two --accept @accepted --plot two.svg; test $(grep -c 'fails the gate' "
              "two.svg) = 1");
    shell("perfmine regress two --accept abcdef50123456789");

    shell("perfmine import s.db data/history && perfmine tag s.db --where trial=r6 --set accepted=yes && "
          "perfmine regress s.db && ! perfmine diagnose s.db | grep ,regression,");
}

static void test_series(void)
{
    /* A benchmark that is new, or that is listed after the other, is no step in the other's history. */
    write_file("h", "commit,benchmark,time\na,fft,1\nb,fft,1\nc,fft,1\nd,fft,1\nd,lu,9\n");
    expect_remark("not judged", "perfmine regress h");
    write_file("h", "benchmark,time\nfft,1\nfft,1\nfft,1\nlu,9\nlu,9\nlu,9\n");
    expect_column("series", "fft|lu", "perfmine regress h --show gate");
    shell("(echo commit,python_version,time; for c in a b c d e f; do echo $c,3.9,10; echo $c,3.12,8; done; "
          "echo g,3.9,10) > h");
    expect_column("present", "10|8", "perfmine regress h --show gate");
    expect_remark("commit g has no run of", "perfmine regress h");

    write_file("h", "commit,time,compile_time\na,1,5\nb,1,5\nc,1,9\nd,1,9\n");
    expect_remark("compile_time rose by 80.0%", "perfmine regress h -m compile_time" FAILS);
}

static void test_last_run_without_result(void)
{
    shell(
        "(echo commit,benchmark,time,exit_code; for c in a b c d; do echo $c,fft,1,0; echo $c,lu,2,0; done; "
        "echo e,fft,0.1,139; echo e,lu,2,0) > h");
    expect_remark("the last run of fft, h:10 (commit e), has failed", "perfmine regress h" FAILS);
    expect_column("gate", "pass|fail", "perfmine regress h --show gate" FAILS);
    shell("perfmine import failed.db h && perfmine regress failed.db" FAILS);
    shell("echo f,fft,1,0 >> h && perfmine regress h");
    expect_remark("the last run of qr", "echo f,qr,,0 >> h && perfmine regress h" FAILS);
}

static void test_two_kinds_of_runner(void)
{
    /* Runner b is 20% slower, and runs the last three commits. */
    static const char rows[] =
        "(echo commit,runner,time; for r in a b a a b a b b a b a a b b b; do n=$((n+1)); "
        "t=10; [ $r = b ] && t=12; echo c$n,$r,$((t + (n >= %d))).0$((n %% 3)); done) > h";
    shell(rows, 99);
    expect_column("series", "a|b", "perfmine regress h --show gate");
    shell(rows, 14);
    expect_column("gate", "pass|fail", "perfmine regress h --show gate" FAILS);
    /* Only a ran commit c12. */
    shell(rows, 12);
    shell("perfmine regress h --accept c12 && perfmine regress h --baseline c12");
    shell("perfmine regress h --accept 'c12 a'" FAILS);
    shell("sed -i 's/,1[123]\\./,10./' h");
    expect_column("series", "", "perfmine regress h --show gate");
}

static void test_other_measures(void)
{
    write_file("h", "commit,max_rss_mb\na,500\nb,500\nc,700\nd,700\n");
    expect_remark("from 500 MB to 700 MB", "perfmine regress h" FAILS);
    shell("(echo commit,name,value,unit; for c in 1 2 3 4; do echo c$c,fft,5,ms; "
          "echo c$c,lu,$((c > 2 ? 50 : 100)),ops/s; done) > h");
    assert_refused(1, "--where unit=ops/s", "perfmine regress h");
    expect_remark("fell by 50.0%", "perfmine regress h --where unit=ops/s" FAILS);
    expect_column("present", "0.005", "perfmine regress h --where 'unit!=ops/s' --show gate");
}

static void test_observations(void)
{
    write_file("h", "commit,time\na,10\nb,11\nc,10\na,10.2\nb,11.2\nc,10.4\na,30\nb,11.1\nc,10.2\n");
    g_autoptr(Run) levels = run_ok("perfmine regress h --show levels");
    expect_numbers(levels, "value", 10.2, 11.1, 10.2);
    expect_numbers(levels, "repeats", 3, 3, 3);

    /* The machine may change under one commit. */
    shell("(echo date,commit,time; for d in 1 2 3 4 5 6 7 8; do for r in 1 2; do "
          "echo 2025-01-0${d}T02:0$r:00,c$((d > 2 ? 3 : d)),$((d > 5 ? 15 : 10)); done; done) > h");
    expect_remark("add --accept 2025-01-06T02:01:00", "perfmine regress h" FAILS);
    shell("perfmine regress h --accept 2025-01-06");

    shell("(echo commit,mean,stddev,runs; for t in 10 10.1 9.9 10 10.1; do echo c$((n=n+1)),$t,0.1,4; done) "
          "> h");
    shell("(cat h; echo c6,13,0.1,4) > sure && perfmine regress sure" FAILS);
    shell("(cat h; echo c6,13,4,4) > unsure && perfmine regress unsure");
}

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* Twelve commits that differ by 3% noise, with five rows each that differ by 0.5%. */
static void test_repeats_raise_no_alarm(void)
{
    enum {
        HISTORIES = 20
    };
    size_t count = g_test_thorough() ? 1000 : HISTORIES, failed = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t h = 0; h < count; h++) {
        g_autoptr(GString) text = g_string_new("commit,time\n");
        for (int c = 0; c < 12; c++) {
            double own = 10 + 0.3 * normal(random);
            for (int r = 0; r < 5; r++)
                g_string_append_printf(text, "c%d,%.6g\n", c, own + 0.05 * normal(random));
        }
        write_file("h", text->str);
        g_autoptr(Run) regress = run("perfmine regress h");
        failed += regress->status != 0;
    }
    g_test_message("the gate fails %zu of %zu", failed, count);
    g_assert_cmpuint(failed, <=, count / HISTORIES);
}

/* The levels tile any series, and stay the same in another unit and for the inverse, as of a rate. */
static void test_levels_of_any_series(void)
{
    enum {
        LONGEST = 60
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 300; round++) {
        size_t count = (size_t)g_rand_int_range(random, PM_FEWEST_FOR_CHANGE_POINTS, LONGEST), next = 0;
        double values[LONGEST], inverses[LONGEST], level = 1;
        bool isolated[LONGEST];
        for (size_t i = 0; i < count; i++) {
            level *= g_rand_double(random) < 0.1 ? exp(0.3 * normal(random)) : 1;
            values[i] = level * exp((g_rand_double(random) < 0.1 ? 0.3 : 0.01) * normal(random));
            inverses[i] = 1000 / values[i];
        }
        PmChangePointSearch search = {.tests = 1, .least_change = 0.01, .least_last = 1 + (size_t)round % 4};
        g_autoptr(GArray) segments = pm_find_change_points(values, count, &search, isolated);
        search.higher_is_better = true;
        g_autoptr(GArray) others = pm_find_change_points(inverses, count, &search, isolated);
        g_assert_cmpuint(segments->len, ==, others->len);
        for (size_t s = 0; s < segments->len; s++) {
            PmSegment segment = g_array_index(segments, PmSegment, s);
            g_assert_cmpuint(segment.first, ==, next);
            g_assert_cmpuint(segment.first, ==, g_array_index(others, PmSegment, s).first);
            g_assert_true(segment.count > 0 && segment.mean > 0 && (s == 0 || segment.p_value <= 0.02));
            next += segment.count;
        }
        g_assert_cmpuint(next, ==, count);
    }
}

/* A repository whose ./bench prints the seconds that the file `seconds` gives a benchmark, and fails if it
 * gives none. It holds the manual's script of this name. */
static void start_repository(const char *script)
{
    shell("rm -rf repo && git init -q repo && cd repo && sed -n \"/^cat > %s <</,/^EOF/p\" "
          "'%s/docs/guide/ci.md' | "
          "bash",
          script, SOURCE_DIR);
    write_file("repo/Makefile", "all:\n");
    write_file("repo/bench",
               "#!/bin/sh\ngrep \"^$1 \" \"$(dirname \"$0\")/seconds\" | cut -d' ' -f2 | grep .\n");
    write_file("repo/accepted-slowdowns.txt", "");
    shell("chmod +x repo/bench");
}

/* Commits these times, and returns the status of the line. */
static int commit_and_run(const char *seconds, const char *line)
{
    write_file("repo/seconds", seconds);
    g_autoptr(Run) ran =
        run("cd repo && git add Makefile bench seconds && git -c user.name=a -c user.email=a@example.org "
            "-c commit.gpgsign=false commit -q --allow-empty -m change && export -f perfmine; %s",
            line);
    g_test_message("%s", ran->err);
    return ran->status;
}

static void test_recipe_for_a_pull_request(void)
{
    if (skip_without("git") || skip_without("make"))
        return;
    start_repository("check-pr.sh");
    commit_and_run("fft 1\nlu 2\n", "true");
    g_assert_cmpint(commit_and_run("fft 1.02\nlu 1.5\n", "bash check-pr.sh HEAD~"), ==, 0);
    g_assert_cmpint(commit_and_run("fft 1.2\nlu 1.5\n", "bash check-pr.sh HEAD~"), ==, 3);
    g_assert_cmpint(commit_and_run("lu 1.5\n", "bash check-pr.sh HEAD~"), ==, 3);
}

static void test_recipe_for_a_nightly_history(void)
{
    if (skip_without("git") || skip_without("make"))
        return;
    start_repository("nightly.sh");
    for (int night = 0; night < 4; night++)
        g_assert_cmpint(commit_and_run("fft 1\nlu 2\n", "bash nightly.sh"), ==, 0);
    g_assert_cmpint(commit_and_run("fft 1.3\nlu 2\n", "bash nightly.sh"), ==, 3);
    shell("cd repo && echo $(git rev-parse HEAD) fft > accepted-slowdowns.txt");
    g_assert_cmpint(commit_and_run("fft 1.3\nlu 2\n", "bash nightly.sh"), ==, 0);
    g_assert_cmpint(commit_and_run("lu 2\n", "bash nightly.sh"), ==, 3);
}

/* In the first row, a name without a time looks like the title of a section. */
static void test_first_benchmark_crashes(void)
{
    write_file("before.csv", "benchmark,time\nfft,10\nlu,20\n");
    write_file("after.csv", "benchmark,time\nfft,\nlu,20\nlu,20.1\n");
    g_autoptr(Run) crashed = run("perfmine diff before.csv after.csv --threshold 5");
    g_assert_cmpint(crashed->status, ==, 3);
    write_file("sections.csv", "benchmark,time\nCPU,\nfft,10\nlu,20\nGPU,\nfft,1\nlu,2\n");
    expect_column("compared", "4", "perfmine diff sections.csv sections.csv --threshold 5 --show summary");
}

TEST_SUITE(gate)
{
    g_test_add_func("/gate/first-benchmark-crashes", test_first_benchmark_crashes);
    g_test_add_func("/gate/present-against-best", test_present_against_best);
    g_test_add_func("/gate/baseline-and-limit", test_baseline_and_limit);
    g_test_add_func("/gate/accepting", test_accepting);
    g_test_add_func("/gate/series", test_series);
    g_test_add_func("/gate/no-result", test_last_run_without_result);
    g_test_add_func("/gate/runners", test_two_kinds_of_runner);
    g_test_add_func("/gate/other-measures", test_other_measures);
    g_test_add_func("/gate/observations", test_observations);
    g_test_add_func("/gate/repeats", test_repeats_raise_no_alarm);
    g_test_add_func("/gate/any-series", test_levels_of_any_series);
    g_test_add_func("/gate/recipe/pull-request", test_recipe_for_a_pull_request);
    g_test_add_func("/gate/recipe/nightly", test_recipe_for_a_nightly_history);
    return g_test_run();
}
