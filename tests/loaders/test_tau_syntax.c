/* The dialects of a TAU text file. The profiles are synthetic, and the numbers worked out by hand. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define COLUMNS "# Name Calls Subrs Excl Incl ProfileCalls"
#define ROWS "\"main\" 1 4 250 1000 0 GROUP=\"TAU_DEFAULT\" \n\"MPI_Send()  \" 4 0 750 750 0 GROUP=\"MPI\" \n"
#define USER_EVENTS \
    "1 userevents\n# eventname numevents max min mean sumsqr\n\"Message size\" 4 64 8 22 4288\n"

/* Two ranks, because a row that was met before is parsed in another way. */
static void write_twice(const char *rows)
{
    write_profile("run/profile.0.0.0", "TIME", "", rows);
    write_profile("run/profile.1.0.0", "TIME", "", rows);
}

static void test_dialects_agree(void)
{
    const char *const dialects[] = {
        "2 templated_functions_MULTI_TIME\n" COLUMNS " # <metadata></metadata>\n" ROWS
        "0 aggregates\n" USER_EVENTS,
        "2 templated_functions_MULTI_TIME\n" COLUMNS " #\n" ROWS "0 aggregates\n0 userevents\n",
        "2 templated_functions_MULTI_TIME\n" COLUMNS "<metadata>" ATTRIBUTE("a", "b") "</metadata>\n" ROWS
                                                                                      "0 aggregates",
        "2 templated_functions\n" COLUMNS "\n" ROWS "2 aggregates\nskipped\nskipped\n" USER_EVENTS,
        "2 templated_functions\n" COLUMNS
        "\n\"main\" 1 4 250 1000 0\n\"MPI_Send()\" 4 0 750 750 0\n0 aggregates\n",
        "2 templated_functions\n# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls\n"
        "\"main\" 1 4 250 1000 62500 0\n\"MPI_Send()\" 4 0 750 750 140625 0\n0 aggregates\n",
        "2 templated_functions\n" COLUMNS "\n\"MPI_Send()\" 4 0 750 750 2\n300 300\n450 450\n"
        "\"main\" 1 4 250 1000 1\n250 1000\n0 aggregates\n",
        "2 templated_functions\r\n" COLUMNS "\r\n\"main\" 1 4 250 1000 0 GROUP=\"\" \r\n"
        "\"MPI_Send()\" 4 0 750 750 0 GROUP=\"MPI\"\r\n0 aggregates\r\n",
        "2 templated_functions\n" COLUMNS
        "\n\"main\" 1.0 4.0 2.5E+02 1E3 0\n\"MPI_Send()\" 4e0 0 7.5e+02 750.0 0\n0 aggregates\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        write_file("run/profile.0.0.0", dialects[i]);
        write_file("run/profile.1.0.0", dialects[i]);
        g_autoptr(Run) result = run_ok("perfmine profile run");
        g_assert_cmpstr(result->err, ==, "");
        g_assert_cmpstr(cell(result, 0, "event"), ==, "MPI_Send()");
        expect_numbers(result, "calls", 4, 1);
        expect_numbers(result, "exclusive", 750e-6, 250e-6);
        expect_numbers(result, "inclusive", 750e-6, 1000e-6);
    }
}

static void test_metric_name(void)
{
    write_file("old", "2 templated_functions\n" COLUMNS "\n" ROWS "0 aggregates\n");
    write_file("counter", "2 templated_functions_hw_counters\n" COLUMNS "\n" ROWS "0 aggregates\n");
    write_profile("spaced", "PAPI_NATIVE_a:b / c", "", ROWS);
    write_profile("renamed", "X", ATTRIBUTE("Metric Name", "LINUX_TIMERS"), ROWS);
    expect_column("metrics", "Time|Hardware Counter|PAPI_NATIVE_a:b / c|LINUX_TIMERS",
                  "perfmine info old counter spaced renamed");
    expect_column("time", "0.001|1000|1000|0.001", "perfmine info old counter spaced renamed");
}

static void test_names_are_not_escaped(void)
{
    const char *const names[] = {
        "say \"hi\", twice", "a\" 1 0 5 5 0 GROUP=\"b", "ends in \"", "back\\slash<&>",
        "tab\there",         "gr\xc3\xb6\xc3\x9f",      "latin \xe9"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        write_trial("run", "", names[i], 2, (double[]){1, 3});
        g_autoptr(Run) result = run_ok("perfmine profile run");
        g_assert_cmpstr(cell(result, 0, "event"), ==, names[i]);
        expect_numbers(result, "exclusive", 2);
    }
}

static void test_long_name(void)
{
    g_autofree char *name = g_strnfill(200000, 'x');
    write_trial("run", "", name, 2, (double[]){1, 3});
    expect_column("event", name, "perfmine profile run");
}

