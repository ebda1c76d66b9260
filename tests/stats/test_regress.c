/* The histories are synthetic, with changes that can be seen by eye, except for data/history. */

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* The rows must begin at these trials, joined by blanks. */
static void expect_changes(const char *arguments, int status, const char *trials, const char *remark)
{
    g_autoptr(Run) regress = run("perfmine regress %s", arguments);
    g_autoptr(GString) found = g_string_new(NULL);
    g_assert_cmpint(regress->status, ==, status);
    for (size_t row = 0; row < row_count(regress); row++)
        g_string_append_printf(found, "%s%s", row ? " " : "", cell(regress, row, "trial"));
    g_assert_cmpstr(found->str, ==, trials);
    assert_contains(regress->err, remark);
}

/* Writes the timing table h. Its first run is h:2. */
static void write_times(const char *times)
{
    shell("(echo commit,time; for t in %s; do echo abc$((n=n+1))def,$t; done) > h", times);
}

static void test_recorded_history(void)
{
    g_autoptr(Run) regress = run("perfmine regress data/history --min-percent 0");
    g_assert_cmpint(regress->status, ==, 3);
    g_assert_cmpuint(row_count(regress), ==, 2);
    size_t row = row_where(regress, "event", "compute_flux");
    g_assert_cmpstr(cell(regress, row, "trial"), ==, "r6");
    assert_near(number(regress, row, "change_percent"), 30, 0.01); /* as planted */
    assert_contains(cell(regress, row, "metadata"), "Version: 1.0 -> 1.1");
    expect_column("key", "Version|Command Line",
                  "perfmine regress data/history --threshold 6 --show metadata");
    expect_changes("data/history --threshold 6 --gate events", 3, "r6 r6", "compute_flux rose by 30.0%");
    expect_changes("data/history --where Version=1.0", 0, "", "no lasting change");
    if (!skip_without("gnuplot"))
        shell("perfmine regress data/history --where Version=1.0 -o all/ --plot term && test -s "
              "all/changes.svg");
}

/* scipy.stats.ttest_ind on the logarithms, times 5 / 0.75 for the five positions before the last. */
static void test_p_value_matches_scipy(void)
{
    write_times("10 10.1 9.9 10.2 12 12.1 11.8");
    g_autoptr(Run) regress = run_ok("perfmine regress h --threshold 20");
    assert_near(number(regress, 0, "p_value") / 6.806715939533056e-05, 1, 1e-8);
    expect_numbers(regress, "before", 10.05);
    expect_numbers(regress, "after", 35.9 / 3);
    g_assert_cmpstr(cell(regress, 0, "metadata"), ==, "commit: abc4def -> abc5def");
}

