/* Bad input ends in one line and status 1. The damaged profiles are synthetic. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

static void test_no_profile(void)
{
    shell("mkdir empty && touch nothing && printf '\\177ELF\\0\\1\\2' > program && printf '\\37\\213junk' > "
          "bad.gz");
    const char *const commands[] = {"info", "speedup", "cluster -k 2"};
    const char *const cases[][2] = {
        {"absent", "absent: No such file"},
        {"empty", "empty: holds no profiles"},
        {"nothing", "nothing: is empty"},
        {"program", "program: "},
        {"bad.gz", "bad.gz: "},
        {"data/heat.c", "heat.c"},
        {"- < nothing", "standard input"},
        {"'two\nlines'", "two lines"},
        {"data/packed/p08.ppk --from tau-text", "not a TAU profile"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(commands); c++)
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
            assert_refused(1, cases[i][1], "perfmine %s %s", commands[c], cases[i][0]);
}

static void test_bad_row_is_located(void)
{
    const char *const rows[] = {
        "\"work\" 1 0 NaN 5 0\n",   "\"work\" 1 0 -NAN 5 0\n",
        "\"work\" 1 0 5 inf 0\n",   "\"work\" Infinity 0 5 5 0\n",
        "\"work\" 1 0 1E999 5 0\n", "\"work\" 1 0 1,5 5 0\n",
        "\"work\" 1 0 5\n",         "\"work\" 1 0 5 5 0 7\n",
        "work 1 0 5 5 0\n",
    };
    write_even_trial("rows", "", 3, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        write_profile("rows/profile.1.0.0", "TIME", "", rows[i]);
        assert_refused(1, "rows/profile.1.0.0:3: ", "perfmine profile rows");
    }
}

static void test_skip_damaged_says_which(void)
{
    write_trial("cut", "", "a|b", 4, (double[]){9, 9, 2, 1, 9, 9, 4, 1});
    shell(": > cut/profile.0.0.0 && sed -i '4,$d' cut/profile.2.0.0");
    assert_refused(1, "cut/profile.0.0.0:1: ", "perfmine profile cut");
    expect_column("rank", "1|3", "perfmine matrix cut --skip-damaged");
    expect_column("inclusive", "3|1", "perfmine profile cut --skip-damaged");
    expect_remark("cut/profile.2.0.0:4: file ends after 1 of 2 events",
                  "perfmine profile cut --skip-damaged -q");
    assert_refused(1, "damaged", "perfmine profile cut --skip-damaged --ranks 2");
}

static void test_files_of_two_runs_in_one_folder(void)
{
    write_even_trial("mixed", "", 2, 1);
    write_profile("mixed/profile.1.0.0", "PAPI_FP_INS", "", "\"work\" 1 0 5 5 0\n");
    assert_refused(1, "measures PAPI_FP_INS", "perfmine profile mixed");
    assert_refused(1, "measures PAPI_FP_INS", "perfmine profile mixed --skip-damaged");
    write_even_trial("twice", "", 2, 1);
    shell("gzip < twice/profile.1.0.0 > twice/profile.1.0.0.gz");
    assert_refused(1, "occurs twice", "perfmine profile twice");
    write_even_trial("multi/MULTI__TIME", "", 2, 1);
    write_profile("multi/MULTI__OPS/profile.0.0.0", "OPS", "", "");
    shell("cd multi/MULTI__OPS && cp profile.0.0.0 profile.1.0.0 && gzip -k profile.0.0.0");
    assert_refused(1, "MULTI__OPS: a thread occurs twice", "perfmine export multi");
}

static void test_profile_without_timers(void)
{
    write_profile("idle/profile.0.0.0", "TIME", "", "");
    assert_refused(1, "has no events", "perfmine profile idle");
    expect_column("events", "0", "perfmine info idle");
}

static void test_count_beyond_the_file(void)
{
    write_file("boastful", "2000000000 templated_functions\n# Name Calls Subrs Excl Incl ProfileCalls\n");
    assert_refused(1, "0 of 2000000000", "perfmine profile boastful");
}

TEST_SUITE(bad_input)
{
    g_test_add_func("/bad-input/no-profile", test_no_profile);
    g_test_add_func("/bad-input/bad-row-is-located", test_bad_row_is_located);
    g_test_add_func("/bad-input/skip-damaged-says-which", test_skip_damaged_says_which);
    g_test_add_func("/bad-input/files-of-two-runs-in-one-folder", test_files_of_two_runs_in_one_folder);
    g_test_add_func("/bad-input/profile-without-timers", test_profile_without_timers);
    g_test_add_func("/bad-input/count-beyond-the-file", test_count_beyond_the_file);
    return g_test_run();
}
