/* Output is the same on any number of workers, on a synthetic trial large enough to be split among them. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

enum {
    RANKS = 1500,
    EVENTS = 12,
};

static void write_samples(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *seconds = g_new0(double, RANKS *EVENTS);
    for (size_t i = 0; i < RANKS * EVENTS; i++)
        if (g_rand_int_range(random, 0, 8))
            seconds[i] = g_rand_double_range(random, 1, 2) * (i / EVENTS % 3 == i % 3 ? 9 : 1);
    write_trial("run", "", "a|b|c|d|e|f|g|h|i|j|k|l", RANKS, seconds);
}

static void test_tables(void)
{
    const char *const commands[] = {
        "matrix run",
        "profile run",
        "profile run --level group",
        "pca run --show scores",
        "correlate run --method spearman",
        "cluster run -k 5 --show threads",
        "cluster run -k 3 --pca 4",
        "speedup data/scaling data/history run --show events",
        "info data --show metadata",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Run) alone = run_ok("perfmine %s -j 1 2>&1", commands[i]);
        g_assert_cmpuint(row_count(alone), >, 0);
        for (int workers = 2; workers <= 5; workers += 3)
            expect_output(alone->out, "perfmine %s -j %d 2>&1", commands[i], workers);
    }
}

static void test_first_fault_is_the_one_reported(void)
{
    shell("cp -r data/scaling/p64/ damaged && for rank in 7 8 40 63; do : > damaged/profile.$rank.0.0; done");
    assert_refused(1, "profile.7.0.0", "perfmine profile damaged -j 5");
    expect_same_output("perfmine profile damaged --skip-damaged -j 1 2>&1",
                       "perfmine profile damaged --skip-damaged -j 5 2>&1");
}

TEST_SUITE(workers)
{
    write_samples();
    g_test_add_func("/workers/tables", test_tables);
    g_test_add_func("/workers/first-fault-is-the-one-reported", test_first_fault_is_the_one_reported);
    return g_test_run();
}
