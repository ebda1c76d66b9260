/* Synthetic runs large enough that a few events are kept and the others only summed. */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

enum {
    RANKS = 4100,
    EVENTS = 14,
};

/* Event i takes 14 - i seconds, and the first a second more on odd ranks: 105 or 106 in all. */
static void write_run(const char *folder, double last_event_on_rank_1)
{
    g_autofree double *seconds = g_new(double, (size_t)RANKS *EVENTS);
    for (size_t rank = 0; rank < RANKS; rank++)
        for (size_t event = 0; event < EVENTS; event++)
            seconds[rank * EVENTS + event] = (double)(EVENTS - event + (event == 0 && rank % 2));
    seconds[2 * EVENTS - 1] = last_event_on_rank_1;
    write_trial(folder, "", "a|b|c|d|e|f|g|h|i|j|k|l|m|n", RANKS, seconds);
}

static void test_dropped_events_still_count_as_time(void)
{
    write_run("even", 1);
    expect_column("time", "105|106", "perfmine cluster even --top 2");
    expect_column("time", "102|103", "perfmine cluster even --events a --exclude 'm|n'");
    expect_output("rank,thread,a,b\n0,0,14,13\n", "perfmine matrix even --min-percent 12 | sed -n 1,2p");
    expect_column("time", "210|212", "perfmine cluster even --top 2 -m 2*time");
    expect_column("time", "11025|11236", "perfmine cluster even --top 2 -m time^2");
}

/* Rank 1 is not among the threads that are read first, and makes n the largest event: 1 + 99999 / 4100. */
static void test_one_thread_makes_an_event_large(void)
{
    write_run("skewed", 100000);
    expect_output("rank,thread,n,a\n0,0,1,14\n1,0,100000,15\n",
                  "perfmine matrix skewed --top 2 | sed -n 1,3p");
    expect_output("rank,thread,n\n0,0,1\n", "perfmine matrix skewed --min-percent 15 | sed -n 1,2p");
    expect_output("rank,thread,n\n0,0,2\n", "perfmine matrix skewed --top 1 -m 2*time | sed -n 1,2p");
    expect_output("rank,thread,n\n0,0,1\n", "perfmine matrix skewed --top 1 -m 1/time | sed -n 1,2p");
}

TEST_SUITE(large_runs)
{
    g_test_add_func("/large/rest", test_dropped_events_still_count_as_time);
    g_test_add_func("/large/surprise", test_one_thread_makes_an_event_large);
    return g_test_run();
}