static void test_equal_cleaned_names_add_up(void)
{
    write_twice(
        "\" f(int)   C  \" 1 0 1E6 1E6 0 GROUP=\"A | B\"\n\"f(int) C\" 5000000000 0 2E6 3E6 0 GROUP=\"C\"\n");
    expect_output("run,f(int) C,A|B|C,5000000001,3,4,100,3,3,0,2,compute,6,10000000002,3\n",
                  "perfmine profile run | tail -n +2");
}

static void test_throttled_routine_is_one_event(void)
{
    write_profile("run/profile.0.0.0", "TIME", "", "\"f\" 10 0 1E6 1E6 0 GROUP=\"TAU_USER\"\n");
    write_profile("run/profile.1.0.0", "TIME", "",
                  "\"f [THROTTLED]\" 100001 0 2E6 2E6 0 GROUP=\"TAU_DISABLE\"\n");
    expect_output("rank,thread,f\n0,0,10\n1,0,100001\n", "perfmine matrix run --value calls");
}

static void test_negative_value_counts_as_zero(void)
{
    write_twice("\"f\" 1 0 -5 1E6 0\n\"g\" 1 0 1E6 1E6 0\n");
    expect_column("exclusive", "1|0", "perfmine profile run");
    expect_remark("profile.0.0.0:3: a negative value", "perfmine profile run -q");
    write_twice("\"f\" -7 0 1E6 1E6 0\n");
    expect_column("f", "0|0", "perfmine matrix run --value calls");
}

static void test_no_blank_after_the_name(void)
{
    write_profile("run/profile.0.0.0", "TIME", "", "\"f\"1 0 5 5 0\n");
    write_profile("run/profile.1.0.0", "TIME", "", "\"f\"12 0 5 5 0\n");
    expect_column("f", "1|12", "perfmine matrix run --value calls");
}

static void test_metadata_escapes(void)
{
    write_profile("escapes", "TIME",
                  ATTRIBUTE(" entities ", " a&amp;&lt;&gt;&quot;&apos; ") ATTRIBUTE("numeric", "a&#xa;&#66;")
                      ATTRIBUTE("cdata", "<![CDATA[x < y &amp; </attribute>]]>")
                          ATTRIBUTE("empty", "") "<attribute><name>timed</name><timer_context>main</"
                                                 "timer_context><call_number>1</call_number>"
                                                 "<timestamp>5</timestamp><value>7</value></attribute>",
                  ROWS);
    g_autoptr(Run) result = run_ok("perfmine info escapes --show metadata");
    const char *const pairs[][2] = {{"entities", "a&<>\"'"},
                                    {"numeric", "a\nB"},
                                    {"cdata", "x < y &amp; </attribute>"},
                                    {"empty", ""},
                                    {"timed", "7"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        g_assert_cmpstr(cell(result, row_where(result, "key", pairs[i][0]), "value"), ==, pairs[i][1]);
}

static void test_trial_metadata_is_what_no_thread_contradicts(void)
{
    write_profile("run/profile.0.0.0", "TIME",
                  ATTRIBUTE("Metric Name", "TIME") ATTRIBUTE("same", "1") ATTRIBUTE("first", "2")
                      ATTRIBUTE("Hostname", "a"),
                  ROWS);
    write_profile("run/profile.1.0.0", "TIME",
                  ATTRIBUTE("same", "1") ATTRIBUTE("later", "3") ATTRIBUTE("Hostname", "b"), ROWS);
    expect_output("run,cores,2\nrun,first,2\nrun,nodes,2\nrun,ranks,2\nrun,same,1\nrun,trial,run\n",
                  "perfmine info run --show metadata | tail -n +2 | grep -v folder | sort");
}

static void test_malformed_metadata_keeps_the_timers(void)
{
    write_profile("malformed", "TIME", "<attribute><name>a</value>", ROWS);
    expect_column("time", "0.001", "perfmine info malformed");
    expect_remark("malformed:2: some metadata is malformed", "perfmine info malformed");
}

TEST_SUITE(tau_syntax)
{
    g_test_add_func("/tau-syntax/dialects-agree", test_dialects_agree);
    g_test_add_func("/tau-syntax/metric-name", test_metric_name);
    g_test_add_func("/tau-syntax/names-are-not-escaped", test_names_are_not_escaped);
    g_test_add_func("/tau-syntax/long-name", test_long_name);
    g_test_add_func("/tau-syntax/equal-cleaned-names-add-up", test_equal_cleaned_names_add_up);
    g_test_add_func("/tau-syntax/throttled-routine-is-one-event", test_throttled_routine_is_one_event);
    g_test_add_func("/tau-syntax/negative-value-counts-as-zero", test_negative_value_counts_as_zero);
    g_test_add_func("/tau-syntax/no-blank-after-the-name", test_no_blank_after_the_name);
    g_test_add_func("/tau-syntax/metadata-escapes", test_metadata_escapes);
    g_test_add_func("/tau-syntax/trial-metadata-is-what-no-thread-contradicts",
                    test_trial_metadata_is_what_no_thread_contradicts);
    g_test_add_func("/tau-syntax/malformed-metadata-keeps-the-timers",
                    test_malformed_metadata_keeps_the_timers);
    return g_test_run();
}