static void test_shapes_of_history(void)
{
    static const struct {
        const char *times;
        int status;
        const char *trials, *remark;
    } cases[] = {
        {"10 10 10 10 10", 0, "", "no lasting change"},
        {"10 10 12 12", 3, "h:4", "rose by 20.0%"},
        {"10 10.2 12", 0, "", "18.8% above its level in the last run, h:4"},
        {"10 10 10 10.5 10.5 10.5", 0, "h:5", "by +5.0%"},
        {"10 10.1 9.9 15 10 10.1 9.9", 0, "", "set aside: h:5"},
        {"10 10.1 9.9 10 10.1 15 10", 0, "", "set aside: h:7"},
        {"10 10.1 9.9 10 10.1 12", 3, "h:7", "only this run"},
        {"10 10.1 15 9.9 10 10.1 9.9 14", 0, "", "more runs will tell"},
        {"10 10.1 15 9.9 10 10.1 9.9 12 12.1", 0, "", "more runs will tell"},
        {"10 10.1 15 9.9 10 10.1 9.9 12 12.1 12 11.9", 3, "h:9", "rose by"},
        {"10 10.1 9.9 10 20 12 12.1 11.9 12", 3, "h:6", "set aside: h:6"},
        {"10 10.1 9.9 12 12.1 12 10 10.1 9.9", 0, "h:5 h:8", "no regression"},
        {"10 10.1 9.9 12 12.1 12 10", 0, "h:5 h:8", "no regression"},
        {"12 12.1 11.9 10 10.1 10", 0, "h:5", "by -16.4%"},
        {"10 10 10 12 12 12 10 10 10 12 12 12", 3, "h:5 h:8 h:11", "at h:11"},
        {"10 10 11 10 11 11 10 10 10 11 10 10", 0, "", "no lasting change"},
        {"10 10 10 10.4 10.4 10.4 10.8 10.8 10.8", 3, "h:5 h:8", "8.0% in steps that began at h:5"},
        {"10 14 10.1 9.9 10 15 10 10.1 11 11.1 10.9 16 11 11.1 10.9", 3, "h:10", "set aside: h:3, h:7, h:13"},
        {"10 20 19", 3, "h:3", "rose by 95.0%"},
        {"10 10.1 9.9 10 15 15.1 10 10.1 9.9", 0, "", "set aside: h:6, h:7"},
        {"10 10.1 9.9 1000 10 10.1 9.9 10 12 12.1 11.9 12 12.1", 3, "h:10", "set aside: h:5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].times);
        write_times(cases[i].times);
        expect_changes("h", cases[i].status, cases[i].trials, cases[i].remark);
    }
    write_times("10 10.1 9.9 10 10.1 12");
    expect_changes("h --confirm 2", 0, "", "in the last run, h:7");
}

static void test_events_and_hosts(void)
{
    for (int r = 1; r <= 12; r++) {
        g_autofree char *folder = g_strdup_printf("e/r%d", r);
        g_autofree char *extras =
            g_strdup_printf(ATTRIBUTE("pid", "%d") ATTRIBUTE("Job Token", "x%d") ATTRIBUTE("Hostname", "%s"),
                            r, r, r < 10 ? "old" : "new");
        double noise = 0.001 * (r % 3);
        write_trial(folder, extras, "work|came|went|tiny|once", 1,
                    (const double[]){10 + noise, r >= 10 ? 1 + noise : 0, r < 10 ? 1 - noise : 0,
                                     r < 5 ? 1e-4 : 1e-3, r == 5 ? 0.05 : 0});
    }
    expect_column("event", "came|went", "perfmine regress e");
    expect_column("kind", "new|gone", "perfmine regress e");
    expect_column("change_percent", "|-100", "perfmine regress e");
    expect_column("key", "Hostname", "perfmine regress e --show metadata");
    expect_changes("e --gate events", 3, "r10 r10", "came is new at r10");
    expect_changes("e --events tiny", 0, "r5", "");
    expect_column("isolated", "0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|1|0|0|0|0|0|0|0",
                  "perfmine regress e --events once --show levels");
}

static void test_core_counts_and_series(void)
{
    write_file("m", "cores,case,time\n4,a,10\n8,a,5\n4,a,10\n8,a,5\n4,a,10\n8,a,6\n4,a,10\n8,a,6\n16,a,3\n"
                    "4,b,1\n4,b,1\n4,b,1\n");
    expect_changes("m --series case", 3, "m:7", "(a, cores 8) rose by 20.0%");
    expect_changes("m --where case=a --where cores!=8", 0, "",
                   "not judged, for having fewer than 3 runs: cores 16");
}

/* The values are given oldest first, and written newest first. */
static void expect_order(const char *key, const char *values)
{
    shell("(echo '%s,time'; echo '%s' | tr '|' '\\n' | tac | sed 's/$/,1/') > o", key, values);
    expect_column("order", values, "perfmine regress o --order '%s' --show levels", key);
}

static void test_order(void)
{
    expect_order("build", "-1|9|10|1e3");
    expect_order("x", "0.25|0.5|1");
    expect_order("version", "1.2|1.9|1.10");
    expect_order("label", "v1.9.1|1.10-rc2|1.10-rc10|v1.10|1.10.1");
    expect_order("label", "nightly-9|nightly-10|nightly-11");
    expect_order("date", "2025-01-31|2025-01-31T12:00:00+09:00|2025-01-31 04:00|2025-01-31 01:00:00 -0500");
    expect_order("stamp", "1735689600000001|1735689600000002|1735689600000010");

    write_file("o", "date,time\n2025-01-02,1\n2025-01-02,1\n2025-01-01,1\n");
    expect_column("trial", "o:4|o:3|o:2", "perfmine regress o --show levels");
    expect_remark("in the order of 'date'", "perfmine regress o");
    expect_column("trial", "o:2|o:3|o:4", "perfmine regress o --order trial --show levels");
}

/* The dates are given oldest first, and written second, third, first. */
static void test_dates_give_the_order(void)
{
    static const char *const cases[][4] = {
        {"date", "2024/12/31", "2025/01/02", "2025/01/10"},
        {"date", "20241231", "20250102", "20250110"},
        {"date", "31.12.2024", "2.1.2025", "10.1.2025"},
        {"date", "12/31/2024 09:00", "1/2/2025 09:00", "1/10/2025 09:00"},
        {"date", "Fri Jan 10 11:00:00 AM UTC 2025", "Fri Jan 10 12:30:00 PM UTC 2025",
         "Fri Jan 10 01:00:00 PM UTC 2025"},
        {"commit_date", "Mon Jan 6 14:00:00 2025 +0900", "Mon Jan 6 09:00:00 2025 +0100", "7 January 2025"},
        {"timestamp", "1735689600", "1735776000", "1735862400"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("%s,time\n%s,2\n%s,3\n%s,1\n", cases[i][0], cases[i][2],
                                                cases[i][3], cases[i][1]);
        write_file("o", text);
        expect_column("value", "1|2|3", "perfmine regress o --threshold 1000 --show levels");
    }
    write_file("o", "date,time\n01/02/2025,1\n02/02/2025,1\n01/03/2025,1\n");
    expect_remark("tells no date", "perfmine regress o");
}

static void test_refusals(void)
{
    assert_refused(1, "at least 3 runs", "perfmine regress data/history/r1");
    assert_refused(1, "use speedup", "perfmine regress data/scaling");
    assert_refused(1, "did you mean Version", "perfmine regress data/history --order Verison");
    assert_refused(2, "--threshold takes a number", "perfmine regress data/history --threshold -1");
    write_file("o", "day,sha,time\n01/02/2025,12ab34c,1\n02/02/2025,9f0e1d2,1\n01/03/2025,3c4d5e6,1\n");
    assert_refused(1, "tells no place", "perfmine regress o --order day");
    assert_refused(1, "tells no place", "perfmine regress o --order sha");
    write_profile("flops/profile.0.0.0", "PAPI_FP_INS", "", "\"work\" 1 0 5 5 0 GROUP=\"TAU_USER\"\n");
    assert_refused(1, "measures PAPI_FP_INS", "perfmine regress data/history flops");
}

TEST_SUITE(regress)
{
    g_test_add_func("/regress/recorded", test_recorded_history);
    g_test_add_func("/regress/p-value", test_p_value_matches_scipy);
    g_test_add_func("/regress/shapes", test_shapes_of_history);
    g_test_add_func("/regress/events-and-hosts", test_events_and_hosts);
    g_test_add_func("/regress/series", test_core_counts_and_series);
    g_test_add_func("/regress/order", test_order);
    g_test_add_func("/regress/dates", test_dates_give_the_order);
    g_test_add_func("/regress/refusals", test_refusals);
    return g_test_run();
}
