/* --rename, --category, --level category and --region. The profiles are synthetic, and the numbers are worked
 * out by hand. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define ROW(name, calls, exclusive, inclusive, group) \
    "\"" name "\" " #calls " 0 " #exclusive "E6 " #inclusive "E6 0 GROUP=\"" group "\"\n"
#define STAGES "--rename 'stage_.*=stage'"

/* main (1 s) calls MPI_Wait (2 s) and stage_a (3 s), which calls stage_b (4 s), which calls MPI_Wait (6 s).
 */
/* clang-format off */
#define FLAT_ROWS \
    ROW("main", 1, 1, 16, "TAU_USER") \
    ROW("stage_a", 1, 3, 13, "TAU_USER") \
    ROW("stage_b", 2, 4, 10, "TAU_USER") \
    ROW("MPI_Wait()", 5, 8, 8, "MPI")
#define PATH_ROWS \
    ROW("main => MPI_Wait()", 1, 2, 2, "MPI") \
    ROW("main => stage_a", 1, 3, 13, "TAU_CALLPATH") \
    ROW("main => stage_a => stage_b", 2, 4, 10, "TAU_CALLPATH") \
    ROW("main => stage_a => stage_b => MPI_Wait()", 4, 6, 6, "MPI")
/* clang-format on */

static void write_samples(void)
{
    write_profile("run/profile.0.0.0", "TIME", "", FLAT_ROWS PATH_ROWS);
    write_profile("flat/profile.0.0.0", "TIME", "", FLAT_ROWS);
    write_file("stacks.folded", "main;MPI_Init;poll 8\nmain;MPI_Init;setup 16\nmain;solve;MPI_Wait;poll 4\n"
                                "main;solve;poll 1\nmain;solve 2\n");
}

static void test_merged_subtrees_count_once(void)
{
    shell("perfmine import runs.db run && perfmine export run " STAGES " -o renamed.csv");
    const char *const inputs[] = {"run " STAGES, "runs.db " STAGES, "renamed.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        expect_output("event,calls,exclusive,inclusive\nMPI_Wait(),5,8,8\nstage,3,7,13\nmain,1,1,16\n",
                      "perfmine profile %s | cut -d, -f2,4-6", inputs[i]);
        expect_column("inclusive", "16|13|10|6|2", "perfmine tree %s", inputs[i]);
    }
    expect_column("event", "MPI_Wait()|stage_b|stage_a|main", "perfmine profile runs.db");
}

static void test_nesting_is_not_guessed(void)
{
    expect_column("inclusive", "8||16", "perfmine profile flat " STAGES);
    expect_remark("inclusive value of stage is unknown", "perfmine profile flat " STAGES);
    assert_refused(1, "'stage' is unknown", "perfmine matrix flat --value inclusive " STAGES);
    /* f calls g, which the paths of a phase do not show, so 5 + 3 would count 3 s twice. */
    write_profile("phase/profile.0.0.0", "TIME", "",
                  ROW("main", 1, 1, 6, "TAU_PHASE") ROW("f", 1, 2, 5, "TAU_USER")
                      ROW("g", 1, 3, 3, "TAU_USER") ROW("main => f", 1, 2, 5, "TAU_CALLPATH")
                          ROW("main => g", 1, 3, 3, "TAU_CALLPATH"));
    expect_column("inclusive", "|6", "perfmine profile phase --level callpath --rename 'f|g=h'");
}

static void test_new_names(void)
{
    expect_column("event", "MPI_Wait()|b|a|main", "perfmine profile run --rename 'stage_(.)=\\1'");
    expect_column("event", "MPI_Wait()|first|rest|main",
                  "perfmine profile run --rename stage_b=first --rename 'stage_.=rest'");
    expect_column("category", "MPI|compute|compute|compute", "perfmine profile run --rename MPI_Wait=halo");
    expect_remark("merges waiting with other time", "perfmine profile run --rename 'MPI_Wait|main=rest'");

    write_trial("old", "", "void solve_v1(int) [{a.c} {3}]|io", 1, (double[]){4, 1});
    write_trial("new", "", "void solve(int) [{a.c} {9}]|io", 1, (double[]){6, 1});
    g_autoptr(Run) diff = run_ok("perfmine diff old new --rename solve_v1=solve");
    assert_near(number(diff, row_where(diff, "event", "solve"), "ratio"), 1.5, 0);
}

