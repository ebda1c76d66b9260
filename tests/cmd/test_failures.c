/* What a failure prints besides its error line, on synthetic inputs. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* `starts` has the start of each line on standard error, as "a|b". */
static void expect_lines(const char *starts, const char *line)
{
    g_autoptr(Run) result = run("%s", line);
    g_assert_cmpint(result->status, ==, 1);
    g_auto(GStrv) expected = g_strsplit(starts, "|", -1);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(result->err), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, g_strv_length(expected));
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *start = g_strconcat("perfmine: ", expected[i], NULL);
        g_autofree char *found = g_strndup(lines[i], strlen(start));
        g_assert_cmpstr(found, ==, start);
    }
}

static void test_remarks_explain_too_few_runs(void)
{
    write_trial("damaged/p1", "", "f", 1, (double[]){4});
    write_file("damaged/p2/profile.0.0.0", "2 templated_functions_MULTI_TIME\n");
    expect_lines("warning: skipped a trial|every run has the count 1",
                 "perfmine speedup damaged --skip-damaged -q");

    write_trial("packed/p1", "", "f", 1, (double[]){4});
    write_file("packed/p2.txt", "no profile\n");
    g_autoptr(Run) result = run("perfmine speedup packed");
    g_assert_cmpint(result->status, ==, 1);
    assert_contains(result->err, "perfmine: note: not read as profiles: packed/p2.txt\n");
    expect_lines("every run has the count 1", "perfmine speedup packed -q");
}

/* The first and the last file each get a note, which says nothing about the one between them. */
static void test_unreadable_input_is_one_line(void)
{
    write_file("a.csv", "rank,f\n0,1\n1,2");
    write_file("b.csv", "rank,f\n0,1\n1,two\n");
    write_file("c.csv", "rank,f\n0,1\n1,3");
    expect_remark("no line end", "perfmine profile a.csv c.csv");
    expect_lines("b.csv:3", "perfmine profile a.csv b.csv c.csv -j 1");
    expect_lines("b.csv:3", "perfmine profile a.csv b.csv c.csv -j 3");
}

static void test_unwritable_output_is_one_line(void)
{
    write_file("open.csv", "rank,f\n0,1\n1,2");
    expect_lines("absent/out.csv: cannot be written", "perfmine profile open.csv -o absent/out.csv");
}

TEST_SUITE(failures)
{
    g_test_add_func("/failures/remarks-explain-too-few-runs", test_remarks_explain_too_few_runs);
    g_test_add_func("/failures/unreadable-input-is-one-line", test_unreadable_input_is_one_line);
    g_test_add_func("/failures/unwritable-output-is-one-line", test_unwritable_output_is_one_line);
    return g_test_run();
}
