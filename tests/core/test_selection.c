/* The options that choose what is analysed, and the tables of profile and matrix.
 * The profiles are synthetic, and the numbers worked out by hand. */
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define SOLVE "void ns::solve(int) [{s.cpp} {3,1}-{9,1}]"
#define ROW(name, calls, exclusive, inclusive, group) \
    "\"" name "\" " #calls " 0 " #exclusive "E6 " #inclusive "E6 0 GROUP=\"" group "\" \n"

/* Rank 0 takes 10 s and rank 1 takes 6 s. The rows after the first blank line repeat time. */
static void write_samples(void)
{
    /* clang-format off */
    write_profile("run/profile.0.0.0", "TIME", "",
                  ROW("main", 1, 1, 10, "TAU_DEFAULT")
                  ROW(SOLVE, 2, 6, 9, "TAU_USER")
                  ROW("MPI_Send()", 10, 2, 2, "MPI")
                  ROW("MPI_Sendrecv()", 4, 1, 1, "MPI")

                  ROW("main => " SOLVE, 2, 6, 9, "TAU_CALLPATH")
                  ROW("main => " SOLVE "  => MPI_Send()", 10, 2, 2, "MPI")
                  ROW("main => " SOLVE " => MPI_Sendrecv()", 4, 1, 1, "TAU_CALLPATH|MPI")
                  ROW("MPI_Send() [ <size> = <8> ]", 5, 1, 1, "TAU_PARAM")
                  ROW("[CALLSITE] MPI_Send() [@] [{s.cpp} {4}]", 10, 2, 2, "MPI")
                  ROW("[CONTEXT] main", 0, 0, 5, "TAU_SAMPLE_CONTEXT")
                  ROW("[UNWIND] s.cpp.5 [@] kernel", 50, 0, 5, "TAU_UNWIND")
                  ROW("[SUMMARY] kernel [{k.c}]", 50, 5, 5, "TAU_DERIVED")
                  ROW("[SAMPLE] kernel [{k.c} {12}]", 50, 5, 5, "TAU_SAMPLE"));
    write_profile("run/profile.1.0.0", "TIME", "",
                  ROW("main", 1, 1, 6, "TAU_DEFAULT")
                  ROW(SOLVE, 2, 4, 5, "TAU_USER")
                  ROW("MPI_Send()", 20, 1, 1, "MPI")

                  ROW("main => " SOLVE, 2, 4, 5, "TAU_CALLPATH")
                  ROW("main => " SOLVE " => MPI_Send()", 20, 1, 1, "MPI"));
    write_profile("phases/profile.0.0.0", "TIME", "",
                  ROW("main", 1, 1, 12, "TAU_PHASE")
                  ROW("Iteration 1", 1, 2, 8, "TAU_USER|TAU_PHASE")
                  ROW("f", 3, 9, 9, "TAU_USER")

                  ROW("main => Iteration 1", 1, 2, 8, "TAU_CALLPATH|TAU_PHASE")
                  ROW("main => f", 1, 3, 3, "TAU_CALLPATH")
                  ROW("Iteration 1 => f", 2, 6, 6, "TAU_CALLPATH"));
    /* clang-format on */
}

static void test_profile_counts_absent_as_zero(void)
{
    expect_output("trial,event,group,calls,exclusive,inclusive,percent,min,max,stddev,present,category,"
                  "total,total_calls,mean_present\n"
                  "run,\"" SOLVE "\",TAU_USER,2,5,7,62.5,4,6,1,2,compute,10,4,5\n"
                  "run,MPI_Send(),MPI,15,1.5,1.5,18.75,1,2,0.5,2,MPI,3,30,1.5\n"
                  "run,main,TAU_DEFAULT,1,1,8,12.5,1,1,0,2,compute,2,2,1\n"
                  "run,MPI_Sendrecv(),MPI,2,0.5,0.5,6.25,0,1,0.5,1,MPI,1,4,1\n",
                  "perfmine profile run");
}

static void test_matrix_of_each_value(void)
{
    expect_output("rank,thread,\"" SOLVE "\",MPI_Send(),main,MPI_Sendrecv()\n0,0,6,2,1,1\n1,0,4,1,1,0\n",
                  "perfmine matrix run");
    expect_output("rank,thread,main\n0,0,10\n1,0,6\n", "perfmine matrix run --value inclusive --top 1");
    expect_output("rank,thread,MPI_Send()\n0,0,10\n1,0,20\n", "perfmine matrix run --value calls --top 1");
}

static void test_matrix_reads_back(void)
{
    expect_same_output("perfmine matrix run", "perfmine matrix run | perfmine matrix -");
}

static void test_patterns_match_whole_routine_names(void)
{
    expect_column("exclusive", "1.5", "perfmine profile run --events MPI_Send");
    expect_column("exclusive", "1.5", "perfmine profile run --events 'MPI_Send()'");
    expect_column("exclusive", "1.5|0.5", "perfmine profile run --events 'MPI_.*'");
    expect_column("exclusive", "5|1", "perfmine profile run --events ns::solve --events 'x|main'");
    expect_column("exclusive", "5", "perfmine profile run --events '" SOLVE "'");
    expect_column("exclusive", "0.5", "perfmine profile run --group MPI --exclude MPI_Send");
}

