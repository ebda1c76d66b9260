/* Tags keep the values that they replace, on a synthetic trial that records Version=1.0. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* The pairs whose keys start with "version" or "build", after the commands have run on a new store. */
static void expect_pairs(const char *expected, const char *commands)
{
    expect_output(expected,
                  "rm -f s.db && { %s; } > /dev/null && perfmine info s.db --show metadata | cut -d, -f2- | "
                  "grep -i '^version\\|^build' | LC_ALL=C sort",
                  commands);
}

#define IMPORT "perfmine import s.db run "
#define TAG "&& perfmine tag s.db "

static void test_first_value_is_kept(void)
{
    const char *tagged = "Version (recorded),1.0\nVersion,9\n";
    expect_pairs(tagged, IMPORT TAG "--set version=8 " TAG "--set Version=9");
    expect_pairs(tagged, IMPORT "--set Version=9");
    expect_pairs(tagged, "echo Version=9 | " IMPORT "--metadata -");
    expect_pairs(tagged, IMPORT "&& " IMPORT "--set Version=9 --replace");
    expect_pairs(tagged, "perfmine import from.db run --set Version=9 && perfmine import s.db from.db");
    expect_pairs("Version (recorded),1.0\n", IMPORT TAG "--unset Version");
    expect_pairs("Version,1.0\nbuild,x\n", IMPORT TAG "--set Version=1.0 --set build=x");
}

static void test_recorded_value_comes_back(void)
{
    expect_pairs("Version,1.0\n", IMPORT "--set Version=9 " TAG "--set Version=1.0");
    expect_pairs("Version,1.0\n", IMPORT TAG "--unset Version && " IMPORT "--replace");
    expect_pairs("Version,1.0\nbuild,x\n", IMPORT "--set Version=9 --set build=x && " IMPORT "--replace");
    expect_pairs("Version,1.0\nbuild,y\n",
                 IMPORT "--set build=x " TAG "--set build=y && " IMPORT "--replace");
    expect_pairs("Version (recorded),1.0\nVersion,9\n", IMPORT "--set Version=9 && " IMPORT);
    expect_column("status", "skipped", IMPORT "--replace --set Version=9");
    expect_column("status", "restored", IMPORT "--replace");
    expect_column("status", "skipped", IMPORT "--replace");
}

static void test_recorded_value_is_dropped_only_by_name(void)
{
    expect_pairs("Version,9\n", IMPORT "--set Version=9 " TAG "--unset 'Version (recorded)'");
    expect_remark("kept as 'Version (recorded)'", "perfmine tag s.db --unset Version");
    assert_refused(2, "keeps what a tag replaced", "perfmine tag s.db --set 'Version (recorded)=2'");
}

TEST_SUITE(recorded_values)
{
    write_even_trial("run", ATTRIBUTE("Version", "1.0"), 2, 1);
    g_test_add_func("/recorded-values/first-value-is-kept", test_first_value_is_kept);
    g_test_add_func("/recorded-values/recorded-value-comes-back", test_recorded_value_comes_back);
    g_test_add_func("/recorded-values/recorded-value-is-dropped-only-by-name",
                    test_recorded_value_is_dropped_only_by_name);
    return g_test_run();
}
