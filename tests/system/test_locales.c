/* German has a decimal comma; in Turkish, I is also not the capital of i. The tables are synthetic. */
#include "tests/support/expect.h"

/* localedef needs the sources of the locales, which a small system lacks. */
static char *make_locale(const char *name)
{
    shell("localedef -i %s -f UTF-8 ./%s.UTF-8 > /dev/null 2>&1 || true", name, name);
    g_autofree char *setting = g_strdup_printf("env LOCPATH=\"$PWD\" LC_ALL=%s.UTF-8", name);
    g_autoptr(Run) mark = run("%s locale decimal_point", setting);
    return g_str_equal(mark->out, ",\n") ? g_steal_pointer(&setting) : NULL;
}

static void expect_as_in_c(const char *setting, const char *command)
{
    g_autofree char *line = g_strdup_printf("%s perfmine %s", setting, command);
    g_autofree char *in_c = g_strdup_printf("env LC_ALL=C perfmine %s", command);
    expect_same_output(line, in_c);
}

static void test_locale(const void *name)
{
    g_autofree char *setting = make_locale(name);
    if (!setting) {
        g_test_skip("localedef cannot make this locale");
        return;
    }
    write_file("matrix.csv", "RANK,r\u00e9sum\u00e9,MPI_Init\n0,1.125,0.5\n1,2.5,0.25\n");
    write_file("times.csv", "CORES;TIME (MIN)\n1;1,5\n2;0,75\n");
    /* By hand: 1.5 and 0.75 minutes, and the cells times 1.5. */
    expect_column("time", "90|45", "%s perfmine speedup times.csv", setting);
    expect_output("rank,thread,r\u00e9sum\u00e9,MPI_Init\n0,0,1.6875,0.75\n1,0,3.75,0.375\n",
                  "%s perfmine matrix matrix.csv -m 'TIME*1.5'", setting);
    expect_as_in_c(setting, "profile matrix.csv --events '(?i)mpi_init' --min-percent 0.5 --format json");
    expect_as_in_c(setting, "profile matrix.csv --format table");
    expect_as_in_c(setting, "export data/scaling/p02");
    expect_as_in_c(setting, "profile matrix.csv --plot p.gp && cat p.gp");
    if (!skip_without("gnuplot"))
        expect_as_in_c(setting, "speedup times.csv --plot p.svg && cat p.svg");
}

TEST_SUITE(locales)
{
    g_test_add_data_func("/locales/german", "de_DE", test_locale);
    g_test_add_data_func("/locales/turkish", "tr_TR", test_locale);
    return g_test_run();
}
