/* cluster and pca on several metrics at once. */
#include "tests/support/expect.h"

/* Synthetic: time parts ranks 0-1 from 2-3, and the counter the even from the odd. */
static void write_run(const char *path, double unit)
{
    g_autoptr(GString) text = g_string_new("rank,event,metric,exclusive\n");
    for (int rank = 0; rank < 4; rank++)
        g_string_append_printf(text, "%d,a,TIME,%d\n%d,b,TIME,2\n%d,a,OPS,%.0f\n%d,b,OPS,%.0f\n", rank,
                               rank < 2 ? 1 : 9, rank, rank, (rank % 2 ? 1 : 4) * unit, rank, 2 * unit);
    write_file(path, text->str);
}

/* By hand: the roots of time are 1 or 3, with a variance of 4/3 and a mean total of 7; those of the counter
 * are 1 or 2, with 1/3 and 4.5. */
static void test_units_do_not_count(void)
{
    write_run("ones.csv", 1);
    write_run("billions.csv", 1e9);
    g_autoptr(Run) variance = run_ok("perfmine pca billions.csv -m time -m ops");
    expect_numbers(variance, "variance", 4.0 / 3 / 7, 1.0 / 3 / 4.5);
    expect_column("metric", "TIME|OPS", "perfmine pca billions.csv -m all --show loadings");
    const char *scales[] = {"sqrt", "none", "zscore", "range", "log", "fraction"};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autoptr(Run) small = run_ok("perfmine pca ones.csv -m all --scale %s", scales[i]);
        g_autoptr(Run) large = run_ok("perfmine pca billions.csv -m all --scale %s", scales[i]);
        expect_numbers(large, "variance", number(small, 0, "variance"), number(small, 1, "variance"));
    }
    expect_column("members", "[0-1]|[2-3]", "perfmine cluster billions.csv -m ops -m time -k 2");
    expect_column("mean", "1|2|9|2|2.5|2|2.5|2",
                  "perfmine cluster ones.csv -m time -m ops -k 2 --show centroids");
}

/* Each metric's rows are those that it has alone, though a formula reads the same cells. */
static void test_metrics_do_not_disturb_each_other(void)
{
    const char *options[] = {"", "--level group", "--top 3"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *start =
            g_strdup_printf("perfmine cluster data/counters -k 4 --show centroids %s", options[i]);
        g_autofree char *together =
            g_strdup_printf("%s -m time -m cpu_time/time -m cpu_time | sed '1d; s/,[^,]*$//'", start);
        g_autofree char *alone =
            g_strdup_printf("for m in time cpu_time/time cpu_time; do %s -m $m | sed 1d; done", start);
        expect_same_output(together, alone);
    }
}

static void test_store_and_refusals(void)
{
    shell("perfmine import runs.db data/counters");
    expect_same_output("perfmine cluster runs.db -m time -m logical_clock -k 2",
                       "perfmine cluster data/counters -m time -m logical_clock -k 2");
    assert_refused(2, "TIME twice", "perfmine cluster data/counters -m time -m TIME");
    assert_refused(2, "no other --metric", "perfmine cluster data/counters -m time -m all");
    assert_refused(1, "CPU_TIME", "perfmine cluster data/counters -m time -m cpu_tim");
    if (!skip_without("gnuplot"))
        shell("perfmine cluster data/counters -m all -k 2 -o all/ && perfmine pca data/counters -m all -o "
              "all/");
}

TEST_SUITE(several_metrics)
{
    g_test_add_func("/metrics/units", test_units_do_not_count);
    g_test_add_func("/metrics/independent", test_metrics_do_not_disturb_each_other);
    g_test_add_func("/metrics/store", test_store_and_refusals);
    return g_test_run();
}
