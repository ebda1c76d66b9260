/* Formats and destinations of tables, on synthetic trials. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define CSV "rank,thread,\"f(a, \"\"b\"\")\",g\n0,0,1.5,0.25\n1,0,10,0\n"
#define TSV "rank\tthread\t\"f(a, \"\"b\"\")\"\tg\n0\t0\t1.5\t0.25\n1\t0\t10\t0\n"

static void write_samples(void)
{
    write_trial("run", "", "f(a, \"b\")|g", 2, (double[]){1.5, 0.25, 10, 0});
}

static void test_formats(void)
{
    expect_output(CSV, "perfmine matrix run");
    expect_output(TSV, "perfmine matrix run --format tsv");
    expect_output("rank;thread;\"f(a, \"\"b\"\")\";g\n0;0;1,5;0,25\n1;0;10;0\n",
                  "perfmine matrix run --decimal-comma");
    expect_output(
        "rank  thread       f       g\n   0       0   1.500  0.2500\n   1       0  10.000  0.0000\n",
        "perfmine matrix run --format table");
    assert_refused(2, "decimal comma", "perfmine matrix run --format json --decimal-comma");
}

static void test_json(void)
{
    expect_output("[\n{\"rank\": 0, \"thread\": 0, \"f(a, \\\"b\\\")\": 1.5, \"g\": 0.25}\n]\n",
                  "perfmine matrix run --format json --ranks 0");
    g_autoptr(Run) result = run_ok("perfmine speedup data/scaling --format json");
    assert_contains(result->out, "\"stddev\": null");
}

static void test_wide(void)
{
    write_trial("other", "", "g|h", 1, (double[]){2, 1});
    expect_output("trial,\"f(a, \"\"b\"\")\",g,h\nrun,5.75,0.125,\nother,,2,1\n",
                  "perfmine profile run other --wide");
    expect_column("cores", "2|1", "perfmine info run other --show metadata --wide");
    expect_output(CSV, "perfmine matrix run --wide");
}

static void test_metadata_has_each_column_once_when_wide(void)
{
    expect_output("1\n",
                  "perfmine info run --show metadata --wide | sed -n 1p | tr , '\\n' | grep -cx trial");
}

static void test_formulas_are_guarded_and_read_back(void)
{
    write_trial("formulas", "", "=1+1|+a|-b|@c|'=d|'e", 1, (double[]){6, 5, 4, 3, 2, 1});
    expect_column("event", "'=1+1|'+a|'-b|'@c|''=d|'e", "perfmine profile formulas");
    expect_same_output("perfmine matrix formulas", "perfmine matrix formulas | perfmine matrix -");
}

static void test_file_and_its_extension(void)
{
    expect_output(CSV, "perfmine matrix run -o m.csv && cat m.csv");
    expect_output(TSV, "perfmine matrix run -o m.TSV && cat m.TSV");
    expect_output(TSV, "perfmine matrix run -o m.csv --format tsv && cat m.csv");
    expect_same_output("perfmine matrix run --format json", "perfmine matrix run -o m.json && cat m.json");
    expect_output(CSV, "perfmine matrix run -o -");
    expect_output(CSV, "perfmine matrix run -o /dev/stdout");
    assert_refused(2, "--plot m.svg", "perfmine matrix run -o m.svg");
    assert_refused(2, ".xlsx", "perfmine matrix run -o m.xls");
}

static void test_link_and_mode_survive(void)
{
    expect_output(CSV "600\n", "touch private && chmod 600 private && ln -s private link && "
                               "perfmine matrix run -o link && cat private && stat -c %%a private");
}

static void test_directory(void)
{
    if (skip_without("gnuplot"))
        return;
    expect_output(".perfmine.sha256\nevents.csv\nevents.gp\nevents.svg\ntime.csv\ntime.gp\ntime.svg\ntotal."
                  "csv\ntotal.gp\ntotal.svg\n",
                  "perfmine speedup data/scaling -o new/out/ && LC_ALL=C ls -A new/out");
    expect_same_output("perfmine speedup data/scaling --show events", "cat new/out/events.csv");
}

static void test_failure_leaves_files_as_they_were(void)
{
    write_file("kept/old.csv", "old\n");
    assert_refused(1, "absent", "perfmine matrix absent -o kept/old.csv");
    assert_refused(1, "absent/m.gp", "perfmine matrix run -o kept/new.csv --plot absent/m.gp");
    assert_refused(1, "cannot be written", "ulimit -f 1 && perfmine matrix data/scaling/p64 -o kept/old.csv");
    expect_output("old.csv\nold\n", "ls -A kept && cat kept/old.csv");
    assert_refused(1, "standard output", "perfmine matrix run > /dev/full");
}

static void test_input_is_never_overwritten(void)
{
    write_file("in/matrix.csv", CSV);
    shell("ln -s in/matrix.csv alias.csv");
    assert_refused(2, "is an input", "perfmine profile in/matrix.csv -o alias.csv");
    assert_refused(2, "is an input", "perfmine profile - -o in/matrix.csv < alias.csv");
    assert_refused(2, "is an input", "perfmine matrix in -o in/");
    assert_refused(2, "is an input", "perfmine matrix run -o run/profile.1.0.0");
    shell("mkdir packed && tar cf packed/run.tar run && cp packed/run.tar copy.tar");
    assert_refused(2, "is an input", "perfmine matrix packed -o packed/run.tar");
    expect_output(CSV CSV, "cmp packed/run.tar copy.tar && cat in/* && perfmine matrix run");
}

/* util-linux's script gives the command a terminal. */
static void test_terminal_table_fits(void)
{
    if (skip_without("script"))
        return;
    const char *const commands[] = {"profile", "matrix", "cluster -k 4", "correlate", "info --show metadata"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        for (size_t width = 40; width <= 100; width += 60) {
            g_autoptr(Run) result =
                run_ok("script -qec 'stty cols %zu; perfmine %s -q data/scaling/p64' /dev/null | tr -d '\\r'",
                       width, commands[i]);
            g_auto(GStrv) lines = g_strsplit(result->out, "\n", -1);
            g_assert_cmpuint(g_strv_length(lines), >, 4);
            g_assert_null(strchr(lines[0], ','));
            for (char **line = lines; *line; line++)
                g_assert_cmpuint(strlen(*line), <=, width);
        }
    }
}

