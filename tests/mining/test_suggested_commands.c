/* The commands that findings carry can be pasted, and work, whatever the names hold. */
#include <string.h>

#include "core/base/shell.h"
#include "tests/support/findings.h"

static const char *const NAMES[] = {
    "it's \"x\"", "`touch made`", "$(touch made)", "a;touch made", "-x", "--help", "solve|x",
    "s.*",        "f(",           "[x]\\",         "!!",           "~",  "=ls",    "\033[2J%s",
    "caf\xe9",    "a\nb",
};

static void test_a_shell_reads_a_word_back(void)
{
    const char *const more[] = {"", " ", "a\n\n", "\n", "\t1"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES) + G_N_ELEMENTS(more); i++) {
        const char *text = i < G_N_ELEMENTS(NAMES) ? NAMES[i] : more[i - G_N_ELEMENTS(NAMES)];
        g_autofree char *word = pm_shell_word(text), *expected = g_strdup_printf("<%s>", text);
        shell("printf '<%%s>' %s >word", word);
        g_autofree char *read = read_file("word");
        g_assert_cmpstr(read, ==, expected);
    }
    g_autofree char *plain = pm_shell_word("runs.db:app/p-8,x=1");
    g_assert_cmpstr(plain, ==, "runs.db:app/p-8,x=1");
}

/* Rank 0 alone spends `extra` s in the event, and rank 1 waits. */
static void write_serial(const char *folder, const char *trial, const char *event, double solve, double extra)
{
    g_auto(GStrv) parts = g_strsplit(event, "\"", -1);
    g_autofree char *quoted = g_strjoinv("\"\"", parts), *path = g_strdup_printf("%s/%s", folder, trial);
    g_autofree char *text = g_strdup_printf("rank,solve,\"%s\",MPI_Barrier\n0,%g,%g,0\n1,%g,0,%g\n", quoted,
                                            solve, extra, solve, extra);
    write_file(path, text);
}

/* As a terminal shows it. */
static Run *paste_first_command(const char *input)
{
    g_autofree char *word = pm_shell_word(input);
    g_autoptr(Run) text = run_ok("perfmine diagnose --format table -- %s", word);
    const char *line = strstr(text->out, "    $ perfmine ");
    g_assert_nonnull(line);
    line += strlen("    $ ");
    return run_ok("%.*s", (int)strcspn(line, "\n"), line);
}

/* Each name is that of the study, a trial and an event. The command must show that event of that trial. */
static void test_any_names(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *folder = g_strconcat(NAMES[i], "_study", NULL),
                        *trial = g_strconcat(folder, "_1", NULL);
        write_serial(folder, trial, NAMES[i], 6, 4);
        write_serial(folder, "other", NAMES[i], 20, 8);
        g_autoptr(Run) shown = paste_first_command(folder);
        expect_numbers(shown, "max", 4);
    }
    g_assert_false(g_file_test("made", G_FILE_TEST_EXISTS));
}

static void test_trials_that_a_condition_confuses(void)
{
    const char *const pairs[][2] = {{"1.10", "1.1"}, {" a", "a"}, {"b ", "c"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *folder = g_strdup_printf("pair%zu", i);
        write_serial(folder, pairs[i][0], "setup", 6, 4);
        write_serial(folder, pairs[i][1], "setup", 20, 8);
        g_autoptr(Run) shown = paste_first_command(folder);
        expect_numbers(shown, "max", 4);
    }
}

/* The rise comes after 1.10, which solves in 11.001 s; 1.1 takes 11.0015 s. */
static void test_history_of_versions(void)
{
    for (int minor = 1; minor <= 14; minor++) {
        g_autofree char *trial = g_strdup_printf("1.%d", minor);
        write_serial("versions", trial, "setup", (minor > 10 ? 20 : 11) + 0.0005 * (minor * 3 % 4), 0.01);
    }
    g_autoptr(Run) found = diagnose("versions");
    g_autoptr(Run) shown = run_ok("%s", cell(found, row_where(found, "rule", "regression"), "command"));
    assert_near(number(shown, row_where(shown, "event", "solve"), "before"), 11.001, 1e-9);
}

TEST_SUITE(suggested_commands)
{
    g_test_add_func("/commands/a-shell-reads-a-word-back", test_a_shell_reads_a_word_back);
    g_test_add_func("/commands/any-names", test_any_names);
    g_test_add_func("/commands/trials-that-a-condition-confuses", test_trials_that_a_condition_confuses);
    g_test_add_func("/commands/history-of-versions", test_history_of_versions);
    return g_test_run();
}
