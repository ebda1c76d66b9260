/* Synthetic GPTL files. Expected numbers are worked out by hand. */
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *full_tree, *climate;

/* halo's 8 s go 3 to 1 to its callers, which keep 12 - 6 and 5 - 2. main keeps 20 - 12 - 5. */
static void test_several_callers(void)
{
    write_file("tree", full_tree);
    expect_column("event", "halo|time step|main|output|36|.application", "perfmine profile tree");
    g_autoptr(Run) profile = run_ok("perfmine profile tree");
    expect_numbers(profile, "exclusive", 7, 6, 3, 3, 1, 0);
    expect_numbers(profile, "inclusive", 8, 12, 20, 5, 1, 20);
    expect_numbers(profile, "calls", 4, 2, 1, 1, 4, 1);
    assert_contains(profile->err, "estimated from the calls");
    expect_store_keeps("tree", "--level callpath");
    g_autoptr(Run) paths = run_ok("perfmine profile tree --level callpath --events '.*(halo|36)'");
    expect_numbers(paths, "inclusive", 6, 2, 0.75, 0.25);
    expect_numbers(paths, "calls", 3, 1, 3, 1);
}

/* output lasts 1 s and cannot have spent 2 in halo, so time step spent 7 there. */
static void test_caller_without_room(void)
{
    write_edited("short", full_tree, "1 -  5", "1 -  1");
    expect_column("exclusive", "5", "perfmine profile short --events 'time step'");
    expect_column("time", "20", "perfmine info short");
}

/* Without counts, each of the two listed callers gets 4 s. */
static void test_uncounted_callers(void)
{
    write_edited("bare", full_tree, "Multiple parent", "Other");
    expect_column("exclusive", "8", "perfmine profile bare --events 'time step'");
    expect_remark("are guesses", "perfmine info bare");
}

/* Rank 1 has lost its nesting, so its 6 and 2 s are scaled to fit the 6 s of the longest timer. */
static void test_variants(void)
{
    write_file("model_timing", climate);
    expect_column("a b", "4|3|1.5", "perfmine matrix model_timing");
    expect_column("rank", "0|0|1", "perfmine matrix model_timing");
    expect_column("time", "6", "perfmine info model_timing");
    expect_column("calls", "5000001", "perfmine profile model_timing --ranks 0 --events 'a b'");
    expect_remark("imperfect nesting", "perfmine info model_timing");
    expect_remark("'a b' was still running", "perfmine info model_timing");
}

static void test_folder(void)
{
    write_file("run/timing.0", full_tree);
    write_edited("run/timing.1", full_tree, "1 - 20", "1 - 30");
    write_file("run/timing.summary",

               "name ncalls nranks mean_time std_dev wallmax (rank  ) wallmin (rank  )\n"
               "main 2 2 25 5 30 (     1) 20 (     0)\n");
    expect_column("main", "3|13", "perfmine matrix run");
    expect_column("main", "3|13", "perfmine matrix run --from gptl");
    expect_column("rank", "1", "perfmine matrix run/timing.1");
    assert_refused(1, "summary over ranks", "perfmine info run/timing.summary");
    shell("head -n 6 run/timing.0 > run/timing.2");
    assert_refused(1, "timing.2:6: ends within a table", "perfmine info run");
    expect_column("main", "3|13", "perfmine matrix run --skip-damaged");
}

static void test_damage(void)
{
    write_edited("bad", full_tree, "    output ", "\n    output ");
    expect_remark("have 11 calls, but its total is 12", "perfmine info bad");
    write_edited("bad", full_tree, "1 - 20", "1 - ***");
    assert_refused(1, "bad:4: expected a timer's name and 8 values", "perfmine info bad");
    mangle_everywhere("gptl", full_tree, length_through(full_tree, "4   halo\n"));
}

#define COLUMNS "Called Recurse Wall\n"
#define CUT "a_name_that_fills_all_sixty_three_characters_of_the_table_colum"

/* leaf spends 1 s under each caller, which keep 3 - 1 and 5 - 1. */
static void test_long_names(void)
{
    write_file("long", "Stats for thread 0:\n" COLUMNS
                       "  main 1 - 9\n    ns@0 1 - 3\n*     ns@1 2 - 2\n    " CUT " 1 - 5\n\n"
                       "thread 0 long name translations (empty when no auto-instrumentation):\n"
                       "ns@0 = ns::fluxes\nns@1 = ns::leaf\n\nMultiple parent info for thread 0:\n"
                       " 1 ns::fluxes\n 1 " CUT "n_and_more\n 2   ns::leaf\n\n");
    expect_column("event", CUT "|ns::fluxes|ns::leaf|main|.application", "perfmine profile long");
    expect_column("exclusive", "4|2|2|1|0", "perfmine profile long");
}

/* The 4 s of the one thread that ran are not shared with the table that stayed empty. */
static void test_unused_threads(void)
{
    write_file("unused", "Stats for thread 0:\n" COLUMNS "  solve 1 - 4\n\nStats for thread 1:\n" COLUMNS
                         "\nTotal calls = 0\n");
    expect_column("exclusive", "4|0", "perfmine profile unused");
    expect_column("cores", "1", "perfmine info unused");
    expect_column("exclusive", "2|0", "perfmine profile unused --all-threads");
}

TEST_SUITE(gptl)
{
    full_tree = read_sample("gptl/sample");
    climate = read_sample("gptl/sample-climate");
    g_test_add_func("/gptl/several-callers", test_several_callers);
    g_test_add_func("/gptl/caller-without-room", test_caller_without_room);
    g_test_add_func("/gptl/uncounted-callers", test_uncounted_callers);
    g_test_add_func("/gptl/variants", test_variants);
    g_test_add_func("/gptl/folder", test_folder);
    g_test_add_func("/gptl/damage", test_damage);
    g_test_add_func("/gptl/long-names", test_long_names);
    g_test_add_func("/gptl/unused-threads", test_unused_threads);
    return g_test_run();
}
