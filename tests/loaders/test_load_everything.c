/* Counters, thread metadata and several metrics at once, from synthetic files written by hand. */
#include <math.h>

#include "loaders/discovery/trial_reader.h"
#include "store/catalog.h"
#include "tests/support/expect.h"
#include "tests/support/packing.h"

#define PAIR(key, value) "<attribute><name>" key "</name><value>" value "</value></attribute>"
#define COUNTERS(n) #n " userevents\n# eventname numevents max min mean sumsqr\n"

static PmTrial *load(const char *path, PmRequest request, GError **error)
{
    pm_request_everything(&request);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)path);
    g_autoptr(GPtrArray) places = pm_discover(inputs, NULL, false, pm_store_list, NULL);
    return pm_trial_reader_only_trial(&(PmTrialReader){places, &request, NULL}, error);
}

static void write_thread(const char *path, const char *metric, const char *pairs, int value,
                         const char *counters)
{
    g_autofree char *text =
        g_strdup_printf("1 templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # "
                        "<metadata>%s</metadata>\n\"main\" 2 3 %d %d 0 GROUP=\"G\"\n0 aggregates\n%s",
                        metric, pairs, value, 2 * value, counters);
    write_file(path, text);
}

static double first_value(const PmTrial *trial, const char *metric, size_t thread, PmField field)
{
    const PmValues *values = pm_trial_find_metric(trial, metric, NULL)->values;
    return pm_row_field(values, pm_values_row(values, thread), field)[0];
}

static const char *own(const PmTrial *trial, size_t thread, const char *key)
{
    return pm_metadata_get(pm_trial_thread(trial, thread)->extras->metadata, key);
}

static void expect_counter(const PmThread *thread, const char *expected)
{
    PmCounter c = g_array_index(thread->extras->counters, PmCounter, 0);
    g_autofree char *text = g_strdup_printf("%s: %g from %g to %g, %g, %g", c.name, c.count, c.min, c.max,
                                            c.mean, c.sum_of_squares);
    g_assert_cmpstr(text, ==, expected);
}

static void write_run(void)
{
    const char *first = PAIR("Hostname", "a") PAIR("cc", "gcc") PAIR("mesh", "1");
    const char *second = PAIR("cc", "gcc") PAIR("mesh", "2") PAIR("Hostname", "b") PAIR("note", "x &amp; y");
    /* The sizes 2 and 4, and then 9. */
    const char *counters =
        COUNTERS(3) "\"Bytes  sent \" 2 4 2 3 20\n\"rate\" 1 INF 0 -NAN 0\n\"Bytes sent\" 1 9 9 9 81\n";
    write_thread("run/MULTI__TIME/profile.0.0.0", "TIME", first, 1000000, counters);
    write_thread("run/MULTI__TIME/profile.1.0.0", "TIME", second, 3000000, "");
    write_thread("run/MULTI__OPS/profile.0.0.0", "OPS", first, 10, counters);
    write_thread("run/MULTI__OPS/profile.1.0.0", "OPS", second, 30, "");
}

static void test_text(void)
{
    write_run();
    g_autoptr(PmTrial) trial = load("run", (PmRequest){0}, NULL);
    g_assert_cmpfloat(first_value(trial, "TIME", 1, PM_EXCLUSIVE), ==, 3);
    g_assert_cmpfloat(first_value(trial, "OPS", 1, PM_INCLUSIVE), ==, 60);
    g_assert_cmpfloat(first_value(trial, "OPS", 0, PM_CHILD_CALLS), ==, 3);
    const GArray *counters = pm_trial_thread(trial, 0)->extras->counters;
    g_assert_cmpuint(counters->len, ==, 2);
    expect_counter(pm_trial_thread(trial, 0), "Bytes sent: 3 from 2 to 9, 5, 101");
    g_assert_true(isnan(g_array_index(counters, PmCounter, 1).mean));
    g_assert_cmpstr(pm_metadata_get(trial->metadata, "cc"), ==, "gcc");
    g_assert_null(pm_metadata_get(trial->metadata, "mesh"));
    g_assert_null(own(trial, 1, "cc"));
    g_assert_cmpstr(own(trial, 0, "mesh"), ==, "1");
    g_assert_cmpstr(own(trial, 1, "mesh"), ==, "2");
    g_assert_cmpstr(own(trial, 1, "note"), ==, "x & y");
}

