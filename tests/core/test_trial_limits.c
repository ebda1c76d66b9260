/* The limits that hold for a trial of any format. Files of that size would make a slow test, so the trials
 * are made in memory. */
#include "core/base/limits.h"
#include "core/trial/trial.h"
#include "tests/support/support.h"

static const PmRequest request = {.kinds = PM_ALL_KINDS};

static PmTrial *trial_of_one_thread(void)
{
    PmTrial *trial = pm_trial_new("big", &request);
    g_array_append_vals(trial->threads, &(PmThread){0}, 1);
    return trial;
}

static void expect_refusal(PmTrial *trial, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(pm_trial_finish(trial, &request, &error));
    assert_contains(error->message, message);
}

static void test_events_stop_growing(void)
{
    g_autoptr(PmTrial) trial = trial_of_one_thread();
    g_array_set_size(trial->events->list, PM_MOST_EVENTS);
    g_assert_false(pm_events_exceed_limits(trial->events));
    g_assert_cmpuint(pm_events_intern(trial->events, "one too many", ""), ==, PM_MOST_EVENTS);
    g_assert_cmpuint(pm_events_intern(trial->events, "another", ""), ==, PM_NO_EVENT);
    expect_refusal(trial, "big: has more than 4194304 events");
}

static void test_names_stop_growing(void)
{
    g_autoptr(PmTrial) trial = trial_of_one_thread();
    trial->events->name_bytes = PM_MOST_NAME_BYTES - 4;
    g_assert_cmpuint(pm_events_intern(trial->events, "fits", ""), ==, 0);
    g_assert_cmpuint(pm_events_intern(trial->events, "x", ""), ==, 1);
    g_assert_cmpuint(pm_events_intern(trial->events, "y", ""), ==, PM_NO_EVENT);
    expect_refusal(trial, "more than 1073741824 bytes in the names");
}

static void test_threads(void)
{
    g_autoptr(PmTrial) trial = trial_of_one_thread();
    g_array_set_size(trial->threads, PM_MOST_THREADS + 1); /* untouched, so it takes no memory */
    expect_refusal(trial, "more than 16777216 threads");
}

static void test_metrics(void)
{
    g_autoptr(PmTrial) trial = trial_of_one_thread();
    for (size_t i = 0; i <= PM_MOST_METRICS; i++)
        pm_trial_add_metric(trial, "count", PM_METRIC_COUNTER);
    expect_refusal(trial, "more than 4096 metrics");
}

TEST_SUITE(trial_limits)
{
    g_test_add_func("/trial-limits/events-stop-growing", test_events_stop_growing);
    g_test_add_func("/trial-limits/names-stop-growing", test_names_stop_growing);
    g_test_add_func("/trial-limits/threads", test_threads);
    g_test_add_func("/trial-limits/metrics", test_metrics);
    return g_test_run();
}