static void test_counters_follow_their_paths(void)
{
    write_file("counted/profile.0.0.0",
               "4 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n" FLAT_ROWS
               "0 aggregates\n3 userevents\n# eventname numevents max min mean sumsqr\n"
               "\"Cells\" 3 5 2 3 33\n\"Cells : main => stage_a\" 2 2 2 2 8\n"
               "\"Cells : main => stage_b\" 1 5 5 5 25\n");
    expect_output("counter,path,count,total\nCells,main => stage,3,9\n",
                  "perfmine counters counted --show contexts " STAGES " | cut -d, -f1-4");
    assert_refused(1, "matches no whole name", "perfmine counters counted --rename absent=x");
}

static void test_rule_files(void)
{
    write_file("names.txt", "\xef\xbb\xbf# stages\r\n\r\n'stage_.*=stage'  # both\r\n absent = x\r\n");
    expect_column("exclusive", "8|7|1", "perfmine profile run --rename @names.txt");
    expect_remark("names.txt:4: 'absent' matches no event", "perfmine profile run --rename @names.txt");
    write_file("kinds.txt", "I/O=stage_a\nmine=stage_.\n");
    expect_column("event", "MPI|mine|I/O|compute",
                  "perfmine profile run --level category --category @kinds.txt");
    write_file("bad.txt", "main=top\nstage\n");
    assert_refused(2, "bad.txt:2: --rename: 'stage' is not of the form",
                   "perfmine profile run --rename @bad.txt");
    assert_refused(1, "absent.txt: No such file", "perfmine profile run --rename @absent.txt");
    assert_refused(2, "names.txt", "perfmine profile run --rename @names.txt --format csv -o names.txt");
}