static void test_matching_nothing_is_an_error(void)
{
    assert_refused(1, "ns::solve", "perfmine profile run --events solve");
    assert_refused(1, "did you mean 'MPI_.*'?", "perfmine profile run --events 'MPI_*'");
    assert_refused(1, "did you mean main?", "perfmine profile run --exclude mian");
    assert_refused(1, "did you mean MPI?", "perfmine matrix run --group MIP");
    assert_refused(1, "--region 'absent'", "perfmine info run --region absent");
    assert_refused(1, "must match one event", "perfmine info run --region 'MPI.*'");
    assert_refused(2, "--events", "perfmine profile run --events '('");
    assert_refused(1, "--ranks", "perfmine profile run --ranks 7");
}

static void test_what_changes_the_run_time(void)
{
    const char *const cases[][2] = {
        {"", "10"},
        {"--stat mean", "8"},
        {"--exclude 'MPI.*'", "7"},
        {"--events main", "10"},
        {"--group MPI", "10"},
        {"--top 1", "10"},
        {"--region ns::solve", "9"},
        {"--ranks 1", "6"},
        {"--region ns::solve --stat mean", "7"},
        {"--level callpath", "10"},
        {"--value calls", "10"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_column("time", cases[i][1], "perfmine info run %s", cases[i][0]);
}

static void test_largest_events(void)
{
    expect_column("percent", "62.5|18.75", "perfmine profile run --top 2");
    expect_column("percent", "62.5|18.75|12.5", "perfmine profile run --min-percent 12.5");
    expect_column("percent", "62.5", "perfmine profile run --top 3 --min-percent 50");
}

static void test_ranks_and_threads(void)
{
    expect_column("rank", "0|1|2|9", "perfmine matrix data/scaling/p16 --ranks 9,0-2,40");
    expect_column("rank", "3|4", "perfmine matrix data/scaling/p16 --ranks '[3-4]'");
    expect_column("thread", "1|2|1|2", "perfmine matrix data/hybrid --threads 1-2");
    expect_column("cores", "2", "perfmine info data/hybrid --threads 0");
    expect_column("exclusive", "4|1|1", "perfmine profile run --ranks 1");
}

static void test_call_paths_add_up_with_their_root(void)
{
    expect_column(
        "event", "main => " SOLVE "|main => " SOLVE " => MPI_Send()|main|main => " SOLVE " => MPI_Sendrecv()",
        "perfmine profile run --level callpath");
    expect_column("exclusive", "1.5", "perfmine profile run --level callpath --events MPI_Send");
}

static void test_samples(void)
{
    expect_output("rank,thread,[SAMPLE] kernel [{k.c} {12}]\n0,0,5\n1,0,0\n",
                  "perfmine matrix run --level sample --events kernel");
}

static void test_groups(void)
{
    expect_output("rank,thread,TAU_USER,MPI,TAU_DEFAULT\n0,0,6,3,1\n1,0,4,1,1\n",
                  "perfmine matrix run --level group");
    g_autoptr(Run) result = run_ok("perfmine profile run --level group");
    expect_numbers(result, "calls", 2, 17, 1);
    expect_numbers(result, "inclusive", NAN, NAN, NAN);
    assert_refused(2, "no inclusive value", "perfmine matrix run --level group --value inclusive");
}

static void test_phases(void)
{
    expect_output("rank,thread,Iteration 1,main\n0,0,8,4\n", "perfmine matrix phases --level phase");
    expect_column("inclusive", "8|12", "perfmine profile phases --level phase");
}

static void test_absent_level_says_how_to_record_it(void)
{
    assert_refused(1, "TAU_CALLPATH=1", "perfmine profile data/hybrid --level callpath");
    assert_refused(1, "TAU_SAMPLING=1", "perfmine profile phases --level sample");
    assert_refused(1, "TAU_PHASE", "perfmine profile run --level phase");
}

TEST_SUITE(selection)
{
    write_samples();
    g_test_add_func("/selection/profile-counts-absent-as-zero", test_profile_counts_absent_as_zero);
    g_test_add_func("/selection/matrix-of-each-value", test_matrix_of_each_value);
    g_test_add_func("/selection/matrix-reads-back", test_matrix_reads_back);
    g_test_add_func("/selection/patterns-match-whole-routine-names", test_patterns_match_whole_routine_names);
    g_test_add_func("/selection/matching-nothing-is-an-error", test_matching_nothing_is_an_error);
    g_test_add_func("/selection/what-changes-the-run-time", test_what_changes_the_run_time);
    g_test_add_func("/selection/largest-events", test_largest_events);
    g_test_add_func("/selection/ranks-and-threads", test_ranks_and_threads);
    g_test_add_func("/selection/call-paths-add-up-with-their-root", test_call_paths_add_up_with_their_root);
    g_test_add_func("/selection/samples", test_samples);
    g_test_add_func("/selection/groups", test_groups);
    g_test_add_func("/selection/phases", test_phases);
    g_test_add_func("/selection/absent-level-says-how-to-record-it", test_absent_level_says_how_to_record_it);
    return g_test_run();
}
