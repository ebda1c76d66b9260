/* profile --source and matrix --style bars, on synthetic trials and source files. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static const double falling[] = {9, 8, 7, 6, 5, 4, 3, 2};

static void test_recorded_locations(void)
{
    write_file("src/new/a.c", "one\ntwo\r\n\tthree\033\nfour");
    write_file("src/old/a.c", "old\n");
    write_file("src/ba.c", "other\n");
    write_file("outside/b.c", "outside\n");
    shell("ln -s ../outside src/linked && ln -s ../outside/b.c src/b.c");
    write_trial(
        "run", "",
        "f [{/far/new/a.c} {1,1}-{2,1}]|Loop: f [{new/a.c} {3,1}-{4,1}]|g [{/far/a.c} {1,0}]|"
        "h [{old/a.c} {1,1}-{2,1}]|i [{../outside/b.c} {1,0}]|j [OpenMP location: file:/x/ba.c <1, 1>]|"
        "MPI_Send()|[SAMPLE] f [{/far/new/a.c} {2}]",
        1, falling);
    const char *line = "perfmine profile run --source src";
    expect_column("status", "found|found|ambiguous|too short|missing|found|no location|found", "%s --lines 1",
                  line);
    expect_column("source", "one|\tthree\033||||other||two", "%s --lines 1 | sed \"s/'//\"", line);
    expect_remark("for 3 events", "%s", line);
    assert_refused(2, "is an input", "%s -o src/new/a.c", line);
    g_autoptr(Run) text = run_ok("%s --format table", line);
    assert_contains(text->out, "1 | one\n           2 | two\n\n");
    assert_contains(text->out, "ambiguous: new/a.c, old/a.c");
    g_assert_null(strchr(text->out, '\033'));
}

static void test_definitions_by_name(void)
{
    write_file("code/a.c", "int f(int a,\n      int b);\nint twice(void) { return 1; }\nstatic int *\nf(int "
                           "a,\n  int b)\n{\n    g(1);\n}\n");
    write_file("code/b.c", "int twice(void)\n{\n}\n");
    write_file("code/c.f90", "! subroutine solve\nrecursive subroutine Solve(x)\nend subroutine solve\n");
    write_trial("named", "", "f|SOLVE|twice|g", 1, falling);
    expect_column("line", "5|2||", "perfmine profile named --source code --lines 1");
    expect_column("status", "by name|by name|ambiguous|no location",
                  "perfmine profile named --source code --lines 1");
    expect_column("source", "static void compute_stencil(void)",
                  "perfmine profile data/scaling/p01 --source data --top 1 --lines 1");
    assert_refused(1, "no directory", "perfmine profile named --source code/a.c");
    assert_refused(2, "--source DIR", "perfmine profile named --show source");
}

/* By hand: the ranks take 9 + 8 + 7 and 6 + 5 + 4 s, and `other` starts where the largest event ends. */
static void test_bars_fill_each_threads_time(void)
{
    write_trial("two", "", "a|b|c", 2, falling);
    expect_same_output("perfmine matrix two --top 1",
                       "perfmine matrix two --top 1 --style bars --plot bars.gp");
    g_autofree char *script = read_file("bars.gp");
    assert_contains(script, "0 0.4 0 9\n1 0.4 0 6\n");
    assert_contains(script, "0 0.4 9 24\n1 0.4 6 15\n");
    assert_refused(2, "cannot be stacked",
                   "perfmine matrix two --style bars --value inclusive --plot bars.gp");
}

TEST_SUITE(source_and_bars)
{
    g_test_add_func("/source/recorded-locations", test_recorded_locations);
    g_test_add_func("/source/definitions-by-name", test_definitions_by_name);
    g_test_add_func("/bars/fill-each-threads-time", test_bars_fill_each_threads_time);
    return g_test_run();
}
