/* The main of every test program: test_FOLDER SUITE [OPTION...] runs one suite, with GLib's test options. */
#include <gsl/gsl_errno.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/support.h"

static struct {
    const char *name;
    int (*run)(void);
} suites[64];
static size_t n_suites;

void test_suite_add(const char *name, int (*run_suite)(void))
{
    g_assert(n_suites < G_N_ELEMENTS(suites));
    suites[n_suites].name = name;
    suites[n_suites++].run = run_suite;
}

static int run_in_scratch_directory(int (*run_suite)(void))
{
    gsl_set_error_handler_off();
    g_autofree char *scratch = g_dir_make_tmp("perfmine-test-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    g_assert_cmpint(chdir(scratch), ==, 0);
    g_assert_cmpint(symlink(SOURCE_DIR "/data", "data"), ==, 0);
    g_autofree char *path = g_strconcat(BINARY_DIR ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
    g_setenv("XDG_CONFIG_HOME", scratch, true); /* away from the user's descriptions of logs */
    int status = run_suite();
    run_free(run_ok("cd / && rm -rf '%s'", scratch));
    return status;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; argc == 2 && i < n_suites; i++)
        if (g_str_equal(argv[1], suites[i].name))
            return run_in_scratch_directory(suites[i].run);
    fprintf(stderr, "usage: %s SUITE [OPTION...], where SUITE is one of:\n", argv[0]);
    for (size_t i = 0; i < n_suites; i++)
        fprintf(stderr, "  %s\n", suites[i].name);
    return 2;
}
