/* What calls, counters, metadata and placement add to a finding, on synthetic profiles. */
#include "tests/support/findings.h"
#include "tests/support/synthetic.h"

/* Two ranks of four solve for 10 s and not 5 s, with `calls` times the calls and the factors in two counters.
 */
static Run *diagnose_counted(double calls, const char *one, double of_one, const char *other, double of_other)
{
    g_autoptr(GString) csv = g_string_new("rank,event,metric,exclusive,calls\n");
    for (int rank = 0; rank < 4; rank++) {
        bool slow = rank >= 2;
        const char *metrics[] = {"time", one, other};
        double values[] = {slow ? 10 : 5, 1e9 * (slow ? of_one : 1), 1e6 * (slow ? of_other : 1)};
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
            g_string_append_printf(csv, "%d,solve,%s,%g,%g\n", rank, metrics[m], values[m],
                                   slow ? 10 * calls : 10);
        g_string_append_printf(csv, "%d,MPI_Barrier,time,%d,1\n", rank, slow ? 0 : 5);
    }
    write_file("counted.csv", csv->str);
    return diagnose("counted.csv");
}

/* Frees the run. Whatever the cause, the mean rank waits 2.5 s. */
static void expect_verdict(Run *found, const char *evidence, const char *advice)
{
    size_t row = expect_finding(found, "imbalance", "critical", "solve");
    assert_near(number(found, row, "seconds"), 2.5, 1e-9);
    assert_contains(cell(found, row, "evidence"), evidence);
    assert_contains(cell(found, row, "advice"), advice);
    run_free(found);
}

static void test_more_work(void)
{
    expect_verdict(diagnose_counted(1.8, "x", 1, "y", 1), "1.8 times the calls: they do more work", "Divide");
    expect_verdict(diagnose_counted(1, "PAPI_TOT_INS", 2, "PAPI_L3_TCM", 8),
                   "2 times the PAPI_TOT_INS: they do more work", "Divide");
}

static void test_slower_work(void)
{
    expect_verdict(diagnose_counted(1, "x", 1, "PAPI_L3_DCA", 8),
                   "the same calls and 8 times the PAPI_L3_DCA", "Look at memory");
    expect_verdict(diagnose_counted(1, "PAPI_TOT_INS", 1, "PAPI_L3_TCM", 2), "wait for memory",
                   "Look at memory");
    expect_verdict(diagnose_counted(1, "PAPI_TOT_CYC", 1, "y", 1), "their cores are slower, or shared",
                   "clock");
    expect_verdict(diagnose_counted(1, "PAPI_TOT_INS", 1.1, "y", 1), "more work is not the main cause",
                   "slower, not larger");
}

/* Twice the misses in twice the time are what twice the work would give. */
static void test_no_verdict(void)
{
    expect_verdict(diagnose_counted(1, "x", 1, "PAPI_L3_TCM", 2), "a mean of 7.5 s. The others wait",
                   "Divide");
}

typedef struct {
    const char *slow; /* a letter for each rank: an x solves for 10 s, and the others for 5 s */
    size_t to_a_host;
    int slow_calls;  /* the others make one */
    const char *key; /* of metadata that is 1000 times those seconds */
} Layout;

static Run *diagnose_layout(Layout layout)
{
    shell("rm -rf placed");
    for (size_t rank = 0; layout.slow[rank]; rank++) {
        bool slow = layout.slow[rank] == 'x';
        int solve = slow ? 10 : 5;
        g_autofree char *path = g_strdup_printf("placed/profile.%zu.0.0", rank);
        g_autofree char *attributes = g_strdup_printf(ATTRIBUTE("Hostname", "n%zu") ATTRIBUTE("%s", "%d"),
                                                      rank / layout.to_a_host, layout.key, 1000 * solve);
        g_autofree char *rows =
            g_strdup_printf("\"solve\" %d 0 %dE6 %dE6 0 GROUP=\"TAU_USER\" \n"
                            "\"MPI_Barrier()\" 1 0 %dE6 %dE6 0 GROUP=\"MPI\" \n",
                            slow ? layout.slow_calls : 1, solve, solve, 10 - solve, 10 - solve);
        write_profile(path, "TIME", attributes, rows);
    }
    return diagnose("placed");
}