static void test_bad_rules(void)
{
    const struct {
        int status;
        const char *cause, *options;
    } cases[] = {
        {2, "not of the form RE=NAME", "--rename main"},
        {2, "not of the form RE=NAME", "--rename 'main=a => b'"},
        {2, "not of the form NAME=RE", "--category =main"},
        {2, "not of the form NAME=RE", "--category @"},
        {2, "regular expression", "--rename '(=x'"},
        {2, "has no group \\2", "--rename 'stage_(.)=\\2'"},
        {2, "not in UTF-8", "--rename $'main=\\xe9'"},
        {2, "no inclusive value", "--level category --value inclusive"},
        {1, "did you mean 'stage_.*'?", "--rename 'stage_*=x'"},
        {1, "did you mean 'stage_.*=x'?", "--rename 'x=stage_.*'"},
        {1, "did you mean 'x=stage_.*'?", "--category 'stage_.*=x'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i].status, cases[i].cause, "perfmine profile run %s", cases[i].options);
}

static void test_categories_reach_every_analysis(void)
{
    expect_column("exclusive", "8|7|1", "perfmine profile run --level category --category 'mine=stage_.'");
    expect_column("event", "stage_b|stage_a", "perfmine profile run --group mine --category 'mine=stage_.'");
    expect_column("category", "compute|compute|MPI|MPI|MPI", "perfmine tree run --category mpi=stage_b");
    /* Of 16 s, 8 are outside MPI, and 4 without stage_b. A heading of one's own leaves a wait a wait. */
    const char *const cases[][2] = {{"MPI=stage_b", "0.25"}, {"halo=MPI_Wait", "0.5"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_column("communication_efficiency", cases[i][1],
                      "perfmine efficiency run --show pop --category %s", cases[i][0]);
    expect_column("exclusive", "28|3", "perfmine profile stacks.folded --level category");
    expect_column("event", "TAU_USER|compute",
                  "perfmine profile run --level group --category compute=MPI_Wait");
}

static void test_untimed_code_is_computation(void)
{
    write_trial("untimed", "", ".TAU application|MPI_Wait()", 2, (double[]){7, 1, 5, 3});
    expect_column("event", "compute|MPI", "perfmine profile untimed --level category");
    /* The worker idles for 5 s in its root, while the main thread runs untimed code. */
    write_profile("threads/profile.0.0.0", "TIME", "",
                  ROW(".TAU application", 1, 0, 8, "TAU_DEFAULT")
                      ROW("taupreload_main", 1, 5, 8, "TAU_UTILITY") ROW("loop", 1, 3, 3, "TAU_USER"));
    write_profile("threads/profile.0.0.1", "TIME", "",
                  ROW(".TAU application", 1, 5, 8, "TAU_DEFAULT") ROW("loop", 1, 3, 3, "TAU_USER"));
    expect_output("event,exclusive\ncompute,5.5\nruntime,2.5\n",
                  "perfmine profile threads --level category | cut -d, -f2,5");
}

static void test_region_holds_what_runs_inside(void)
{
    shell("perfmine import region.db run");
    const char *const inputs[] = {"run", "region.db"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        expect_output("event,calls,exclusive,percent\nMPI_Wait(),4,6,60\nstage_b,2,4,40\n",
                      "perfmine profile %s --region stage_b | cut -d, -f2,4,5,7", inputs[i]);
        expect_column("path", "stage_b|stage_b => MPI_Wait()", "perfmine tree %s --region stage_b",
                      inputs[i]);
    }
    expect_column("fraction", "0.6|0.4|0", "perfmine breakdown run --region stage_b");
    expect_column("communication_efficiency", "0.4", "perfmine efficiency run --show pop --region stage_b");
    expect_column("time", "7", "perfmine info run --region stage_a --exclude MPI_Wait");
    expect_column("exclusive", "4|3", "perfmine profile stacks.folded --region solve --level category");
}

static void test_region_without_paths(void)
{
    expect_column("time", "10", "perfmine info flat --region stage_b");
    expect_column("exclusive", "8|4|3|1", "perfmine profile flat --region main");
    assert_refused(1, "has no call paths", "perfmine breakdown flat --region stage_b");
    assert_refused(1, "has no call paths", "perfmine info flat --region stage_b --exclude MPI_Wait");
}

/* Of 31 samples, 24 lie below MPI_Init. Of the other 5 in poll, 4 lie below MPI_Wait. */
static void test_excluded_call_takes_its_samples(void)
{
    shell("perfmine import stacks.db stacks.folded");
    const char *const inputs[] = {"stacks.folded", "stacks.db"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        expect_column("time", "7", "perfmine info %s --exclude MPI_Init", inputs[i]);
        expect_output("event,exclusive,inclusive\npoll,5,5\nsolve,2,7\n",
                      "perfmine profile %s --exclude MPI_Init --top 2 | cut -d, -f2,5,6", inputs[i]);
        expect_column("exclusive", "4|3", "perfmine profile %s --exclude MPI_Init --level category",
                      inputs[i]);
        expect_column("time", "3", "perfmine info %s --exclude 'MPI_.*' --exclude setup", inputs[i]);
        expect_column("time", "3", "perfmine info %s --exclude MPI_Wait --region solve", inputs[i]);
    }
}

static void test_parent_below_its_children(void)
{
    write_profile("overlap/profile.0.0.0", "TIME", "",
                  ROW("main", 1, 1, 5, "TAU_USER") ROW("a", 1, 4, 4, "TAU_USER") ROW("b", 1, 3, 3, "TAU_USER")
                      ROW("main => a", 1, 4, 4, "TAU_CALLPATH") ROW("main => b", 1, 3, 3, "TAU_CALLPATH"));
    expect_remark("warning: main has 5 s, less than the 7 of the routines that it calls;",
                  "perfmine tree overlap");
    expect_remark("", "perfmine tree run");
}

TEST_SUITE(events)
{
    write_samples();
    g_test_add_func("/events/merged-subtrees", test_merged_subtrees_count_once);
    g_test_add_func("/events/unknown-nesting", test_nesting_is_not_guessed);
    g_test_add_func("/events/new-names", test_new_names);
    g_test_add_func("/events/counters", test_counters_follow_their_paths);
    g_test_add_func("/events/rule-files", test_rule_files);
    g_test_add_func("/events/bad-rules", test_bad_rules);
    g_test_add_func("/events/categories", test_categories_reach_every_analysis);
    g_test_add_func("/events/untimed-code", test_untimed_code_is_computation);
    g_test_add_func("/events/region", test_region_holds_what_runs_inside);
    g_test_add_func("/events/region-without-paths", test_region_without_paths);
    g_test_add_func("/events/excluded-call", test_excluded_call_takes_its_samples);
    g_test_add_func("/events/small-parent", test_parent_below_its_children);
    return g_test_run();
}
