/* Help, hints and mistakes on the command line. */
#include <string.h>

#include "tests/support/expect.h"

/* Returns how many examples the help page has. */
static size_t run_examples(const char *help)
{
    g_auto(GStrv) lines = g_strsplit(help, "\n", -1);
    size_t count = 0;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "  perfmine ")) {
            shell("%s", *line);
            count++;
        }
    }
    return count;
}

static void test_every_command_has_examples_that_run(void)
{
    if (skip_without("gnuplot"))
        return;
    g_autoptr(Run) overview = run_ok("perfmine --help");
    g_assert_cmpuint(run_examples(overview->out), >, 0);
    g_autoptr(Run) listed =
        run_ok("perfmine --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z][a-z]*\\) .*/\\1/p'");
    g_auto(GStrv) commands = g_strsplit(g_strchomp(listed->out), "\n", -1);
    g_assert_true(g_strv_contains((const char *const *)commands, "correlate"));
    for (char **command = commands; *command; command++) {
        g_autoptr(Run) help = run_ok("perfmine %s --help", *command);
        g_assert_cmpuint(run_examples(help->out), >, 0);
        expect_output(help->out, "perfmine help %s", *command);
    }
}

static void test_version(void)
{
    g_autoptr(Run) result = run_ok("perfmine --version");
    g_assert_true(g_regex_match_simple(
        "^perfmine \\d+\\.\\d+\\.\\d+\nMPI: no .*\nOTF2: (yes|no)\nxlsx output: (yes|no)$", result->out, 0,
        0));
}

static void test_options_go_anywhere(void)
{
    const char *usual = "perfmine matrix --top 2 -m cpu_time data/counters";
    expect_same_output(usual, "perfmine --top=2 matrix data/counters -mcpu_time");
    expect_same_output(usual, "POSIXLY_CORRECT=1 perfmine matrix data/counters --metric CPU_TIME --top 02");
    expect_same_output(usual, "ln -s data/counters ./-c && perfmine matrix --top 2 -m cpu_time -- -c");
}

static void test_option_value_is_not_the_command(void)
{
    expect_output("trial\n", "perfmine -o matrix info data/hybrid && sed -n '1s/,.*//p' matrix");
    expect_same_output("perfmine correlate --show matrix data/hybrid",
                       "perfmine --show matrix correlate data/hybrid");
}

static void test_nearest_names(void)
{
    assert_refused(2, "did you mean speedup?", "perfmine speedpu data/scaling");
    assert_refused(2, "did you mean speedup?", "perfmine help speed");
    assert_refused(2, "did you mean centroids?", "perfmine cluster data/hybrid --show centroid");
    assert_refused(2, "did you mean --weak?", "perfmine speedup data/scaling --waek");
    assert_refused(2, "did you mean --metric?", "perfmine profile data/hybrid -metric TIME");
    assert_refused(2, "did you mean callpath?", "perfmine profile data/hybrid --level callpaths");
    assert_refused(2, "did you mean tau-ppk?", "perfmine info data/hybrid --from ppk");
    assert_refused(1, "did you mean CPU_TIME?", "perfmine profile data/counters -m cpu_tmie");
}

static void test_bad_usage(void)
{
    assert_refused(2, "--help", "perfmine");
    assert_refused(2, "needs an input", "perfmine profile");
    const char *const cases[][2] = {
        {"--top", "needs a value"},
        {"-o --wide", "-o needs a value"},
        {"--top 0", "--top"},
        {"--top 1x", "--top"},
        {"--top -1", "--top"},
        {"--top 1 --top 2", "twice"},
        {"--min-percent nan", "--min-percent"},
        {"--min-percent 101", "--min-percent"},
        {"--ranks 3-1", "--ranks"},
        {"--ranks ''", "--ranks"},
        {"--threads 0,", "--threads"},
        {"-j 0", "--jobs"},
        {"--seed 99999999999", "--seed"},
        {"--wide=yes", "takes no value"},
        {"--wid", "--wide"},
        {"-Z", "-Z"},
        {"--format xml", "csv, tsv, json, table"},
        {"-o ''", "needs a name"},
        {"- -", "only once"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(2, cases[i][1], "perfmine profile data/hybrid %s", cases[i][0]);
}

static void test_unwritable_help_is_a_failure(void)
{
    assert_refused(1, "standard output", "perfmine --help > /dev/full");
}

/* Each command that it offers must work. */
static void test_input_without_command(void)
{
    static const char *const cases[][2] = {
        {"data/scaling/p0[12]",
         "Found 2 runs in the format tau-text. They are a scaling study from 1 core to 2 cores"},
        {"data/tables/threads.csv", "There are only run times"},
        {"data/gpu", "perfmine gpu data/gpu"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) overview = run_ok("perfmine %s | tee overview", cases[i][0]);
        g_autofree char *text = g_strdelimit(g_strdup(overview->out), "\n", ' ');
        assert_contains(text, cases[i][1]);
        shell("sed -n '/ report /d; s/[.]pdf$/.gp/; s/^  perfmine/perfmine/p' overview | bash -e");
    }
    assert_refused(1, "No such file", "perfmine ./absent");
    assert_refused(2, "did you mean speedup", "perfmine speedp data/scaling");
}

TEST_SUITE(usage)
{
    g_test_add_func("/usage/input-without-command", test_input_without_command);
    g_test_add_func("/usage/every-command-has-examples-that-run", test_every_command_has_examples_that_run);
    g_test_add_func("/usage/version", test_version);
    g_test_add_func("/usage/options-go-anywhere", test_options_go_anywhere);
    g_test_add_func("/usage/option-value-is-not-the-command", test_option_value_is_not_the_command);
    g_test_add_func("/usage/nearest-names", test_nearest_names);
    g_test_add_func("/usage/bad-usage", test_bad_usage);
    g_test_add_func("/usage/unwritable-help-is-a-failure", test_unwritable_help_is_a_failure);
    return g_test_run();
}