static void test_placement(void)
{
    expect_verdict(diagnose_layout((Layout){"x..xx..xx..xx..x", 4, 1, "pid"}),
                   "the same places on each of the 4 hosts: [0,3] of 4.", "place the ranks differently");
    expect_verdict(diagnose_layout((Layout){"....xxxx", 4, 1, "pid"}), "those of host n1.",
                   "place the ranks differently");
    expect_verdict(diagnose_layout((Layout){"x..x.xx.xx....xx", 4, 1, "pid"}), "7.5 s. The others wait",
                   "Divide");
    /* One pattern in six repeats by chance. */
    expect_verdict(diagnose_layout((Layout){"x..xx..x", 4, 1, "pid"}), "7.5 s. The others wait", "Divide");
}

static void test_metadata(void)
{
    expect_verdict(diagnose_layout((Layout){"x..xx..x", 8, 1, "nCells"}), "rises with nCells", "Divide");
}

static void test_host_with_more_work_is_not_slow(void)
{
    g_autoptr(Run) slow = diagnose_layout((Layout){"....xxxx........", 4, 1, "pid"});
    expect_finding(slow, "slow_host", "critical", "solve");
    g_autoptr(Run) busy = diagnose_layout((Layout){"....xxxx........", 4, 2, "pid"});
    expect_column("rule", "imbalance", "perfmine diagnose placed");
    assert_contains(cell(busy, 0, "evidence"), "2 times the calls");
}

static void write_crowded(const char *attributes, const double *seconds)
{
    for (size_t i = 0; i < 3; i++) {
        g_autofree char *folder = g_strdup_printf("crowded/p%d", 2 << i);
        write_even_trial(folder, attributes, 2U << i, seconds[i]);
    }
}

/* Eight ranks take turns on four cores, and lose 10 s to that. A host with two such sockets loses nothing. */
static void test_oversubscribed(void)
{
    const char *four = ATTRIBUTE("Hostname", "n0") ATTRIBUTE("CPU Cores", "4");
    write_crowded(four, (const double[]){10, 10, 20});
    g_autoptr(Run) found = diagnose("crowded --weak");
    expect_numbers(found, "seconds", 10);
    assert_contains(cell(found, expect_finding(found, "oversubscribed", "critical", ""), "evidence"),
                    "8 ranks on 4 cores");
    expect_rules("", "crowded/p8");
    write_crowded(four, (const double[]){40, 20, 20});
    g_autoptr(Run) strong = diagnose("crowded");
    assert_near(number(strong, row_where(strong, "rule", "oversubscribed"), "seconds"), 10, 1e-9);
    write_crowded(four, (const double[]){10, 10, 13});
    expect_rules("growth", "crowded --weak");
    write_crowded(ATTRIBUTE("Hostname", "n0") ATTRIBUTE("CPUs Allowed List", "0-1,4-5"),
                  (const double[]){1, 1, 1});
    expect_rules("oversubscribed", "crowded/p8");
    expect_rules("", "crowded/p4");
}

TEST_SUITE(diagnose_evidence)
{
    g_test_add_func("/diagnose/more-work", test_more_work);
    g_test_add_func("/diagnose/slower-work", test_slower_work);
    g_test_add_func("/diagnose/no-verdict", test_no_verdict);
    g_test_add_func("/diagnose/placement", test_placement);
    g_test_add_func("/diagnose/metadata", test_metadata);
    g_test_add_func("/diagnose/host-with-more-work-is-not-slow", test_host_with_more_work_is_not_slow);
    g_test_add_func("/diagnose/oversubscribed", test_oversubscribed);
    return g_test_run();
}