static void test_thread_missing_in_one_metric(void)
{
    for (size_t i = 0; i < 2; i++) {
        write_run();
        shell("rm run/MULTI__%s/profile.0.0.0", i ? "TIME" : "OPS");
        g_autoptr(GError) error = NULL;
        g_assert_null(load("run", (PmRequest){0}, &error));
        assert_contains(error->message, "profile.0.0.0: cannot be read");
        g_autoptr(PmTrial) trial = load("run", (PmRequest){.skip_damaged = true}, NULL);
        g_assert_cmpuint(trial->threads->len, ==, 1);
        g_assert_cmpfloat(first_value(trial, "OPS", 0, PM_EXCLUSIVE), ==, 30);
        g_assert_cmpfloat(first_value(trial, "TIME", 0, PM_EXCLUSIVE), ==, 3);
    }
}

static void test_damaged_counter(void)
{
    write_thread("bad/profile.0.0.0", "TIME", "", 1, COUNTERS(1) "\"x\" 1 2 3\n");
    g_autoptr(GError) error = NULL;
    g_assert_null(load("bad", (PmRequest){0}, &error));
    assert_contains(error->message, "profile.0.0.0:7: expected a user event's name and five numbers");
}

static void test_ppk(void)
{
    g_autoptr(GString) header = g_string_new(NULL);
    pack(header, "i i ss ss", 0, 2, "cc", "gcc", "mesh", "1");
    pack(header, "i iii i iii i ss", 2, 0, 0, 0, 0, 1, 0, 0, 1, "mesh", "2");
    g_autoptr(GString) bytes = pack_start(2, 1, header);
    pack(bytes, "i ss i i si i s i", 2, "OPS", "TIME", 0, 1, "main", 0, 1, "Bytes", 2);
    pack(bytes, "iii i i dd dd dd i ii dddd", 1, 0, 0, 1, 0, 2., 3., 30., 60., 3e6, 6e6, 1, 0, 2, 2., 4., 3.,
         20.);
    pack(bytes, "iii i i dd dd dd i", 0, 0, 0, 1, 0, 2., 3., 10., 20., 1e6, 2e6, 0);
    write_bytes("run.ppk", bytes->str, bytes->len);
    g_autoptr(PmTrial) trial = load("run.ppk", (PmRequest){0}, NULL);
    g_assert_cmpfloat(first_value(trial, "OPS", 0, PM_INCLUSIVE), ==, 20);
    g_assert_cmpfloat(first_value(trial, "TIME", 1, PM_EXCLUSIVE), ==, 3);
    expect_counter(pm_trial_thread(trial, 1), "Bytes: 2 from 2 to 4, 3, 20");
    g_assert_cmpstr(pm_metadata_get(trial->metadata, "cc"), ==, "gcc");
    g_assert_cmpstr(own(trial, 0, "mesh"), ==, "1");
    g_assert_cmpstr(own(trial, 1, "mesh"), ==, "2");
}

static void test_long_csv(void)
{
    write_file("long.csv", "rank,event,metric,exclusive\n1,f,OPS,30\n0,f,TIME,1\n1,f,TIME,3\n0,f,OPS,10\n");
    g_autoptr(PmTrial) trial = load("long.csv", (PmRequest){0}, NULL);
    g_assert_cmpuint(trial->fields, ==, PM_FIELD(PM_EXCLUSIVE));
    g_assert_cmpfloat(first_value(trial, "OPS", 0, PM_EXCLUSIVE), ==, 10);
    g_assert_cmpfloat(first_value(trial, "TIME", 1, PM_EXCLUSIVE), ==, 3);
}

TEST_SUITE(load_everything)
{
    g_test_add_func("/load-everything/text", test_text);
    g_test_add_func("/load-everything/thread-missing-in-one-metric", test_thread_missing_in_one_metric);
    g_test_add_func("/load-everything/damaged-counter", test_damaged_counter);
    g_test_add_func("/load-everything/ppk", test_ppk);
    g_test_add_func("/load-everything/long-csv", test_long_csv);
    return g_test_run();
}