static void test_terminal_table_sheds_idle_columns_first(void)
{
    if (skip_without("script"))
        return;
    const char *const cases[][2] = {
        {"speedup data/scaling", "cores runs time speedup ideal efficiency serial_fraction core_hours\r\n"},
        {"profile run", "event group calls exclu. inclu. perce. min max stddev prese.\r\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_output(cases[i][1],
                      "script -qec 'stty cols 80; perfmine %s' /dev/null | sed -n 1p | tr -s ' '",
                      cases[i][0]);
}

TEST_SUITE(output)
{
    write_samples();
    g_test_add_func("/output/formats", test_formats);
    g_test_add_func("/output/json", test_json);
    g_test_add_func("/output/wide", test_wide);
    g_test_add_func("/output/metadata-has-each-column-once-when-wide",
                    test_metadata_has_each_column_once_when_wide);
    g_test_add_func("/output/formulas-are-guarded-and-read-back", test_formulas_are_guarded_and_read_back);
    g_test_add_func("/output/file-and-its-extension", test_file_and_its_extension);
    g_test_add_func("/output/link-and-mode-survive", test_link_and_mode_survive);
    g_test_add_func("/output/directory", test_directory);
    g_test_add_func("/output/failure-leaves-files-as-they-were", test_failure_leaves_files_as_they_were);
    g_test_add_func("/output/input-is-never-overwritten", test_input_is_never_overwritten);
    g_test_add_func("/output/terminal-table-fits", test_terminal_table_fits);
    g_test_add_func("/output/terminal-table-sheds-idle-columns-first",
                    test_terminal_table_sheds_idle_columns_first);
    return g_test_run();
}
